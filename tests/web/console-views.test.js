// What the console shows of a second-edition world: gear, effects, copies, services, tables and parcels.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { field, inspectorOf, openConsole, rows, settles, turnTo } from "./designer.js";
import { MEADOW } from "./meadow.js";
import { press } from "./player.js";
import { startBrowser } from "./support.js";
import { startWorkshop } from "./workshop.js";

let browser;
before(async () => (browser = await startBrowser()));
after(() => browser.close());

const MORE = `
[items.sword]
slot = "hand"
properties.wear = { type = "int", default = 0 }

[effects.haste]
ms = 600000
modifiers."move.step_ms" = { times = 0.5 }

[zones.den]
map = "cellar.tmj"
copies = { idle_ms = 1000 }
`;

const FILES = {
  "world.toml": `edition = 2\n${MEADOW["world.toml"]}${MORE}`,
  "templates/more.toml": `
[smith]
behaviors.smith = {}

[scores]
service = true
behaviors.scores = {}
properties.best = { type = "table" }
`,
  "scripts/smith.py": `def perform_forge(self, player):
    commit(transfer(None, player, [new_item("sword", wear=3)]))

def perform_hasten(self, player):
    affect(player, "haste")
`,
  "scripts/scores.py": `def on_start(self):
    for points in range(120):
        self.best["p" + str(1000 + points)] = {"points": points}
`,
};

test("a unique item shows its slot, data and id, online and off, and a gift waits as a parcel", async (t) => {
  const server = await startWorkshop(t, FILES);
  const [smith, ann] = [await server.spawn("smith", 6, 5), await server.join("ann")];
  await ann.interact(smith, "forge");
  await ann.act("equip", { item: "sword" });
  const { id } = ann.me.state.inventories.worn.hand;
  const page = await openConsole(t, browser, server, ann.me.id);
  const worn = () => page.getByRole("list", { name: "Equipped" }).last().getByRole("listitem").allTextContents();
  await settles(worn, ["hatchet1", `swordhand · wear 3${id}`]);

  await server.admin("DELETE", `/entities/${ann.me.id}`);
  await page.goto(`${server.url}/admin/#page=accounts`);
  await turnTo(page, "ann");
  await press(page, "Give…");
  await field(page.getByRole("dialog"), "Item").selectOption("log");
  await page.getByLabel("Count", { exact: true }).fill("12");
  await press(page.getByRole("dialog"), "Give");
  await rows(page, "Waiting parcels").filter({ hasText: "the server12 log" }).waitFor();
  assert.deepEqual(await worn(), ["hatchet1", `swordhand · wear 3${id}`]);
});

test("a service is found without the map, and its table is read a page at a time", async (t) => {
  const page = await openConsole(t, browser, await startWorkshop(t, FILES));
  assert.equal(await page.getByRole("button", { name: "scores" }).count(), 0);
  await page.getByRole("tab", { name: "Services" }).click();
  await press(page, "scores");
  await press(page, "best");
  await settles(() => rows(page, "Rows").count(), 100);
  await press(page, "Show more");
  await settles(() => rows(page, "Rows").count(), 120);
  await page.getByLabel("From key").fill("p1007");
  await settles(() => rows(page, "Rows").allTextContents(), ["p1007points: 7"]);
  await press(page, "Close");
  assert.equal(await inspectorOf(page).getByRole("button", { name: "Delete" }).count(), 0);
});

test("an effect shows with what it changes, and a copy of a zone is listed while it is open", async (t) => {
  const server = await startWorkshop(t, FILES);
  const [smith, ann] = [await server.spawn("smith", 6, 5), await server.join("ann")];
  const page = await openConsole(t, browser, server, ann.me.id);
  await ann.interact(smith, "hasten");
  await page.getByRole("region", { name: "In effect" }).filter({ hasText: /haste\d+ s leftmove\.step_ms60 → 30/ }).waitFor();

  const zones = async () => (await field(page, "Zone").locator("option").allTextContents()).sort();
  await server.admin("PATCH", `/entities/${ann.me.id}`, { zone: "den:ann", x: 2, y: 2 });
  await settles(() => field(page, "zone").inputValue(), "den:ann");
  await press(page, "Show on the map");
  await settles(() => field(page, "Zone").inputValue(), "den:ann");
  await field(page, "zone").selectOption("meadow");
  await settles(zones, ["cellar", "meadow"]);
});
