import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import {
  card,
  field,
  goTo,
  hover,
  inspectorOf,
  mapReady,
  openConsole,
  refusalBy,
  selectedId,
  settles,
  step,
  type,
  watched,
} from "./designer.js";
import { MEADOW } from "./meadow.js";
import { idOf, pictureOf, press, signIn, waitToSee } from "./player.js";
import { ADMIN_TOKEN, openPage, startBrowser, until, writeFiles } from "./support.js";
import { GADGETS, startWorkshop } from "./workshop.js";

let browser;
before(async () => (browser = await startBrowser()));
after(() => browser.close());

const picture = (page) => page.getByRole("application", { name: "Map" }).evaluate((canvas) => canvas.toDataURL());

test("the token is asked for, kept for the tab, and taken out of the address", async (t) => {
  const server = await startWorkshop(t);
  const page = watched(t, await openPage(browser, `${server.url}/admin/`));
  await type(page.getByLabel("Admin token"), "a guess");
  await page.getByRole("alert").getByText("That is not the admin token.").waitFor();
  await type(page.getByLabel("Admin token"), ADMIN_TOKEN);
  await page.getByRole("heading", { name: "Meadow" }).waitFor();
  await page.reload();
  await mapReady(page);
  assert.equal(await page.evaluate(() => localStorage.length), 0);

  await press(page, "Sign out");
  await page.getByLabel("Admin token").waitFor();
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);

  await page.goto(`${server.url}/admin/#token=${ADMIN_TOKEN}`);
  await mapReady(page);
  assert.equal(page.url(), `${server.url}/admin/`);
});

test("an edit in the console shows in a player's page, and the player in the console", async (t) => {
  const server = await startWorkshop(t);
  const ann = watched(t, await signIn(browser, server, "ann"));
  const page = await openConsole(t, browser, server);
  const ground = await pictureOf(ann, 8, 6);
  const at = await goTo(page, 8, 6);
  await hover(page, at(5, 5), "ann");

  await press(page, "gadget");
  await page.mouse.click(...at(8, 6));
  const id = await until(() => selectedId(page));
  await waitToSee(ann, id);
  await until(async () => (await pictureOf(ann, 8, 6)) !== ground, "ann to see the gadget");
  await type(field(card(page, "health"), "max"), "40");
  await ann.waitForFunction((id) => window.game.entities.get(id).state.health.max === 40, id);
  await press(page, "Delete");
  await settles(() => pictureOf(ann, 8, 6), ground);

  await page.mouse.click(...at(5, 5));
  await field(page, "zone").selectOption("cellar");
  await ann.waitForFunction(() => window.game.zone.name === "cellar");
  await settles(() => field(page, "Zone").inputValue(), "cellar");
  await press(page, "Delete");
  await press(page.getByRole("dialog", { name: "Remove ann?" }), "Cancel");
  assert.equal((await server.inspect(await idOf(ann))).zone, "cellar");
  await press(page, "Delete");
  await press(page.getByRole("dialog"), "Remove");
  await page.getByText("Removed ann.").waitFor();
  await settles(() => server.all("walker"), []);
  await page.getByRole("button", { name: "Undo move walker" }).waitFor();
});

test("place, drag and delete are undone and redone", async (t) => {
  const server = await startWorkshop(t);
  const page = await openConsole(t, browser, server);
  const at = await goTo(page, 10, 10);
  const box = await page.getByRole("application", { name: "Map" }).boundingBox();
  const [x, y] = at(9, 9);
  const targetPosition = { x: x - box.x, y: y - box.y };
  await page.getByRole("button", { name: "gadget" }).dragTo(page.getByRole("application"), { targetPosition });
  await settles(() => server.places("gadget"), ["meadow 9,9"]);
  const first = await until(() => selectedId(page));

  await hover(page, at(9, 9), "gadget");
  await page.mouse.down();
  await page.mouse.move(...at(7, 7));
  await page.keyboard.press("Escape");
  await page.mouse.up();

  await hover(page, at(9, 9), "gadget");
  await page.mouse.down();
  await page.mouse.move(...at(12, 11), { steps: 3 });
  await page.mouse.up();
  await settles(() => server.places("gadget"), ["meadow 12,11"]);
  await type(field(page, "gears"), "7");
  await press(page, "Delete");
  await settles(() => server.places("gadget"), []);

  await step(page, "Undo", "delete gadget");
  const [second] = await server.all("gadget");
  assert.deepEqual([second.id === first, second.x, second.y, second.state.gears], [true, 12, 11, 7]);
  await step(page, "Undo", "set gears");
  assert.equal((await server.inspect(second.id)).state.gears, 3);
  await step(page, "Undo", "move gadget");
  assert.deepEqual(await server.places("gadget"), ["meadow 9,9"]);
  await step(page, "Undo", "place gadget");
  assert.deepEqual(await server.places("gadget"), []);

  for (let count = 0; count < 3; count++) await page.keyboard.press("Control+Shift+Z");
  await page.getByRole("button", { name: "Undo set gears" }).waitFor();
  const [third, ...others] = await server.all("gadget");
  assert.deepEqual([third.x, third.y, third.state.gears, others], [12, 11, 7, []]);
});

test("undoing a delete brings back its values, its own behaviors, and the references to it", async (t) => {
  const server = await startWorkshop(t);
  const friend = await server.spawn("gadget", 3, 3);
  const id = await server.spawn("gadget", 4, 4, { serial: 77, twin: friend, "health.max": 9 });
  await server.admin("PATCH", `/entities/${friend}`, { set: { twin: id } });
  await server.admin("DELETE", `/entities/${id}/behaviors/solid`);
  await server.admin("PUT", `/entities/${id}/behaviors/enemy`, { paused: true });
  await server.admin("PATCH", `/entities/${id}`, { set: { "aware.range": 7 } });
  const likeness = ({ set, settings, behaviors }) => ({ set, settings, behaviors });
  const old = await server.inspect(id);

  const page = await openConsole(t, browser, server, id);
  await press(page, "Delete");
  await step(page, "Undo", "delete gadget");
  assert.equal((await server.inspect(friend)).state.twin, id);
  assert.deepEqual(likeness(await server.inspect(id)), likeness(old));
});

test("a step that the world has outgrown is dropped, and does not block the next", async (t) => {
  const server = await startWorkshop(t);
  const [kept, lost] = [await server.spawn("gadget", 3, 3), await server.spawn("gadget", 6, 3)];
  const page = await openConsole(t, browser, server, kept);
  await type(field(page, "gears"), "8");
  const at = await goTo(page, 6, 3);
  await hover(page, at(6, 3), "gadget");
  await page.mouse.click(...at(6, 3));
  await page.keyboard.press("Shift+ArrowDown");
  await page.getByRole("button", { name: "Undo move gadget" }).waitFor();
  await server.admin("DELETE", `/entities/${lost}`);
  await page.getByText("It is not in the world").waitFor();
  await page.keyboard.press("Control+Z");
  await page.getByText(/^Could not undo/).waitFor();
  await step(page, "Undo", "set gears");
  assert.equal((await server.inspect(kept)).state.gears, 3);
});

test("every type of property has a form, and a refusal shows by its field", async (t) => {
  const server = await startWorkshop(t);
  const [id, twin] = [await server.spawn("gadget", 4, 4), await server.spawn("gadget", 6, 6)];
  const page = await openConsole(t, browser, server, id);
  await type(field(page, "gears"), "12");
  assert.match(await refusalBy(page, "gears").textContent(), /gears must be at most 9, not 12/);
  await type(field(page, "twin"), "nobody");
  assert.match(await refusalBy(page, "twin").textContent(), /the id of a gadget/);
  await type(field(card(page, "health"), "max"), "lots");
  assert.match(await refusalBy(page, "max").textContent(), /health\.max/);
  assert.deepEqual((await server.inspect(id)).set, {});

  await field(page, "speed").fill("2.");
  await server.admin("PATCH", `/entities/${id}`, { set: { speed: 4, label: "from elsewhere" } });
  await settles(() => field(page, "label").inputValue(), "from elsewhere");
  assert.deepEqual([await field(page, "speed").inputValue(), await field(page, "gears").inputValue()], ["2.", "12"]);
  await type(field(page, "speed"), "2.5");
  await field(page, "max").press("Escape");
  assert.equal(await field(page, "max").inputValue(), "5");

  await type(field(page, "gears"), "9");
  await type(field(page, "twin"), twin);
  await type(field(page, "label"), "two\nlines");
  await field(page, "wound").check();
  await field(page, "mode").selectOption("fast");
  await press(page, "Add to notes");
  await type(field(page, "notes item").last(), '{"deep": [1, "2"]}');
  await press(page, "Add to prices");
  await page.keyboard.type("coin");
  await type(field(page, "prices value").last(), "7");
  await press(page, "Remove log from prices");
  const lists = { notes: ["a", { deep: [1, "2"] }], prices: { coin: 7 } };
  const plain = { gears: 9, speed: 2.5, wound: true, label: "two\nlines", mode: "fast", twin };
  await settles(async () => (await server.inspect(id)).set, { ...plain, ...lists });
  assert.equal(await inspectorOf(page).getByRole("alert").count(), 0);

  await press(page, "Reset gears");
  await settles(async () => (await server.inspect(id)).state.gears, 3);
  await press(page, "Go to that gadget");
  await until(() => selectedId(page) === twin);
});

test("a const is given while placing, and is read-only after; the keyboard alone can place and move", async (t) => {
  const server = await startWorkshop(t);
  const page = await openConsole(t, browser, server);
  await goTo(page, 10, 10);
  await page.getByRole("button", { name: "gadget" }).press("Enter");
  await type(field(page, "serial"), "41");
  await type(field(page, "max"), "8");
  await page.getByRole("application").focus();
  for (const key of ["ArrowRight", "ArrowRight", "ArrowUp", "Enter"]) await page.keyboard.press(key);
  const id = await until(() => selectedId(page));
  await field(page, "zone").waitFor();
  assert.deepEqual([await field(page, "serial").inputValue(), await field(page, "serial").isDisabled()], ["41", true]);
  for (const key of ["Shift+ArrowDown", "Shift+ArrowDown", "Shift+ArrowLeft"]) await page.keyboard.press(key);
  await settles(() => server.places("gadget"), ["meadow 11,11"]);
  await page.keyboard.press("Delete");
  await settles(() => server.places("gadget"), []);
  await page.keyboard.press("Control+Z");
  await settles(() => server.places("gadget"), ["meadow 11,11"]);
  assert.deepEqual((await server.inspect(id)).set, { serial: 41, "health.max": 8 });
});

test("behaviors are added, swapped and removed, and each is undone", async (t) => {
  const server = await startWorkshop(t);
  const id = await server.spawn("gadget", 4, 4, { "variant.name": "tin" });
  const page = await openConsole(t, browser, server, id);
  const dialog = page.getByRole("dialog");
  const settings = async () => (await server.inspect(id)).settings;
  const start = await settings();

  await press(page, "Add behavior");
  await dialog.getByRole("combobox", { name: "Behavior" }).selectOption("enemy");
  await field(dialog, "paused").check();
  await field(dialog, "give_up").fill("-1");
  await press(dialog, "Add");
  assert.match(await refusalBy(page, "give_up").textContent(), /enemy\.give_up/);
  await field(dialog, "give_up").fill("9");
  await press(dialog, "Add");
  await card(page, "enemy").waitFor();
  assert.equal((await settings()).enemy.give_up, 9);

  await press(page, "Remove aware");
  assert.match(await card(page, "aware").getByRole("alert").textContent(), /enemy needs aware/);
  await type(field(card(page, "aware"), "range"), "6");
  await press(page, "Remove enemy");
  await card(page, "aware").waitFor({ state: "hidden" });
  await step(page, "Undo", "remove enemy");
  assert.deepEqual([(await settings()).enemy.give_up, (await settings()).aware.range], [9, 6]);

  await press(page, "Swap variant");
  await dialog.getByRole("combobox", { name: "Behavior" }).selectOption("trap");
  await press(dialog, "Add to settings");
  await page.keyboard.type("teeth");
  await field(dialog, "settings value").fill("12");
  await press(dialog, "Swap");
  await card(page, "variant").waitFor({ state: "hidden" });
  assert.deepEqual((await settings()).trap, { teeth: 12 });

  for (const label of ["swap variant", "set aware.range", "add enemy"]) await step(page, "Undo", label);
  assert.deepEqual(await settings(), start);
});

test("why it is doing that: a state, a wait that counts down, a refusal and a script's fault", async (t) => {
  const server = await startWorkshop(t);
  const id = await server.spawn("trap", 6, 5);
  await server.admin("PUT", `/entities/${id}/behaviors/station`, { recipes: ["plank"] });
  const page = await openConsole(t, browser, server, id);
  const waits = page.getByRole("list", { name: "States and waits" }).getByRole("listitem");
  await waits.filter({ hasText: /station.*available/ }).waitFor();
  const sleeping = waits.filter({ hasText: "on_start" }).locator("time");
  const secondsLeft = async () => Number(/^in ([\d.]+) s$/.exec(await sleeping.textContent())[1]);
  const left = await secondsLeft();
  assert.ok(left > 0 && left <= 50, String(left));
  await until(async () => (await secondsLeft()) < left);

  const ann = await server.join("ann");
  await assert.rejects(ann.interact(id, "disarm"), { reason: "too_rusty" });
  await assert.rejects(ann.interact(id, "spring"), { reason: "script_error" });
  const incidents = page.getByRole("list", { name: "Refusals and faults" }).getByRole("listitem");
  await incidents.filter({ hasText: /^refusalscripts\/trap\.py:\d+ann.*too_rusty/ }).waitFor();
  await incidents.filter({ hasText: /^fault.*scripts\/trap\.py:11.*ZeroDivisionError/ }).waitFor();
});

test("a reload shows its problems, then its plan, and changes nothing until asked", async (t) => {
  const server = await startWorkshop(t);
  const page = await openConsole(t, browser, server);
  writeFiles(server.world, { "templates/new.toml": "[lamp]\nbehaviors.helth = {}\n", "scripts/trap.py": "\ndef (" });
  await press(page, "Reload…");
  const dialog = page.getByRole("dialog");
  const problems = dialog.getByRole("list", { name: "Problems" }).getByRole("listitem");
  await problems.filter({ hasText: /^templates\/new\.toml:2.*did you mean health/ }).waitFor();
  await problems.filter({ hasText: /^scripts\/trap\.py:2/ }).waitFor();
  assert.ok(await dialog.getByRole("button", { name: "Reload", exact: true }).isDisabled());

  writeFiles(server.world, { ...GADGETS, "templates/new.toml": "[lamp]\nbehaviors.health = {}\n" });
  await press(dialog, "Check again");
  await dialog.getByRole("list", { name: "Plan" }).getByText("lamp").first().waitFor();
  assert.ok(!("lamp" in (await server.admin("GET", "/content")).templates));
  await press(dialog, "Reload");
  await dialog.getByText("Reloaded.").waitFor();
  await press(dialog, "Close");
  await press(page, "lamp");
  const at = await goTo(page, 10, 10);
  await page.mouse.click(...at(10, 10));
  await hover(page, at(10, 10), "lamp");
});

test("the list is paged, filtered and searched", async (t) => {
  const server = await startWorkshop(t);
  const row = (x) => ({ template: "gadget", zone: "meadow", x, y: 15, set: { label: `number ${x}!` } });
  const cellar = { template: "boulder", zone: "cellar", x: 1, y: 1 };
  const { ids } = await server.admin("POST", "/entities", [...Array.from({ length: 70 }, (_, x) => row(x)), cellar]);
  const page = await openConsole(t, browser, server);
  const rows = page.getByRole("group", { name: "Entities found" }).getByRole("button");
  const shows = (range) => settles(() => page.getByLabel("Range").textContent(), range);
  await page.keyboard.press("/");
  await shows("1–50 of 71");
  await press(page, "Next page");
  await shows("51–71 of 71");
  assert.equal(await rows.count(), 21);
  await press(page, "Previous page");
  await shows("1–50 of 71");

  await page.getByLabel("Search entities").fill("NUMBER 64!");
  await shows("1–1 of 1");
  await rows.click();
  await until(() => selectedId(page) === ids[64]);
  await page.getByLabel("In zone").selectOption("cellar");
  await shows("Nothing matches.");
  await page.getByLabel("Search entities").clear();
  await rows.filter({ hasText: "boulder" }).click();
  await settles(() => field(page, "Zone").inputValue(), "cellar");
});

test("markup in a name, a value or a problem stays text", async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  const named = MEADOW["world.toml"].replace('"Meadow"', `"${markup}"`);
  const server = await startWorkshop(t, { "world.toml": named });
  const { me } = await server.join(markup);
  const page = await openConsole(t, browser, server, me.id);
  await page.getByRole("banner").getByRole("heading", { name: markup }).waitFor();
  await inspectorOf(page).getByRole("heading", { name: markup }).waitFor();
  await page.getByRole("tab", { name: "Entities" }).click();
  await page.getByRole("group", { name: "Entities found" }).getByText(markup).waitFor();
  await type(field(page, "step_ms"), markup);
  await refusalBy(page, "step_ms").getByText(markup).waitFor();
  writeFiles(server.world, { "templates/new.toml": `[lamp]\nextends = "${markup}"\n` });
  await press(page, "Reload…");
  await page.getByRole("list", { name: "Problems" }).getByText(markup).waitFor();
  assert.equal(await page.locator("img:not(.logo)").count(), 0);
});

test("the map pans and zooms, and each overlay draws on it", async (t) => {
  const meadow = JSON.parse(MEADOW["meadow.tmj"]);
  const layer = (name, covers) => {
    const data = meadow.layers[0].data.map((_, at) => Number(covers(at % meadow.width)));
    return { ...meadow.layers[0], name, data };
  };
  const properties = [{ name: "level", type: "int", value: 1 }];
  meadow.layers.push(
    { ...layer("hill", (x) => x > 23), properties },
    layer("slopes", (x) => x === 24),
  );
  const server = await startWorkshop(t, { "meadow.tmj": JSON.stringify(meadow) });
  const page = await openConsole(t, browser, server);
  const at = await goTo(page, 22, 10);
  const under = async (point, text) => {
    await page.mouse.move(...point);
    await settles(() => page.getByLabel("Cursor").textContent(), text);
  };
  await under(at(20, 10), "20, 10 · level 0 · wall");
  await under(at(24, 11), "24, 11 · level 1 · slope");

  await press(page, "Save now");
  await settles(() => page.getByLabel("Cursor").textContent(), "");
  const plain = await picture(page);
  for (const name of ["Grid", "Chunks", "Walls", "Levels", "Slopes"]) {
    await press(page, name);
    await until(async () => (await picture(page)) !== plain, name);
    await press(page, name);
    await until(async () => (await picture(page)) === plain, `${name} to go`);
  }

  await page.mouse.move(...at(25, 10));
  await page.mouse.down();
  await page.mouse.move(...at(22, 10), { steps: 2 });
  await page.mouse.up();
  await under(at(23, 10), "26, 10 · level 1");
  await page.mouse.wheel(0, -300);
  await page.getByText("400%").waitFor();
  await under(at(25, 10), "27, 10 · level 1");

  const devtools = await page.context().newCDPSession(page);
  const touch = (type, ...tiles) => {
    const touchPoints = tiles.map((x) => at(x, 10)).map(([x, y], id) => ({ x, y, id }));
    return devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
  };
  await touch("touchStart", 18, 26);
  await touch("touchMove", 21, 23);
  await touch("touchEnd");
  await page.getByText("100%").waitFor();
});

test("in a crowded zone, only the area in view is watched", async (t) => {
  const server = await startWorkshop(t);
  const crowd = Array.from({ length: 2400 }, (_, at) => ({ x: at % 120, y: Math.floor(at / 120) }));
  const placed = crowd.map((tile) => ({ ...tile, zone: "meadow", template: tile.x < 60 ? "boulder" : "birch" }));
  await server.admin("POST", "/entities", placed);
  const page = await openConsole(t, browser, server);
  await hover(page, (await goTo(page, 5, 10))(5, 10), "boulder");
  const asked = page.waitForRequest(/watch\?area=[6-9]\d,0,119,19/);
  await type(page.getByLabel("Go to tile"), "110, 10");
  await asked;
  const { x, y, width, height } = await page.getByRole("application").boundingBox();
  await hover(page, [x + width / 2, y + height / 2], "birch");
  await settles(
    async () => (await server.admin("GET", "/zones")).zones.map((zone) => zone.subscriptions).sort(),
    [0, 1],
  );
});

test("the plots follow players, messages and delay", async (t) => {
  const server = await startWorkshop(t);
  const page = await openConsole(t, browser, server);
  const plot = (name) => page.getByRole("figure", { name }).textContent();
  await until(async () => /0 online/.test(await plot("Players")));
  assert.match(await plot("Delay"), /– median/);
  const ann = await server.join("ann");
  await until(async () => {
    await ann.act("stop");
    await new Promise((resolve) => setTimeout(resolve, 50));
    const texts = [await plot("Players"), await plot("Messages"), await plot("Delay")].join();
    return /1 online.*[1-9][\d.]* out[1-9][\d.]* in.*\d median[\d.]+ p99/.test(texts);
  });
  assert.match(await page.getByRole("figure", { name: "Players" }).locator(".line").getAttribute("d"), /,100L.*,50h0$/);
});

test("it rides out a restart, with its selection and its history", async (t) => {
  const server = await startWorkshop(t);
  const id = await server.spawn("gadget", 10, 10);
  const page = await openConsole(t, browser, server, id);
  const at = await goTo(page, 10, 10);
  await type(field(page, "label"), "before");
  await page.getByRole("button", { name: "Undo set label" }).waitFor();

  await server.stop();
  await page.getByText("Reconnecting…").waitFor();
  await press(page, "Undo set label");
  await page.getByText("Could not undo: The server cannot be reached.").waitFor();
  writeFiles(server.world, { "templates/new.toml": "[lamp]\n" });
  await server.start();
  await server.spawn("lamp", 12, 12);
  await hover(page, at(12, 12), "lamp");
  await page.getByRole("button", { name: "lamp" }).waitFor();
  await page.getByText("Live", { exact: true }).waitFor();
  assert.equal(await field(page, "label").inputValue(), "before");
  await step(page, "Undo", "set label");
  assert.equal((await server.inspect(id)).state.label, "");
});

test("when its token stops working it asks for another, and carries on", async (t) => {
  const server = await startWorkshop(t);
  const page = await openConsole(t, browser, server, await server.spawn("gadget", 10, 10));
  await type(field(page, "gears"), "4");
  await page.getByRole("button", { name: "Undo set gears" }).waitFor();
  const stale = (route) => route.continue({ headers: { authorization: "Bearer an-old-token" } });
  await page.route("**/metrics", stale, { times: 1 });
  await page.getByText("The server no longer takes that token.").waitFor();
  await type(page.getByLabel("Admin token"), ADMIN_TOKEN);
  await step(page, "Undo", "set gears");
});
