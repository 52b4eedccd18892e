// The kit's panels, played by one on a desktop and one on a phone.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../../web/client/index.js";
import { countOf } from "./meadow.js";
import { SCREENS, choose, clickTile, press, slot, useBrowser, waitToSee } from "./player.js";
import { ROOT, startServer, until } from "./support.js";

const { play } = useBrowser();
const world = path.join(ROOT, "tests/worlds/kit");

async function openPanel(page, name) {
  if (page.viewportSize().width > 720) await press(page.getByRole("navigation", { name: "Actions" }), name);
  else await press(page, "Actions").then(() => choose(page, name));
  return page.getByRole("dialog", { name });
}

const hears = (page, text) => page.getByRole("log").getByText(text).waitFor();

async function join(t, server, credentials) {
  const game = await connect(server.url, credentials);
  t.after(() => game.close());
  return game;
}

test("two friends form a party, sell its loot on the market, and mail the gold to a third who is offline", async (t) => {
  const server = await startServer(t, { world });
  const away = await join(t, server, { guest: "cy" });
  await away.close();
  const [ann, bob] = [await play(t, server, "ann"), await play(t, server, "bob", SCREENS.phone)];
  const spawn = async (page, template, x, y) => {
    await waitToSee(page, (await server.admin("POST", "/entities", { template, zone: "field", x, y })).id);
  };

  await (await openPanel(ann, "Party")).getByLabel("Name").fill("Bob");
  await press(ann, "Invite");
  await press(bob.getByRole("alertdialog"), "Accept");
  await hears(ann, "bob joined the party.");
  await press(ann, "Close");
  await ann.getByLabel("Say").fill("/p Onward");
  await ann.keyboard.press("Enter");
  await hears(bob, "[Party] ann: Onward");

  await spawn(ann, "elder", 4, 4);
  await clickTile(ann, 4, 4);
  await press(ann.getByRole("dialog", { name: "Elder" }), "Accept");
  await ann.getByRole("dialog", { name: "Quests" }).getByRole("meter", { name: "Defeat rat" }).waitFor();
  await press(ann, "Close");
  await spawn(ann, "rat", 6, 4);
  await clickTile(ann, 6, 4);
  await bob.waitForFunction(() => [...window.game.entities.values()].some(({ template }) => template === "loot_bag"));
  await clickTile(bob, 6, 4);
  await bob.waitForFunction(() => window.game.me.state.inventories.bag.some(({ id }) => id));
  await clickTile(ann, 4, 4);
  await press(ann, "Hand in");
  await hears(ann, "Quest complete: Rats!");

  const stall = await openPanel(bob, "Market");
  await stall.getByRole("tab", { name: "Sell" }).click();
  await stall.getByLabel("Item").selectOption({ label: "Sword (Bonus: 4)" });
  await stall.getByLabel("Price of the lot").fill("110");
  await press(stall, "Sell");
  await hears(bob, "You put 1 sword on the market");
  const market = await openPanel(ann, "Market");
  await press(market.getByRole("listitem").filter({ hasText: "Bonus: 4" }), "Buy");
  await choose(ann, "Buy");
  await hears(bob, "Your 1 sword sold for 110 coin.");

  const mail = await openPanel(bob, "Mail");
  await mail.getByRole("tab", { name: "Write" }).click();
  await mail.getByLabel("To", { exact: true }).fill("cy");
  await slot(mail, "Items to send", "Coin × 210").click();
  await mail.getByLabel("Coin to send").fill("110");
  await press(mail, "Send");
  await hears(bob, "Your letter to cy is on its way.");
  const cy = await join(t, server, { token: away.token });
  await cy.act("mail_take", { id: (await until(async () => (await cy.act("mail_list"))[0])).id });
  await until(() => countOf(cy.me, "coin") === 210);
});

test("erasing a character leaves nothing of theirs in any module", async (t) => {
  const server = await startServer(t, { world });
  const [ann, bob] = [await join(t, server, { guest: "ann" }), await join(t, server, { guest: "bob" })];
  bob.on("question", (question) => question.accept());
  await ann.act("guild_create", { name: "Owls" });
  for (const action of ["party_invite", "guild_invite", "friend_add"]) await ann.act(action, { to: "bob" });
  await ann.act("market_sell", { item: "log", count: 2, price: 5 });
  await ann.act("mail_send", { to: "bob", text: "Farewell", items: { log: 1 } });
  await bob.act("mail_send", { to: "ann", text: "", items: { coin: 30 } });
  const lists = ["party_list", "guild", "friend_list", "market_list", "mail_list"];
  const naming = async () => {
    const ask = (action) => bob.act(action).catch(({ reason }) => (reason === "no_guild" ? null : "unknown"));
    const answers = await Promise.all(lists.map(ask));
    if (answers.includes("unknown")) return sleep(200).then(naming);
    return lists.filter((_, at) => /\bann\b/.test(JSON.stringify(answers[at])));
  };
  await until(async () => (await naming()).length === lists.length, "every module to know ann");

  await server.admin("DELETE", "/accounts/ann");
  await until(
    async () => (await naming()).length === 0 && countOf(bob.me, "coin") === 100,
    "every module to forget ann",
  );
  assert.deepEqual((await bob.act("guild")).members, [{ name: "bob", rank: 0 }]);
  assert.deepEqual((await bob.act("mail_list"))[0].items, { log: 1 });
});
