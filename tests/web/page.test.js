import assert from "node:assert/strict";
import { test } from "node:test";
import { countOf, startMeadow } from "./meadow.js";
import {
  choose,
  clickTile,
  idOf,
  pictureOf,
  place,
  press,
  slot,
  spotOf,
  useBrowser,
  waitAt,
  waitToSee,
} from "./player.js";
import { startServer, until } from "./support.js";

const { open, play } = useBrowser();

test("two players see each other, chop, trade, and ride out a restart", async (t) => {
  const server = await startMeadow(t);
  const [ann, bob] = [await play(t, server, "ann"), await play(t, server, "bob")];
  const [annId, bobId] = [await idOf(ann), await idOf(bob)];

  const ground = await pictureOf(ann, 8, 7);
  await clickTile(bob, 8, 7);
  await waitAt(bob, 8, 7);
  await until(async () => (await pictureOf(ann, 8, 7)) !== ground, "ann to see bob");

  await waitToSee(bob, await place(server, ann, "birch", 9, 3));
  const tree = await pictureOf(bob, 9, 3);
  await clickTile(ann, 9, 3);
  await press(ann, "Bag");
  await slot(ann, "Carried", "Log × 2").waitFor();
  await until(async () => (await pictureOf(bob, 9, 3)) !== tree, "bob to see the stump");

  await clickTile(ann, 8, 7);
  await choose(ann, "Trade");
  await slot(ann, "You give", "Log × 2").click();
  await slot(ann, "You want", "Coin").click();
  await ann.getByLabel("Coin to want").fill("4");
  await press(ann, "Offer");
  assert.match(await bob.getByRole("alertdialog", { name: "ann" }).textContent(), /You get1 LogYou give4 Coin/);
  await press(bob, "Accept");
  await ann.getByText("bob accepted the trade.").waitFor();

  await server.stop();
  await bob.getByText("Reconnecting").waitFor();
  await server.start();
  for (const page of [ann, bob]) await page.getByText("Reconnecting").waitFor({ state: "hidden" });
  await press(ann, "Bag");
  await slot(ann, "Carried", "Coin × 14").waitFor();
  const bobNow = await server.admin("GET", `/entities/${bobId}`);
  assert.deepEqual([countOf(bobNow, "coin"), countOf(bobNow, "log")], [6, 1]);
  await clickTile(ann, 4, 4);
  await bob.waitForFunction((id) => window.game.entities.get(id)?.x === 4, annId);
});

test("markup in a name, a chat line or a dialogue stays text", async (t) => {
  const server = await startMeadow(t);
  const name = "<img src=x onerror=alert(1)>";
  const line = "<b>bold</b><script>alert(2)</script>";
  const [ann, eve] = [await play(t, server, "ann"), await play(t, server, name)];
  // Enter must reach the chat even after a button was clicked.
  await press(eve, "Bag");
  await eve.keyboard.press("Escape");
  await eve.keyboard.press("Enter");
  await eve.keyboard.type(line);
  await eve.keyboard.press("Enter");
  await ann.getByRole("log").getByText(`${name}: ${line}`).waitFor();
  await clickTile(ann, 5, 5);
  await ann.getByRole("menu").getByText(name).waitFor();
  await choose(ann, "Give");
  await ann.getByRole("dialog").getByText(`Give to ${name}`).waitFor();

  const sage = await place(server, ann, "sage", 7, 5);
  await clickTile(ann, 7, 5);
  await ann.getByText("Left or <b>right</b>?").waitFor();
  for (const page of [ann, eve]) assert.equal(await page.locator("body :is(img, script), p b").count(), 0);
  await press(ann, "right");
  await until(async () => (await server.admin("GET", `/entities/${sage}`)).state.heard === "right");
  await press(eve, "Leave");
  await press(eve, `Continue as ${name}`);
  await eve.getByRole("heading", { name }).waitFor();
});

test("the bag, skills, crafting, a chest and a bank work, and refusals are in plain words", async (t) => {
  const server = await startMeadow(t);
  const ann = await play(t, server, "ann");
  for (const [template, x, y] of [
    ["birch", 3, 5],
    ["bench", 7, 3],
    ["crate", 7, 7],
    ["vault", 3, 8],
  ]) {
    await place(server, ann, template, x, y);
  }

  await ann.keyboard.press("b");
  await slot(ann, "Equipped", "Hatchet").click();
  await choose(ann, "Unequip");
  await slot(ann, "Carried", "Hatchet").waitFor();
  await clickTile(ann, 3, 5);
  await ann.getByText("Equip your axe first").waitFor();
  await slot(ann, "Carried", "Hatchet").click();
  await choose(ann, "Drop");
  await slot(ann, "Carried", "Hatchet").waitFor({ state: "detached" });
  await ann.waitForFunction(() => [...window.game.entities.values()].some(({ state }) => state.pickup));
  await ann.keyboard.press("e");
  await slot(ann, "Carried", "Hatchet").click();
  await choose(ann, "Equip");
  await slot(ann, "Equipped", "Hatchet").waitFor();
  await ann.keyboard.press("k");
  await ann.getByRole("meter", { name: "Woodcutting" }).waitFor();

  await clickTile(ann, 7, 3);
  await press(ann, "Craft plank");
  await ann.waitForFunction(() => window.game.me.state.inventories.bag.some(({ item }) => item === "plank"));
  await clickTile(ann, 7, 7);
  await slot(ann, "Stored", "Log × 5").click();
  await slot(ann, "Carried", "Log × 5").waitFor();
  await clickTile(ann, 3, 8);
  await ann.getByRole("dialog", { name: "Vault" }).waitFor();
  await press(ann, "1");
  await slot(ann, "Carried", "Log × 5").click();
  await slot(ann, "Stored", "Log").waitFor();
  await slot(ann, "Carried", "Log × 4").waitFor();

  await ann.keyboard.down("ArrowRight");
  await ann.getByRole("dialog").waitFor({ state: "hidden" });
  await ann.keyboard.up("ArrowRight");
});

test("adding health to anything gives it a bar", async (t) => {
  const server = await startMeadow(t);
  const ann = await play(t, server, "ann");
  const boulder = await place(server, ann, "boulder", 8, 7);
  const bare = await pictureOf(ann, 8, 6);
  await server.admin("PUT", `/entities/${boulder}/behaviors/health`, { max: 5 });
  await until(async () => (await pictureOf(ann, 8, 6)) !== bare, "a bar above the boulder");
});

test("on a phone, a tap walks and a long press opens the menu", async (t) => {
  const server = await startMeadow(t);
  const ann = await play(t, server, "ann", { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true });
  const ground = await spotOf(ann, 7, 8);
  await ann.touchscreen.tap(ground.x, ground.y);
  await waitAt(ann, 7, 8);

  const dummy = await place(server, ann, "dummy", 9, 5);
  const touch = await ann.context().newCDPSession(ann);
  await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [await spotOf(ann, 9, 5)] });
  await ann.getByRole("menuitem", { name: "Walk here" }).waitFor();
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await ann.getByRole("menuitem", { name: "Attack" }).tap();
  await ann.waitForFunction((id) => !window.game.entities.has(id), dummy);
  assert.equal(await ann.evaluate(() => document.documentElement.scrollWidth), 390);
});

test("an account signs in, resumes on a refresh, and returns to the menu with the reason", async (t) => {
  const server = await startMeadow(t);
  const page = await open(t, server);
  await page.getByRole("heading", { name: "Meadow" }).waitFor();
  const submit = async (tab, password, action) => {
    await press(page, tab);
    await page.getByLabel("Name").fill("ann");
    await page.getByLabel("Password").fill(password);
    await press(page, action);
  };
  await submit("Register", "a long password", "Create account");
  await page.getByRole("meter", { name: "Health" }).waitFor();
  await page.reload();
  await press(page, "Leave");

  await submit("Account", "the wrong one", "Log in");
  await page
    .getByRole("alert")
    .getByText(/password/)
    .waitFor();
  await submit("Account", "a long password", "Log in");
  await page.getByRole("meter", { name: "Health" }).waitFor();

  const elsewhere = await server.join({ name: "ann", password: "a long password" });
  await page.getByRole("alert").getByText(/\w/).waitFor();
  assert.equal(elsewhere.status, "online");
});

test("the demo's door swings through its client script", async (t) => {
  const server = await startServer(t);
  const ann = await play(t, server, "ann");
  const [door] = (await server.admin("GET", "/entities?template=door")).entities;
  await server.admin("PATCH", `/entities/${await idOf(ann)}`, { x: door.x, y: door.y - 2 });
  await waitAt(ann, door.x, door.y - 2);

  await clickTile(ann, door.x, door.y);
  await ann.waitForFunction((id) => window.game.entities.get(id).state.state === "open", door.id);
  // The width of the leaf at three moments of a swing, drawn on a canvas of the test's own so that no frame is raced.
  const widths = await ann.evaluate(async (id) => {
    const { game } = window;
    const door = game.entities.get(id);
    const closing = new Promise((resolve) => {
      game.on("update", () => {
        const start = performance.now();
        if (door.state.state !== "closing") return;
        resolve(
          [0, 0.5, 1].map((part) => {
            const canvas = new OffscreenCanvas(32, 32).getContext("2d");
            canvas.translate(16, 16);
            game.draw(door, canvas, start + part * door.get("duration"));
            return canvas.getImageData(0, 16, 32, 1).data.filter((value, at) => at % 4 === 3 && value > 0).length;
          }),
        );
      });
    });
    game.activate(door);
    return closing;
  }, door.id);
  assert.ok(widths[0] < widths[1] && widths[1] < widths[2], `the leaf's widths were ${widths}`);
});
