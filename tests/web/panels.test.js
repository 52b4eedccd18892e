// What scripts put in the game page: panels, forms, buttons and sound.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { MEADOW, startMeadow } from "./meadow.js";
import { SCREENS, choose, clickTile, isInSight, notice, place, press, slot, useBrowser } from "./player.js";
import { ROOT, until } from "./support.js";

const { play } = useBrowser();

/** A tenth of a second of silence for each of `tenths`, by which a test tells the files apart. */
function wave(tenths) {
  const file = Buffer.alloc(44 + 800 * tenths, 128);
  file.write("RIFF....WAVEfmt ");
  [
    [4, file.length - 8],
    [16, 16],
    [20, 0x10001],
    [24, 8000],
    [28, 8000],
    [32, 0x80001],
    [40, 800 * tenths],
  ].forEach(([at, value]) => file.writeUInt32LE(value, at));
  file.write("data", 36);
  return file;
}

const WORLD = {
  "world.toml": `edition = 2\n${MEADOW["world.toml"]}`,
  "templates/all.toml": `${MEADOW["templates/all.toml"].replace("[walker]", "[walker]\nbehaviors.diary = {}")}
[clerk]
behaviors.clerk = {}
properties.got = { type = "map", default = {} }

[stall]
behaviors.stall = {}
`,
  "scripts/stall.py": fs.readFileSync(path.join(ROOT, "docs/panels.md"), "utf8").match(/```python\n(.*?)```/s)[1],
  "scripts/diary.py": `
def perform_diary(self, player):
    show(self, "diary", body=[{"input": "text"}, {"button": "Write", "request": "write"}])

@hidden
def perform_write(self, player, text: str):
    hide(self, "diary")
    self.say(text)
`,
  "scripts/clerk.py": `
def perform_ask(self, player):
    rows = [{"row": [f"Lot {n}", {"button": "Bid", "request": "file", "args": {"lot": n}, "confirm": "Sure?"}]} for n in range(7)]
    form = [
        {"input": "name", "value": "<b>x</b>"},
        {"input": "urgent", "type": "bool"},
        {"choice": "size", "options": [1, 2, 3]},
        {"input": "sample", "type": "item"},
        {"input": "goods", "type": "items"},
        {"button": "Send", "request": "file"},
    ]
    tabs = [{"tab": "Lots", "body": [{"list": rows, "page": 3}]}, {"tab": "Form", "body": form}]
    top = {"row": [{"picture": "clerk"}, {"bar": "Patience", "value": 2, "max": 5}]}
    show(player, "desk", title="<i>Desk</i>", body=[top, {"text": f"Filed {len(self.got)}", "style": "dim"}, {"tabs": tabs}])

@hidden
def perform_file(self, player, **args):
    self.got = args
    perform_ask(self, player)

def perform_tip(self, player, coins: int, note: str = "none"):
    self.got = {"coins": coins, "note": note}
`,
  "art/sounds.json": JSON.stringify({
    sounds: { till: "till.wav" },
    events: { gain: "gain.wav" },
    zones: { meadow: { file: ["music.wav"], volume: 0.5 } },
  }),
  "art/till.wav": wave(1),
  "art/gain.wav": wave(2),
  "art/music.wav": wave(3),
};

for (const [screen, options] of Object.entries(SCREENS)) {
  test(`a panel's elements show, page and send what was entered: ${screen}`, async (t) => {
    const server = await startMeadow(t, WORLD);
    const ann = await play(t, server, "ann", options);
    const clerk = await place(server, ann, "clerk", 5, 3);
    const filed = async (wanted) => {
      const got = async () => (await server.admin("GET", `/entities/${clerk}`)).state.got;
      await until(async () => Object.keys(wanted)[0] in (await got()));
      assert.deepEqual(await got(), wanted);
    };
    await clickTile(ann, 5, 3);
    assert.deepEqual(await ann.getByRole("menuitem").allTextContents(), ["Ask", "Tip…"]);
    await choose(ann, "Tip…");
    await ann.getByLabel("Coins").fill("4");
    await ann.keyboard.press("Enter");
    await filed({ coins: 4, note: "none" });

    await clickTile(ann, 5, 3);
    await choose(ann, "Ask");
    const desk = ann.getByRole("dialog", { name: "<i>Desk</i>" });
    await desk.getByRole("meter", { name: "Patience" }).waitFor();
    await desk.getByRole("tab", { name: "Lots" }).press("ArrowRight");
    await desk.getByLabel("Name").fill("typed");
    await desk.getByRole("tab", { name: "Lots" }).click();
    await press(desk, "Next");
    await press(desk.getByRole("listitem").filter({ hasText: "Lot 4" }), "Bid");
    await choose(ann, "Bid");
    await filed({ lot: 4 });
    await desk.getByText("Filed 1").waitFor();
    assert.ok(await isInSight(desk.getByText("2 / 3")));

    await desk.getByRole("tab", { name: "Form" }).click();
    await desk.getByLabel("Urgent").check();
    await desk.getByLabel("Size").selectOption({ label: "3" });
    await desk.getByLabel("Sample").selectOption({ label: "Coin (you have 10)" });
    await slot(desk, "Goods", "Coin × 10").dblclick();
    await press(desk, "Send");
    await filed({ name: "typed", urgent: true, size: 3, sample: "coin", goods: { coin: 2 } });
    assert.equal(await desk.locator("i, p b").count(), 0);
    assert.equal(await ann.evaluate(() => document.documentElement.scrollWidth), ann.viewportSize().width);

    await ann.evaluate(() => window.game.walk(5, 12));
    await desk.waitFor({ state: "detached" });
  });

  test(`the player's own panel opens from a button, and works by keyboard: ${screen}`, async (t) => {
    const ann = await play(t, await startMeadow(t, WORLD), "ann", options);
    assert.equal(await ann.getByText("Write").count(), 0);
    if (screen === "phone") await press(ann, "Actions").then(() => choose(ann, "Diary"));
    else await press(ann, "Diary");
    await ann.getByRole("dialog", { name: "Diary" }).waitFor();
    for (const key of ["Tab", "Tab", "w", "a", "s", "Enter"]) await ann.keyboard.press(key);
    await ann.getByRole("log").getByText("ann: was").waitFor();
    await ann.getByRole("dialog").waitFor({ state: "hidden" });
  });
}

test("the manual's stall sells logs, to the sounds of the world's catalogue", async (t) => {
  const server = await startMeadow(t, WORLD);
  const ann = await play(t, server, "ann");
  await ann.evaluate(() => {
    const { start } = AudioBufferSourceNode.prototype;
    window.played = [];
    AudioBufferSourceNode.prototype.start = function () {
      window.played.push([Math.round(this.buffer.duration * 10), this.loop]);
      start.call(this);
    };
  });
  await press(ann, "Sound on");
  await press(ann, "Sound off");
  await place(server, ann, "stall", 6, 5);
  await clickTile(ann, 6, 5);
  await ann.getByLabel("Count").fill("4");
  await press(ann, "Buy");
  await notice(ann, "The items for that are missing.");
  await until(async () => {
    await ann.getByLabel("Count").fill("1");
    await press(ann, "Buy");
    return ann
      .waitForFunction(() => new Set(window.played.map(String)).size === 3, null, { timeout: 5000 })
      .catch(() => false);
  });
  assert.deepEqual([...new Set(await ann.evaluate(() => window.played.map(String)))].sort(), [
    "1,false",
    "2,false",
    "3,true",
  ]);
});
