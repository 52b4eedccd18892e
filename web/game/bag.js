import { button, el } from "./dom.js";
import { bagOf, equippedOf, keyOf, merged, slot, slots } from "./items.js";
import { describeItem, statName, statValue } from "./stats.js";
import { title } from "./words.js";

/** @import { Entity, Stack } from "../client/index.js" */
/** @import { Table } from "./play.js" */
/** @import { Choice } from "./popup.js" */
/** @import { Page } from "./window.js" */

/** A huge bag is not drawn as a huge grid of nothing. */
const MOST_EMPTY_SLOTS = 30;

/** @param {Table} table @returns {Page} */
export function bagPage(table) {
  const { game, popup } = table;
  const { me } = game;
  /** @type {(label: string, action: string, stack: Stack, count?: number) => Choice} */
  const choice = (label, action, stack, count) => ({
    label,
    run: () => table.attempt(game.act(action, { item: keyOf(stack), count })),
  });
  const menu =
    (/** @type {(stack: Stack) => Choice[]} */ choicesFor) =>
    (/** @type {Stack} */ stack, /** @type {Element} */ element) => {
      const { left, bottom } = element.getBoundingClientRect();
      const group = {
        heading: title(stack.item),
        lines: describeItem(game.content, stack),
        choices: choicesFor(stack),
      };
      table.tooltip.hide();
      popup.open({ clientX: left, clientY: bottom }, [group]);
    };
  const worn = menu((stack) => [choice("Unequip", "unequip", stack)]);
  const carried = menu((stack) => {
    const { tool, slot, usable, bound } = game.content.items[stack.item] ?? {};
    return [
      ...(usable ? [choice("Use", "use", stack)] : []),
      ...(tool || slot ? [choice("Equip", "equip", stack)] : []),
      ...(bound ? [] : [choice("Drop", "drop", stack, 1)]),
      ...(!bound && stack.count > 1 ? [choice(`Drop all ${stack.count}`, "drop", stack, stack.count)] : []),
    ];
  });
  return {
    title: "Bag",
    shows: () => [me.state.inventories, me.state.stats],
    render: () => [
      equipment(table, worn),
      stats(me),
      slots(table, "Carried", bagOf(me), carried, Math.min(me.get("inventories.slots") ?? 0, MOST_EMPTY_SLOTS)),
    ],
  };
}

/** Each of the world's slots under its name, then the tools that take none.
 * @param {Table} table @param {(stack: Stack, slot: HTMLElement) => unknown} choose */
function equipment(table, choose) {
  const { me, content } = table.game;
  const slotOf = (/** @type {Stack} */ { item }) => content.items[item]?.slot;
  const equipped = equippedOf(me);
  const names = [...new Set(Object.values(content.items).flatMap((item) => item.slot ?? []))].sort();
  if (names.length === 0) return slots(table, "Equipped", equipped, choose);
  /** @type {(label: string, stack?: Stack) => HTMLElement} */
  const place = (label, stack) =>
    el(
      "div",
      { className: "place", role: "group", ariaLabel: label },
      stack ? slot(table, stack, choose) : el("div", "slot"),
      el("small", "dim", label),
    );
  const places = [
    ...names.map((name) =>
      place(
        title(name),
        equipped.find((stack) => slotOf(stack) === name),
      ),
    ),
    ...equipped.filter((stack) => !slotOf(stack)).map((stack) => place("Tool", stack)),
  ];
  return el(
    "div",
    "stack",
    el("h3", {}, "Equipped"),
    el("div", { className: "slots", role: "group", ariaLabel: "Equipped" }, ...places),
  );
}

/** The numbers that gear and effects have changed. @param {Entity} me */
function stats(me) {
  const lines = Object.entries(me.state.stats ?? {}).map(([path, value]) =>
    el("div", "row", el("span", "grow dim", statName(path)), el("b", {}, statValue(path, value))),
  );
  return lines.length > 0 && el("div", { className: "card", role: "group", ariaLabel: "Stats" }, ...lines);
}

/** A chest or a bank. @param {Table} table @param {Entity} store @returns {Page} */
export function storePage(table, store) {
  const { game } = table;
  let atOnce = Infinity;
  const move = (/** @type {string} */ interaction, /** @type {Entity} */ from) => (/** @type {Stack} */ stack) => {
    const item = keyOf(stack);
    const count = Math.min(atOnce, merged(bagOf(from)).get(item)?.count ?? 1);
    table.attempt(game.use(store, interaction, { item, count }));
  };
  const amount = (/** @type {number} */ count) => {
    const choose = () => {
      atOnce = count;
      table.window.refresh();
    };
    return button(count === Infinity ? "All" : String(count), choose, { ariaPressed: String(count === atOnce) });
  };
  return {
    title: title(store.template),
    about: store,
    shows: () => [bagOf(store), bagOf(game.me)],
    render: () => [
      slots(table, "Stored", bagOf(store), move("take", store), 5),
      slots(table, "Carried", bagOf(game.me), move("give", game.me), 5),
    ],
    footer: () => [el("span", "grow dim", "A click moves"), ...[1, 10, Infinity].map(amount)],
  };
}
