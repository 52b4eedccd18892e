import { el } from "./dom.js";
import { GoodsPicker } from "./goods.js";
import { tradable } from "./items.js";
import { describeItem } from "./stats.js";
import { title } from "./words.js";

/** @import { Table } from "./play.js" */
/**
 * A panel's `input` or `choice`.
 * @typedef {object} FieldSpec
 * @property {string} [input]
 * @property {string} [choice]
 * @property {string} [type]
 * @property {string} [label]
 * @property {any} [value]
 * @property {number} [min]
 * @property {number} [max]
 * @property {any[]} [options]
 * @property {boolean} [optional] Left empty, it is not sent.
 */
/**
 * What the player has entered, which outlasts each drawing of it.
 * @typedef {object} Field
 * @property {string} name
 * @property {() => HTMLElement} render
 * @property {() => unknown} read
 * @property {() => boolean} check Whether it can be sent. If not, it shows why.
 */

/** @param {Table} table @param {FieldSpec} spec @returns {Field} */
export function makeField(table, spec) {
  const name = spec.input ?? spec.choice ?? "";
  const label = spec.label ?? title(name);
  if (spec.type === "items") {
    const picker = new GoodsPicker(table, { heading: label, verb: "send", choices: () => tradable(table) });
    return { name, render: () => picker.render(), read: () => picker.goods, check: () => true };
  }
  const control = spec.options || spec.type === "item" ? select(table, spec) : input(spec);
  const { element, update, read } = control;
  element.ariaLabel = label || title(name);
  function render() {
    update?.();
    const kind = spec.type === "int" || spec.type === "float" ? "number" : spec.type === "bool" ? "flag" : "";
    return el("label", `field ${kind}`, label && el("span", "dim", label), element);
  }
  return { name, render, read, check: () => element.reportValidity() };
}

/** @typedef {{element: HTMLInputElement | HTMLSelectElement, read: () => unknown, update?: () => void}} Control */

/** @param {FieldSpec} spec @returns {Control} */
function input({ type = "str", value, min, max, optional }) {
  if (type === "bool") {
    const element = el("input", { type: "checkbox", checked: Boolean(value), indeterminate: Boolean(optional) });
    return { element, read: () => (element.indeterminate ? undefined : element.checked) };
  }
  const element = el("input", { value: String(value ?? ""), autocomplete: "off" });
  if (type === "str") {
    Object.assign(element, min && { minLength: min, required: !optional }, max && { maxLength: max });
    return { element, read: () => (optional && !element.value ? undefined : element.value) };
  }
  const bounds = { min: min ?? Number.MIN_SAFE_INTEGER, max: max ?? Number.MAX_SAFE_INTEGER };
  Object.assign(element, { type: "number", step: type === "int" ? "1" : "any", required: !optional, ...bounds });
  return { element, read: () => (element.value ? element.valueAsNumber : undefined) };
}

/** One of the options, or of the items in the bag. @param {Table} table @param {FieldSpec} spec @returns {Control} */
function select(table, { options, value, optional }) {
  const element = el("select", { required: !optional });
  /** @type {[value: unknown, label: string][]} */
  let entries = [];
  let chosen = value ?? options?.[0];
  element.onchange = () => (chosen = entries[element.selectedIndex - 1]?.[0]);
  function update() {
    entries =
      options?.map((option) => [option, String(option)]) ??
      [...tradable(table)].map(([key, stack]) => {
        const detail = stack.id ? describeItem(table.game.content, stack).join(", ") : `you have ${stack.count}`;
        return [key, title(stack.item) + (detail && ` (${detail})`)];
      });
    // With the chosen item gone from the bag, nothing is chosen: the next must not be sold in its place.
    const blank = el("option", { value: "", hidden: !optional }, "Choose…");
    element.replaceChildren(blank, ...entries.map(([, label], at) => el("option", { value: String(at) }, label)));
    element.selectedIndex = entries.findIndex(([one]) => one === chosen) + 1;
  }
  return { element, update, read: () => entries[element.selectedIndex - 1]?.[0] };
}
