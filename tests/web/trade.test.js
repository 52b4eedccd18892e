// Trade in the game page: nothing moves that both players have not seen and still want.
import assert from "node:assert/strict";
import { test } from "node:test";
import { countOf, startMeadow } from "./meadow.js";
import {
  SCREENS,
  choose,
  clickTile,
  idOf,
  isInSight,
  notice,
  place,
  press,
  slot,
  useBrowser,
  waitAt,
} from "./player.js";
import { until } from "./support.js";

const { play } = useBrowser();

/** A player at the library, beside the start, who gathers questions and answers none. */
async function partner(server, name, x = 6, y = 5) {
  const game = Object.assign(await server.join(name), { asked: [] });
  game.on("question", (question) => game.asked.push(question));
  await game.walk(x, y);
  return game;
}

/** Offers the partner on (6, 5) some coins, and gives the question that reached them. */
async function offer(page, other, coins) {
  await page.waitForFunction((id) => window.game.entities.get(id)?.x === 6, other.me.id);
  await clickTile(page, 6, 5);
  await choose(page, "Trade");
  await slot(page, "You give", "Coin × 10").click();
  await page.getByLabel("Coin to give").fill(coins);
  const count = other.asked.length;
  await press(page, "Offer");
  return until(() => other.asked[count], "the offer to arrive");
}

const outcome = (request) => request.then(() => "accepted").catch((error) => error.detail ?? error.reason);
const coinsOf = (page) => page.evaluate(() => window.game.me.state.inventories.bag[0]?.count);

for (const [screen, options] of Object.entries(SCREENS)) {
  test(`an offer is withdrawn by Cancel, closing, reloading and walking away: ${screen}`, async (t) => {
    const server = await startMeadow(t);
    const ann = await play(t, server, "ann", options);
    const id = await idOf(ann);
    const ways = [
      async () => {
        await press(ann, "Cancel");
        await notice(ann, "You withdrew your offer.");
        await press(ann, "Close");
      },
      () => press(ann, "Close"),
      () => ann.reload(),
      async () => {
        await ann.evaluate(() => window.game.walk(2, 5));
        await notice(ann, "too far apart");
      },
    ];
    for (const [round, withdraw] of ways.entries()) {
      const other = await partner(server, `partner${round}`);
      await ann.locator("canvas.scene[aria-busy=false]").waitFor();
      const question = await offer(ann, other, "3");
      await withdraw();
      await until(() => question.closed, `way ${round} to withdraw the offer`);
      assert.notEqual(question.reason, "timed_out");
      await other.act("say", { text: "Well?" });
      assert.deepEqual([other.asked.length, countOf(other.me, "coin")], [1, 10]);
      await other.close();
    }
    await waitAt(ann, 2, 5);
    assert.equal(countOf(await server.admin("GET", `/entities/${id}`), "coin"), 10);
  });

  test(`the form shows what is sent, and cannot change while it waits: ${screen}`, async (t) => {
    const server = await startMeadow(t, {}, "answer_ms = 4000");
    const [ann, bob] = [await play(t, server, "ann", options), await partner(server, "bob")];
    const question = await offer(ann, bob, "500");
    assert.deepEqual(question.args.give, { coin: 10 });
    assert.match(await ann.getByRole("dialog").textContent(), /You give10 CoinYou wantNothingWaiting for bob/);
    assert.equal(await ann.getByRole("dialog").locator("input, .slot").count(), 0);
    await notice(ann, "bob did not answer in time.");
    assert.equal(await ann.getByLabel("Coin to give").inputValue(), "10");

    for (const item of ["Log", "Plank", "Hatchet", "Coin"]) {
      assert.ok(await slot(ann, "You want", item).getByText(item).isVisible(), `${item} has its name`);
      await slot(ann, "You want", item).click();
    }
    assert.ok(await isInSight(ann.getByRole("button", { name: "Offer" })));

    await press(ann, "Close");
    await bob.close();
    (await offer(ann, await partner(server, "cy"), "1")).refuse();
    await notice(ann, "cy declined the trade.");
  });

  test(`a double click takes one offer, and the one who is asked is told each result: ${screen}`, async (t) => {
    const server = await startMeadow(t);
    const ann = await play(t, server, "ann", options);
    const [id, bob, cy] = [await idOf(ann), await partner(server, "bob"), await partner(server, "cy", 5, 6)];
    const fair = outcome(bob.interact(id, "trade", { give: { coin: 2 }, want: { coin: 1 } }));
    await ann.getByRole("alertdialog", { name: "bob" }).waitFor();
    const greedy = outcome(cy.interact(id, "trade", { want: { coin: 10 } }));
    await cy.act("say", { text: "Deal?" });
    await ann.getByRole("log").getByText("Deal?").waitFor();
    await ann.getByLabel("Say").press("Escape");
    await ann.keyboard.press("Escape");

    await ann.getByRole("button", { name: "Accept" }).dblclick();
    assert.equal(await fair, "accepted");
    await notice(ann, "You gave bob 1 Coin for 2 Coin.");
    await ann.getByRole("alertdialog", { name: "cy" }).waitFor();
    assert.equal(await coinsOf(ann), 11);

    // Two separate clicks, with no time to read between them.
    const third = outcome(bob.interact(id, "trade", { want: { plank: 1 } }));
    await bob.act("say", { text: "And this?" });
    await ann.getByRole("log").getByText("And this?").waitFor();
    await ann.locator("button:enabled", { hasText: "Decline" }).waitFor();
    await ann.evaluate(() => {
      const buttons = () => [...document.querySelectorAll("button")];
      for (const label of ["Decline", "Accept"])
        buttons()
          .find((one) => one.textContent === label)
          .click();
    });
    assert.equal(await greedy, "declined");
    await press(ann, "Accept");
    assert.equal(await third, "missing_items");
    await notice(ann, "one of you does not have the items");

    await cy.interact(id, "give", { item: "coin", count: 4 });
    await notice(ann, "cy gave you 4 Coin.");
  });

  test(`a question shows its time running out, and says why it went: ${screen}`, async (t) => {
    const server = await startMeadow(t, {}, "answer_ms = 4000");
    const [ann, bob] = [await play(t, server, "ann", options), await partner(server, "bob")];
    await place(server, ann, "sage", 4, 5);
    await clickTile(ann, 4, 5);
    await ann
      .getByRole("timer")
      .getByText(/^\d s$/)
      .waitFor();
    await notice(ann, "Sage got tired of waiting for your answer.");

    const control = new AbortController();
    const offered = outcome(bob.interact(await idOf(ann), "trade", { give: { coin: 1 } }, control));
    await ann.getByRole("alertdialog", { name: "bob" }).waitFor();
    control.abort();
    assert.equal(await offered, "cancelled");
    await notice(ann, "bob's offer was withdrawn.");
  });
}
