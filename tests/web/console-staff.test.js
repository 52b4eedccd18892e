// The console's pages for running a game, and what each role is shown.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { field, inspectorOf, openConsole, rows, settles, turnTo, type } from "./designer.js";
import { press } from "./player.js";
import { startBrowser } from "./support.js";
import { startWorkshop } from "./workshop.js";

let browser;
before(async () => (browser = await startBrowser()));
after(() => browser.close());

const hire = async (server, role) => (await server.admin("POST", "/staff", { name: role, role })).token;

test("an owner adds a moderator, who finds an offline character, bans it, and is logged", async (t) => {
  const server = await startWorkshop(t);
  const [vault, ann] = [await server.spawn("vault", 6, 5), await server.join("<b>ann</b>")];
  await server.join("bob");
  await ann.interact(vault, "give", { item: "coin", count: 4 });
  await server.admin("DELETE", `/entities/${ann.me.id}`);

  const owner = await openConsole(t, browser, server);
  await turnTo(owner, "Staff");
  await press(owner, "Add member");
  await field(owner, "Name").fill("Mo");
  await field(owner, "Role").selectOption("moderator");
  await owner.getByRole("button", { name: "Add", exact: true }).dblclick();
  const token = await field(owner, "Secret").inputValue();
  await press(owner, "Done");

  const page = await openConsole(t, browser, server, "", token);
  await turnTo(page, "Accounts");
  await page.getByLabel("Search accounts").fill("ANN");
  await settles(() => rows(page, "Accounts found").allTextContents(), ["<b>ann</b>guest"]);
  await turnTo(page, "<b>ann</b>");
  await settles(() => page.getByRole("list", { name: "Bag" }).textContent(), "coin6");
  assert.equal(await page.getByRole("list", { name: `In the vault ${vault}` }).textContent(), "coin4");
  await press(page, "Ban…");
  await field(page, "For").selectOption("1 week");
  await type(page.getByLabel("Reason"), "Sold gold");
  await rows(page, "Sanctions").filter({ hasText: "banSold goldMo" }).waitFor();
  const [{ at, until }] = (await server.admin("GET", `/accounts/${ann.me.id}?by=id`)).sanctions;
  assert.equal(until - at, 7 * 86_400_000);
  await press(page, "Lift ban");
  await press(page.getByRole("dialog"), "Lift");
  await page.getByRole("button", { name: "Ban…" }).waitFor();

  await owner.getByLabel("Done by").fill("Mo");
  await settles(() => rows(owner, "Staff log").locator(".chip").allTextContents(), ["unban", "ban"]);
  await press(owner, "Remove Mo");
  await press(owner.getByRole("dialog"), "Remove");
  await page.getByText("The server no longer takes that token.").waitFor();
});

test("an owner resets a password, and erases an account only by typing its name", async (t) => {
  const server = await startWorkshop(t);
  const { me } = await server.join("ann");
  const page = await openConsole(t, browser, server, me.id);
  await turnTo(page, "account");
  await press(page, "Reset password…");
  await press(page.getByRole("dialog"), "Reset");
  const body = JSON.stringify({ name: "ann", password: await field(page, "Secret").inputValue() });
  assert.ok((await fetch(`${server.url}/auth/login`, { method: "POST", body })).ok);
  await press(page, "Done");

  await press(page, "Erase…");
  await type(page.getByLabel("Type the name"), "bob");
  await page.getByText("That is not this account's name.").waitFor();
  await type(page.getByLabel("Type the name"), "ann");
  await page.getByText("No account matches.").waitFor();
  assert.deepEqual(await server.all("walker"), []);
});

test("each role is shown only what it may do", async (t) => {
  const server = await startWorkshop(t);
  const [gadget, { me }] = [await server.spawn("gadget", 4, 4), await server.join("ann")];
  const expected = {
    viewer: [],
    moderator: ["move a player", "Ban…"],
    designer: ["Reload…", "Palette", "edit", "Add behavior", "Delete", "move a player"],
    owner: ["Reload…", "Palette", "edit", "Add behavior", "Delete", "move a player", "Ban…", "Erase…", "Add member"],
  };
  for (const [role, wanted] of Object.entries(expected)) {
    const page = await openConsole(t, browser, server, gadget, await hire(server, role));
    const shown = [];
    const note = (what, is) => is && shown.push(what);
    const look = async (name, role = "button") => note(name, await page.getByRole(role, { name, exact: true }).count());
    await page.getByText(`${role} · ${role}`).waitFor();
    await look("Reload…");
    await look("Palette", "tab");
    note("edit", await field(page, "gears").isEnabled());
    await look("Add behavior");
    await look("Delete");
    await page.goto(`${server.url}/admin/#entity=${me.id}`);
    await inspectorOf(page).getByRole("heading", { name: "ann" }).waitFor();
    note("move a player", await field(page, "x").isEnabled());
    await turnTo(page, "account");
    await page.getByRole("heading", { name: "Sanctions" }).waitFor();
    await look("Ban…");
    await look("Erase…");
    await turnTo(page, "Staff");
    await page.getByRole("table", { name: "Staff log" }).getByText("add staff").first().waitFor();
    await look("Add member");
    assert.deepEqual(shown, wanted, role);
    await page.close();
  }
});
