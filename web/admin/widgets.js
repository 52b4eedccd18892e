import { button, el, fill } from "../game/dom.js";
import { spriteIcon } from "../render/index.js";
import { icon } from "./icons.js";

export { button, el, fill };

/** @import { Child } from "../game/dom.js" */
/** @import { Subject } from "../render/sprites.js" */
/** @import { IconName } from "./icons.js" */
/** @import { World } from "./world.js" */

let lastId = 0;
export const uniqueId = () => `console-${++lastId}`;

export const logo = () => el("img", { className: "logo", src: "/web/game/icon.svg", alt: "" });

/** @param {IconName} name @param {string} label @param {(event: MouseEvent) => unknown} onclick */
export const iconButton = (name, label, onclick) =>
  el("button", { type: "button", className: "tool", title: label, ariaLabel: label, onclick }, icon(name));

/** @param {IconName} name @param {string} label @param {() => unknown} onclick */
export const labelledButton = (name, label, onclick, className = "") =>
  el("button", { type: "button", className, onclick }, icon(name), label);

/** A sentence from the server, with what it puts in backticks set as code. @param {string} text */
export const prose = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? el("code", {}, part) : part));

/** @param {Subject} entity @returns {string} */
export const nameOf = ({ template, state }) => state.player?.name || template;

/** @param {number} count @param {string} one */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** Such as "30 coin and 2 log". @param {{item: string, count: number}[]} holdings */
export function goodsText(holdings) {
  const totals = [...Map.groupBy(holdings, ({ item }) => item)].map(
    ([item, held]) => `${held.reduce((sum, { count }) => sum + count, 0).toLocaleString("en")} ${item}`,
  );
  return new Intl.ListFormat("en").format(totals);
}

/** @param {World} world @param {Subject} entity */
export const portrait = (world, entity) =>
  el("span", { className: "portrait", ariaHidden: "true" }, spriteIcon(world.sprites.of(entity)));

/** A template as its instances will look. @param {World} world @param {string} template @returns {Subject} */
export function specimen(world, template) {
  const { behaviors, properties } = world.template(template);
  const values = Object.entries(properties).map(([name, property]) => [name, property.default]);
  const grown = behaviors.plant && { plant: { state: behaviors.plant.stages.at(-1) } };
  return { template, state: { ...behaviors, ...grown, ...Object.fromEntries(values) } };
}

/** Keeps the choice, and an open list, when it can. @param {HTMLSelectElement} select @param {string[][]} options `[value, text?]` */
export function setOptions(select, options) {
  const { value, dataset } = select;
  if (dataset.options === JSON.stringify(options)) return select;
  dataset.options = JSON.stringify(options);
  fill(select, ...options.map(([own, text = own]) => el("option", { value: own, selected: own === value }, text)));
  return select;
}

/** Leaves text that is already right alone, so that it can be selected. @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Hidden if it is empty. @param {string} title @param {Node[]} children */
export const section = (title, ...children) =>
  el("section", { ariaLabel: title, hidden: !children.length }, el("h3", {}, title), ...children);

/** @param {string} title @param {string} className @param {Child[]} children */
export function showDialog(title, className, ...children) {
  const dialog = el("dialog", { className, ariaLabel: title }, el("h2", {}, title), ...children);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** @param {string} title @param {string} text @param {string} verb @returns {Promise<boolean>} */
export function confirm(title, text, verb) {
  const cancel = button("Cancel", () => dialog.close());
  const agree = button(verb, () => dialog.close("yes"), { className: "danger" });
  const dialog = showDialog(title, "", el("p", {}, ...prose(text)), el("footer", {}, cancel, agree));
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes")));
}

/** Arrow keys move among the buttons in `group`, which is one stop for Tab. @param {HTMLElement} group */
export function arrowKeys(group, columns = 1) {
  const members = () => [...group.querySelectorAll("button")];
  const settle = (/** @type {unknown} */ wanted) => {
    const all = members();
    const stop = all.find((one) => one === wanted) ?? all[0];
    for (const one of all) one.tabIndex = one === stop ? 0 : -1;
  };
  new MutationObserver(() => settle(document.activeElement)).observe(group, { childList: true });
  settle(null);
  group.addEventListener("focusin", ({ target }) => settle(target));
  group.addEventListener("keydown", (event) => {
    const all = members();
    const at = all.findIndex((one) => one === event.target);
    /** @type {Record<string, number>} */
    const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, Home: -at, End: all.length };
    if (!(event.key in moves)) return;
    event.preventDefault();
    all[Math.max(0, Math.min(all.length - 1, at + moves[event.key]))]?.focus();
  });
  return group;
}
