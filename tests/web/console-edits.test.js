// What a designer does in the console lasts, can be undone, and does no harm to a colleague or a player.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { card, field, goTo, inspectorOf, openConsole, selectedId, settles, step, type } from "./designer.js";
import { press } from "./player.js";
import { startBrowser, startServer, until, writeFiles } from "./support.js";
import { GADGETS, startWorkshop } from "./workshop.js";

let browser;
before(async () => (browser = await startBrowser()));
after(() => browser.close());

async function restart(server) {
  await server.stop();
  await server.start();
}

const held = (page, place) => inspectorOf(page).getByRole("list", { name: place }).getByRole("listitem");
const coins = (player) => player.me.state.inventories.bag.find(({ item }) => item === "coin")?.count;

test("what is typed outlasts a restart, and once undone it does not", async (t) => {
  const server = await startWorkshop(t);
  const id = await server.spawn("gadget", 4, 4);
  const page = await openConsole(t, browser, server, id);
  await type(field(page, "prices value"), "9");
  await type(field(page, "gears"), "7");
  await step(page, "Undo", "set gears");
  writeFiles(server.world, { "templates/gadgets.toml": GADGETS["templates/gadgets.toml"].replace("= 3,", "= 4,") });
  await restart(server);
  const { state } = await server.inspect(id);
  assert.deepEqual([state.prices, state.gears], [{ log: 9 }, 4]);
});

test("a deleted pile comes back with its goods, even after a restart, and only once", async (t) => {
  const server = await startWorkshop(t);
  const ann = await server.join("ann");
  await ann.act("drop", { item: "coin", count: 2 });
  const [{ id }] = await server.all("ground_item");
  const page = await openConsole(t, browser, server, id);
  await press(page, "Delete");
  await page.getByRole("dialog").getByText("It holds 2 coin.").waitFor();
  await press(page.getByRole("dialog"), "Delete");
  await page.getByRole("button", { name: "Undo delete ground_item" }).waitFor();
  await restart(server);
  await step(page, "Undo", "delete ground_item");
  await settles(() => held(page, "Bag").allTextContents(), ["coin2"]);
  await assert.rejects(server.admin("POST", `/entities/${id}/restore`), /404/);
  await restart(server);
  assert.deepEqual((await server.inspect(id)).state.pickup, { item: "coin", count: 2 });
});

test("the demo's gate and nest are the same ones after an undo", async (t) => {
  const server = await startServer(t);
  const all = async (template) => (await server.admin("GET", `/entities?template=${template}`)).entities;
  const inspect = (id) => server.admin("GET", `/entities/${id}`);
  const [[plate], [nest]] = [await all("plate"), await all("spawner")];
  const gate = (await inspect(plate.id)).state.target;
  const { young } = (await inspect(nest.id)).state;
  const page = await openConsole(t, browser, server, nest.id);
  await press(page, "Delete");
  await page.getByRole("button", { name: "Undo delete spawner" }).waitFor();
  await server.admin("DELETE", `/entities/${young[0]}`);
  await step(page, "Undo", "delete spawner");
  await page.getByRole("list", { name: "States and waits" }).getByText("the timer respawn_due").waitFor();
  assert.deepEqual((await inspect(nest.id)).state.young, young.slice(1));

  await page.goto(`${server.url}/admin/#entity=${gate}`);
  await inspectorOf(page).getByText(gate).waitFor();
  const { template, set } = await inspect(gate);
  await press(page, "Delete");
  await step(page, "Undo", `delete ${template}`);
  await restart(server);
  assert.deepEqual([(await inspect(plate.id)).state.target, (await inspect(gate)).set], [gate, set]);
});

test("a double click places one; a bank shows its deposits, and undoing it asks first", async (t) => {
  const server = await startWorkshop(t);
  const ann = await server.join("ann");
  const page = await openConsole(t, browser, server);
  const at = await goTo(page, 6, 5);
  await press(page, "vault");
  await page.mouse.dblclick(...at(6, 5));
  const id = await until(() => selectedId(page));
  await inspectorOf(page).getByText("No deposits.").waitFor();
  assert.deepEqual(await server.places("vault"), ["meadow 6,5"]);

  await ann.interact(id, "give", { item: "coin", count: 4 });
  await settles(() => held(page, "Deposited by ann").allTextContents(), ["coin4"]);
  await press(page, "Undo place vault");
  await page.getByRole("dialog").getByText("It now holds 4 coin.").waitFor();
  await press(page.getByRole("dialog"), "Cancel");
  assert.deepEqual(await server.places("vault"), ["meadow 6,5"]);
  await press(page, "Undo place vault");
  await press(page.getByRole("dialog"), "Delete");
  await settles(() => server.places("vault"), []);
  await step(page, "Redo", "place vault");
  await ann.interact(id, "take", { item: "coin", count: 4 });
  assert.equal(coins(ann), 10);
});

test("a character shows its bag, and cannot lose its name", async (t) => {
  const server = await startWorkshop(t);
  const ann = await server.join("ann");
  const page = await openConsole(t, browser, server, ann.me.id);
  await ann.act("drop", { item: "coin", count: 3 });
  await settles(() => held(page, "Bag").allTextContents(), ["coin7"]);
  assert.deepEqual(await held(page, "Equipped").allTextContents(), ["hatchet1"]);
  assert.equal(await card(page, "player").getByRole("button").count(), 0);
  await assert.rejects(server.admin("DELETE", `/entities/${ann.me.id}/behaviors/player`), /409/);
  await type(field(page, "x"), "1.5");
  await page.getByText("x is unusable: it must be a whole number, not 1.5.").waitFor();
});

test("undo leaves a colleague's later edit alone", async (t) => {
  const server = await startWorkshop(t);
  const id = await server.spawn("gadget", 4, 4);
  const page = await openConsole(t, browser, server, id);
  const undoAfter = async (label, patch, notice) => {
    await page.getByRole("button", { name: `Undo ${label}` }).waitFor();
    await server.admin("PATCH", `/entities/${id}`, patch);
    await press(page, `Undo ${label}`);
    await page.getByText(notice).waitFor();
  };
  await type(field(page, "gears"), "7");
  await undoAfter("set gears", { set: { gears: 8 } }, "Could not undo: gears has been changed since, to 8.");
  await type(field(page, "x"), "6");
  await undoAfter("move gadget", { x: 9 }, "Could not undo: It has been moved since.");
  await press(page, "Swap health");
  await field(page.getByRole("dialog"), "max").fill("6");
  await press(page.getByRole("dialog"), "Swap");
  await undoAfter("swap health", { set: { "health.max": 30 } }, "Could not undo: health has been changed since.");
  const { x, state } = await server.inspect(id);
  assert.deepEqual([x, state.gears, state.health.max], [9, 8, 30]);
});

test("a colleague's reload neither sends half-typed text nor takes the focus", async (t) => {
  const server = await startWorkshop(t);
  const id = await server.spawn("gadget", 4, 4);
  const page = await openConsole(t, browser, server, id);
  await field(page, "label").pressSequentially("Half a wo");
  const more = '[gadget]\nproperties.shine = { type = "int", default = 1 }';
  const gadgets = `${GADGETS["templates/gadgets.toml"].replace("[gadget]", more)}\n[lamp]\n`;
  writeFiles(server.world, { "templates/gadgets.toml": gadgets });
  await server.admin("POST", "/reload");
  await page.getByRole("button", { name: "lamp" }).waitFor();
  await page.keyboard.press("Backspace");
  assert.deepEqual([await field(page, "label").inputValue(), (await server.inspect(id)).state.label], ["Half a w", ""]);
  await page.keyboard.press("Enter");
  await page.getByRole("application").focus();
  await field(page, "shine").waitFor();
  await settles(() => field(page, "label").inputValue(), "Half a w");
});

test("a reload applies the files that were checked, or nothing, and warnings are shown", async (t) => {
  const server = await startWorkshop(t);
  const page = await openConsole(t, browser, server);
  const dialog = page.getByRole("dialog");
  const templates = async () => (await server.admin("GET", "/content")).templates;
  await press(page, "Reload…");
  await dialog.getByText("The world is running these files already.").waitFor();
  writeFiles(server.world, { "templates/new.toml": "[lamp]\n", "art/sprites.json": "{\n  oops" });
  await press(dialog, "Reload");
  await dialog.getByText("Nothing was reloaded: the files have changed since the check.").waitFor();
  await dialog.getByRole("list", { name: "Plan" }).getByText("lamp").first().waitFor();
  await dialog.getByRole("list", { name: "Warnings" }).getByText("art/sprites.json:2").waitFor();
  assert.ok(!("lamp" in (await templates())));
  await press(dialog, "Reload");
  await dialog.getByText("Reloaded.").waitFor();
  assert.ok("lamp" in (await templates()));
  await press(dialog, "Close");
  await page.getByRole("button", { name: /^\d+ warnings?$/ }).click();
  await dialog.getByRole("list", { name: "Warnings" }).getByText("art/sprites.json:2").waitFor();
});

test("no plot is cut off at any width", async (t) => {
  const page = await openConsole(t, browser, await startWorkshop(t));
  for (const width of [1360, 1180, 1024, 900, 600, 390]) {
    await page.setViewportSize({ width, height: 800 });
    const cut = (parts) => parts.filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.textContent);
    assert.deepEqual(await page.locator("html, .plots, .plots :is(p, figcaption)").evaluateAll(cut), [], `${width}`);
  }
});
