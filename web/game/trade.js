import { Refusal } from "../client/index.js";
import { button, el } from "./dom.js";
import { GoodsPicker } from "./goods.js";
import { bagOf, goodsCard, keyOf, listed, stacksOf, tradable } from "./items.js";
import { explain, nameOf } from "./words.js";

/** @import { Entity, Stack } from "../client/index.js" */
/** @import { Table } from "./play.js" */
/** @import { Page } from "./window.js" */

/** How a trade that did not happen is told, by a refusal's detail or reason. @param {string} word @param {string} other */
function whyNot(word, other) {
  return new Map([
    ["declined", `${other} declined the trade.`],
    ["timed_out", `${other} did not answer in time.`],
    ["cancelled", "You withdrew your offer."],
    ["too_far", `The trade is off: you and ${other} are too far apart.`],
    ["missing_items", "The trade failed: one of you does not have the items."],
    ["inventory_full", "The trade failed: one of you has no room in the bag."],
    ["rate_limited", `Wait a moment before you ask ${other} again.`],
    ["disconnected", "The connection dropped. Look in your bag to see whether the trade went through."],
  ]).get(word);
}

/** Puts together a trade, or a gift, which is a trade that wants nothing and needs no answer.
 * @param {Table} table @param {Entity} other @param {"trade" | "give"} interaction @returns {Page} */
export function tradePage(table, other, interaction) {
  const { game, window, notices } = table;
  const trading = interaction === "trade";
  const name = nameOf(other);
  const submit = button(trading ? "Offer" : "Give", send, { className: "main grow" });
  const changed = () => void (submit.disabled = give.stacks.length + want.stacks.length === 0);
  const everything = () => {
    const free = Object.keys(game.content.items).filter((item) => !game.content.items[item].bound);
    return new Map(free.map((item) => [item, { item, count: Infinity }]));
  };
  const give = new GoodsPicker(table, { heading: "You give", verb: "give", choices: () => tradable(table), changed });
  const want = new GoodsPicker(table, { heading: "You want", verb: "want", choices: everything, changed });
  /** What was sent, while it waits. @type {{give: Stack[], want: Stack[], control: AbortController} | null} */
  let sent = null;

  /** @param {AbortSignal} signal */
  async function handOver(signal) {
    for (const stack of give.stacks) {
      if (!(await game.use(other, "give", { item: keyOf(stack), count: stack.count }, { signal }))) return false;
      give.remove(stack);
      notices.show(`You gave ${name} ${listed([stack])}.`);
    }
    return true;
  }

  /** @param {AbortSignal} signal */
  async function offer(signal) {
    const done = await game.use(other, "trade", { give: give.goods, want: want.goods }, { signal });
    if (done) notices.show(`${name} accepted the trade.`);
    return done;
  }

  async function send() {
    const control = new AbortController();
    sent = { give: give.stacks, want: want.stacks, control };
    window.refresh(page);
    const done = await (trading ? offer : handOver)(control.signal).catch((error) => {
      const words = trading && error instanceof Refusal && whyNot(error.detail ?? error.reason, name);
      notices.show(words || explain(error, game.me), "bad");
      if (!(error instanceof Refusal)) reportError(error);
    });
    sent = null;
    if (done) window.close(page);
    else window.refresh(page);
  }

  /** @type {Page} */
  const page = {
    title: `${trading ? "Trade with" : "Give to"} ${name}`,
    about: other,
    shows: () => bagOf(game.me),
    closed: () => sent?.control.abort(),
    render() {
      if (sent) return [goodsCard(table, "You give", sent.give), trading && goodsCard(table, "You want", sent.want)];
      return [give.render(), trading && want.render()];
    },
    footer() {
      changed();
      if (!sent) return [submit];
      // It appears where Offer was, so the second half of a double click must not count.
      const cancel = button("Cancel", ({ detail }) => detail < 2 && sent?.control.abort());
      return [el("p", "grow dim", `Waiting for ${name}…`), cancel];
    },
  };
  return page;
}

/** Tells the player what came of a gift to them, or of a trade that they accepted. @param {Table} table */
export function announceTrades({ game, notices }) {
  game.on("traded", ({ with: other, got, gave, unique, reason }) => {
    const name = other ? nameOf(other) : "Someone";
    const [gained, lost] = [listed(stacksOf(got, unique)), listed(stacksOf(gave, unique))];
    if (reason) notices.show(whyNot(reason, name) ?? `The trade with ${name} failed.`, "bad");
    else if (!lost) notices.show(`${name} gave you ${gained}.`);
    else notices.show(gained ? `You gave ${name} ${lost} for ${gained}.` : `You gave ${name} ${lost}.`);
  });
}
