import { spriteIcon } from "../render/index.js";
import { el } from "./dom.js";
import { describeItem } from "./stats.js";
import { title } from "./words.js";

/** @import { Entity, Stack } from "../client/index.js" */
/** @import { Table } from "./play.js" */

/** @param {Entity} entity @returns {Stack[]} */
export const bagOf = (entity) => entity.state.inventories?.bag ?? [];

/** What is worn in a slot, then the tools that take none. @param {Entity} entity @returns {Stack[]} */
export function equippedOf({ state: { inventories } }) {
  /** @type {Stack[]} */
  const worn = Object.values(inventories?.worn ?? {});
  /** @type {string[]} */
  const names = inventories?.equipped ?? [];
  return [
    ...worn,
    ...names.filter((name) => !worn.some(({ item }) => item === name)).map((item) => ({ item, count: 1 })),
  ];
}

/** What a request names it by. @param {Stack} stack */
export const keyOf = ({ id, item }) => id ?? item;

/** Counts by item, over all stacks. @param {Stack[]} stacks */
export function totals(stacks) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { item, count } of stacks) counts.set(item, (counts.get(item) ?? 0) + count);
  return counts;
}

/** One stack for each `keyOf`. @param {Stack[]} stacks */
export function merged(stacks) {
  /** @type {Map<string, Stack>} */
  const all = new Map();
  for (const stack of stacks)
    all.set(keyOf(stack), { ...stack, count: stack.count + (all.get(keyOf(stack))?.count ?? 0) });
  return all;
}

/** What the player may hand on. @param {Table} table */
export const tradable = ({ game }) => merged(bagOf(game.me).filter(({ item }) => !game.content.items[item]?.bound));

/** A dict of goods as stacks. @param {Record<string, number>} goods @param {Record<string, Stack>} [unique] By id.
 * @returns {Stack[]} */
export const stacksOf = (goods, unique = {}) =>
  Object.entries(goods).map(([key, count]) =>
    Object.hasOwn(unique, key) ? { ...unique[key], count } : { item: key, count },
  );

/** Such as "2 Log and 1 Sword". @param {Stack[]} stacks */
export const listed = (stacks) =>
  new Intl.ListFormat("en-GB").format(stacks.map(({ item, count }) => `${count} ${title(item)}`));

const compact = new Intl.NumberFormat("en", { notation: "compact" });

/** One item to click. @param {Table} table @param {Stack} stack @param {(stack: Stack, slot: HTMLElement) => unknown} choose */
export function slot(table, stack, choose) {
  const { sprites } = table;
  const { item, count } = stack;
  const element = el(
    "button",
    { type: "button", className: "slot", ariaLabel: count > 1 ? `${title(item)} × ${count}` : title(item) },
    spriteIcon(sprites.ofItem(item)),
    el("small", sprites.hasItem(item) ? "pictured" : "", title(item)),
    count > 1 && el("b", {}, count < 10_000 ? String(count) : compact.format(count)),
  );
  element.onclick = () => choose(stack, element);
  return table.tooltip.attach(element, element.ariaLabel ?? "", describeItem(table.game.content, stack));
}

/**
 * A grid of items to click.
 * @param {Table} table @param {string} heading @param {Stack[]} stacks
 * @param {(stack: Stack, slot: HTMLElement) => unknown} choose
 * @param {number} [size] Filled up to this with empty slots.
 */
export function slots(table, heading, stacks, choose, size = 0) {
  const filled = stacks.map((stack) => slot(table, stack, choose));
  const empty = Array.from({ length: Math.max(size, 1) - stacks.length }, () => el("div", "slot"));
  const grid = el("div", { className: "slots", role: "group", ariaLabel: heading }, ...filled, ...empty);
  return el("div", "stack", el("h3", {}, heading), grid);
}

/** An item named in a line of text. A unique one shows its own numbers, since they tell it from the next.
 * @param {Table} table @param {Omit<Stack, "count">} stack @param {number | string} [count] */
export function chip(table, stack, count = "") {
  const lines = describeItem(table.game.content, stack);
  const own = stack.data && lines.length > 0 && el("small", "dim", lines.join(" · "));
  const name = el("span", {}, `${count} ${title(stack.item)}`.trim(), own);
  const element = el("span", "chip", spriteIcon(table.sprites.ofItem(stack.item)), name);
  if (own || lines.length === 0) return element;
  return table.tooltip.attach(Object.assign(element, { tabIndex: 0 }), title(stack.item), lines);
}

/** One side of a trade, to read. @param {Table} table @param {string} heading @param {Stack[]} stacks */
export function goodsCard(table, heading, stacks) {
  const chips = stacks.map((stack) => chip(table, stack, stack.count));
  return el("div", "card row wrap", el("h3", {}, heading), ...(chips.length ? chips : ["Nothing"]));
}
