import { button, el, fill } from "./dom.js";
import { chip, keyOf, slots } from "./items.js";
import { title } from "./words.js";

/** @import { Stack } from "../client/index.js" */
/** @import { Table } from "./play.js" */

/** More kinds of item than this get a search box, and only so many are drawn. */
const MOST_SHOWN = 20;
/** The largest count that the server takes. */
const MOST = 1e12;
/** Scrolling to a new line waits this long, or it would take the slot from under a run of taps. */
const SCROLL_AFTER_MS = 500;

/** Lets the player pick items and counts. What it shows is at all times what `goods` gives. */
export class GoodsPicker {
  /** @type {Map<string, number>} */
  #chosen = new Map();
  #search = "";
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #scrolling;
  #table;
  #options;

  /**
   * @param {Table} table
   * @param {{heading: string, verb: string, choices: () => Map<string, Stack>, changed?: () => void}} options
   *   Each of the `choices` has the most that can be picked, or `Infinity`.
   */
  constructor(table, options) {
    this.#table = table;
    this.#options = options;
  }

  /** @returns {Stack[]} */
  get stacks() {
    const choices = this.#options.choices();
    return [...this.#chosen].flatMap(([key, count]) => {
      const stack = choices.get(key);
      return stack && count > 0 ? [{ ...stack, count: Math.min(count, stack.count) }] : [];
    });
  }

  get goods() {
    return Object.fromEntries(this.stacks.map((stack) => [keyOf(stack), stack.count]));
  }

  /** @param {Stack} stack */
  remove(stack) {
    this.#chosen.delete(keyOf(stack));
  }

  render() {
    const { heading, verb } = this.#options;
    const choices = this.#options.choices();
    const [grid, lines] = [el("div"), el("div", "stack")];
    /** @param {Stack} stack @param {number} count */
    const set = (stack, count) => {
      const allowed = Math.min(count, MOST, choices.get(keyOf(stack))?.count ?? 0);
      this.#chosen.set(keyOf(stack), allowed);
      this.#options.changed?.();
      return allowed;
    };
    const line = (/** @type {Stack} */ stack) => {
      const name = title(stack.item);
      const input = el("input", { inputMode: "numeric", value: String(stack.count), ariaLabel: `${name} to ${verb}` });
      input.oninput = () => {
        const count = set(stack, Number(input.value.replace(/\D/g, "")));
        if (input.value) input.value = String(count);
      };
      const remove = button("×", () => change(stack, 0), { ariaLabel: `Remove ${name}` });
      return el("div", "card row", el("span", "grow", chip(this.#table, stack)), !stack.id && input, remove);
    };
    /** @param {Stack} stack @param {number} count */
    const change = (stack, count) => {
      set(stack, count);
      fill(lines, ...this.stacks.map(line));
      const changed = lines.children[this.stacks.findIndex((one) => keyOf(one) === keyOf(stack))];
      clearTimeout(this.#scrolling);
      this.#scrolling = setTimeout(() => changed?.scrollIntoView({ block: "nearest" }), SCROLL_AFTER_MS);
    };
    const drawGrid = () => {
      const found = [...choices.values()].filter(({ item }) => title(item).toLowerCase().includes(this.#search));
      const shown = found
        .slice(0, MOST_SHOWN)
        .map((stack) => (stack.count === Infinity ? { ...stack, count: 1 } : stack));
      const more = found.length > shown.length && el("p", "dim", `Search to find ${found.length - shown.length} more.`);
      fill(
        grid,
        slots(this.#table, heading, shown, (stack) => change(stack, (this.goods[keyOf(stack)] ?? 0) + 1)),
        more,
      );
    };
    const search = el("input", {
      type: "search",
      placeholder: "Search",
      ariaLabel: `Search: ${heading}`,
      value: this.#search,
    });
    search.oninput = () => {
      this.#search = search.value.toLowerCase();
      drawGrid();
    };
    drawGrid();
    fill(lines, ...this.stacks.map(line));
    return el("div", "stack named", grid, (choices.size > MOST_SHOWN || this.#search) && search, lines);
  }
}
