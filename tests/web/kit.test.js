// The demo's story, played through the kit's panels.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../../web/client/index.js";
import { countOf } from "./meadow.js";
import { SCREENS, choose, clickTile, press, useBrowser } from "./player.js";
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

const walk = (page, x, y) => page.evaluate(([x, y]) => window.game.walkTowards(x, y), [x, y]);
const bagOf = (page) => page.evaluate(() => window.game.me.state.inventories.bag);

async function waitIn(page, map) {
  await page.waitForFunction((map) => window.game.zone.name.split(":")[0] === map, map);
  await page.locator("canvas.scene[aria-busy=false]").waitFor();
  return page.evaluate(() => window.game.zone.name);
}

/** Attacks whatever is nearest, until nothing is left. Gives where the king fell. */
const fight = (page) =>
  page.evaluate(async () => {
    const { game } = window;
    let grave;
    game.on("die", ({ template, x, y }) => template === "bone_king" && (grave = { x, y }));
    const gap = ({ x, y }) => Math.hypot(x - game.me.x, y - game.me.y);
    const foes = () => [...game.entities.values()].filter((one) => one.inView && one.offers.includes("attack"));
    while (foes().length > 0) {
      await game.use(foes().sort((a, b) => gap(a) - gap(b))[0], "attack").catch(() => {});
      await new Promise((resolve) => setTimeout(resolve, 500));
    }
    return grave;
  });

async function talkToWarden(page, answer) {
  await walk(page, 18, 34);
  await clickTile(page, 18, 32);
  await press(page.getByRole("dialog", { name: "Warden" }), answer);
}

for (const [screen, options] of Object.entries(SCREENS)) {
  test(`on a ${screen}, two friends clear their dungeon, sell its loot, mail the gold and build`, async (t) => {
    const server = await startServer(t);
    const away = await join(t, server, { guest: "cy" });
    await away.close();
    const friends = [await play(t, server, "ann", options), await play(t, server, "bob", options)];
    const [ann, bob] = friends;
    const both = (deed) => Promise.all(friends.map(deed));

    await (await openPanel(ann, "Party")).getByLabel("Name").fill("Bob");
    await press(ann, "Invite");
    await press(bob.getByRole("alertdialog"), "Accept");
    await hears(ann, "bob joined the party.");
    await ann.getByLabel("Say").fill("/p Onward");
    await ann.keyboard.press("Enter");
    await hears(bob, "[Party] ann: Onward");

    const crypts = await both(async (page) => {
      await talkToWarden(page, "Accept");
      await page.getByRole("dialog", { name: "Quests" }).getByRole("meter", { name: "Defeat bone king" }).waitFor();
      await press(page, "Close");
      await clickTile(page, 15, 33);
      return waitIn(page, "crypt");
    });
    assert.deepEqual(crypts, ["crypt:party-1", "crypt:party-1"]);
    const [grave] = await both(fight);
    await walk(ann, 10, 19);
    await clickTile(bob, grave.x, grave.y);
    const sword = await until(async () => (await bagOf(bob)).find(({ item }) => item === "sword"), "the king's sword");
    await both(async (page) => {
      await walk(page, 10, 22);
      await waitIn(page, "isle");
      await talkToWarden(page, "Hand in");
      await hears(page, "Quest complete: The bone king.");
      await press(page, "Close");
    });

    const stall = await openPanel(bob, "Market");
    await stall.getByRole("tab", { name: "Sell" }).click();
    const offered = await stall.getByRole("option", { name: /^Sword/ }).textContent();
    await stall.getByLabel("Item").selectOption({ label: offered });
    await stall.getByLabel("Price of the lot").fill("40");
    await press(stall, "Sell");
    await hears(bob, "You put 1 sword on the market");
    await press(bob, "Close");
    const market = await openPanel(ann, "Market");
    await press(market.getByRole("listitem").filter({ hasText: `Damage +${sword.data.bonus}` }), "Buy");
    await choose(ann, "Buy");
    await hears(bob, "Your 1 sword sold for 40 coin.");
    await until(async () => (await bagOf(ann)).some(({ id }) => id === sword.id), "the sword to reach ann");

    const mail = await openPanel(bob, "Mail");
    await mail.getByRole("tab", { name: "Write" }).click();
    await mail.getByLabel("To", { exact: true }).fill("cy");
    await mail.getByRole("group", { name: "Items to send" }).getByRole("button", { name: /^Coin/ }).click();
    await mail.getByLabel("Coin to send").fill("38");
    await press(mail, "Send");
    await hears(bob, "Your letter to cy is on its way.");

    const farms = await both(async (page) => {
      const panel = await openPanel(page, "Farm");
      await press(panel, "Go to your farm");
      const farm = await waitIn(page, "farm");
      for (const piece of ["Soil", "Wheat"]) {
        await press(panel.getByRole("listitem").filter({ has: page.getByText(piece, { exact: true }) }), "Build");
        await clickTile(page, 13, 16);
        await press(page, "Done");
        await press(panel, "Next");
      }
      await page.waitForFunction(() => [...window.game.entities.values()].some((one) => one.template === "wheat"));
      return farm;
    });
    assert.notEqual(farms[0], farms[1]);

    const cy = await join(t, server, { token: away.token });
    await cy.act("mail_take", { id: (await cy.act("mail_list"))[0].id });
    await until(() => countOf(cy.me, "coin") === 15 + 38);
  });
}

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
