import { spriteIcon } from "../render/index.js";
import { button, el, meter } from "./dom.js";
import { makeField } from "./fields.js";
import { chip } from "./items.js";

/** @import { Field } from "./fields.js" */
/** @import { Table } from "./play.js" */
/** @typedef {any} Part One of a panel's elements, as the server checked it. */
/** @typedef {{fields: Field[], buttons: HTMLButtonElement[], parent?: Scope}} Scope A row, a tab or the whole panel. */

const USUAL_PAGE = 8;
/** @type {Record<string, string>} */
const STYLES = { dim: "dim", good: "good", bad: "lacking" };

/** @param {Part} part @returns {Part[]} */
const within = (part) => [part, ...(part.row ?? part.column ?? []).flatMap(within)];

/** A row without a button, like a tab or the panel, shares its inputs with the buttons around it.
 * @param {Scope | undefined} scope @returns {Field[]} */
const fieldsOf = (scope) => (scope ? [...fieldsOf(scope.parent), ...scope.fields] : []);

/** Draws a panel's elements. The open tabs, the pages and what was typed carry over from one drawing to the next. */
export class Layout {
  /** By the place of each `tabs` and `list`. @type {Map<string, string | number>} */
  #turned = new Map();
  /** @type {Map<string, Field>} */
  #fields = new Map();
  /** Those of the drawing before. @type {Map<string, Field>} */
  #oldFields = new Map();
  #lastClick = "";
  #table;
  #owner;

  /**
   * @param {Table} table
   * @param {{redraw: () => void, send: (request: string, args: object) => Promise<boolean>}} owner
   */
  constructor(table, owner) {
    this.#table = table;
    this.#owner = owner;
  }

  /** @param {Part[]} body */
  render(body) {
    [this.#oldFields, this.#fields] = [this.#fields, new Map()];
    return this.#all(body, "", { fields: [], buttons: [] }, "");
  }

  /** @param {Part[]} parts @param {string} place @param {Scope} scope @param {string} purpose What its fields are for. */
  #all(parts, place, scope, purpose) {
    return parts.map((part, at) => this.#one(part, `${place}/${at}`, scope, purpose));
  }

  /** @param {Part} part @param {string} place @param {Scope} scope @param {string} purpose @returns {HTMLElement} */
  #one(part, place, scope, purpose) {
    const table = this.#table;
    if (typeof part === "string") return el("p", {}, part);
    if ("text" in part)
      return part.style === "heading" ? el("h3", {}, part.text) : el("p", STYLES[part.style], part.text);
    if ("item" in part) return chip(table, part, part.count);
    if ("bar" in part) return meter(part.bar, part.value, part.max, `${part.bar} ${part.value} / ${part.max}`);
    if ("picture" in part) return this.#picture(part);
    if ("button" in part) return this.#button(part, scope);
    if ("input" in part || "choice" in part) return this.#field(part, scope, purpose);
    if ("column" in part) return el("div", "column stack", ...this.#all(part.column, place, scope, purpose));
    if ("row" in part) return this.#row(part, place, scope, purpose);
    if ("list" in part) return this.#list(part, place, scope, purpose);
    return "tabs" in part ? this.#tabs(part, place, scope, purpose) : el("span");
  }

  /** @param {Part} part */
  #picture({ picture, label = "" }) {
    const path = picture.split("/").map(encodeURIComponent).join("/");
    if (picture.includes(".")) return el("img", { src: `/assets/art/${path}`, alt: label });
    const sprite = this.#table.sprites.of({ template: picture, state: {} });
    return el("div", { className: "portrait", role: "img", ariaLabel: label || picture }, spriteIcon(sprite));
  }

  /** @param {Part} part @param {string} place @param {Scope} scope @param {string} purpose */
  #row(part, place, scope, purpose) {
    const parts = within(part);
    const buttons = parts.filter((one) => one.button !== undefined).map(({ request, args }) => [request, args]);
    const isForm = buttons.length > 0 && parts.some((one) => (one.input ?? one.choice) !== undefined);
    const inner = isForm ? { fields: [], buttons: [] } : scope;
    return el("div", "row wrap", ...this.#all(part.row, place, inner, isForm ? JSON.stringify(buttons) : purpose));
  }

  /** @param {Part} part @param {string} place @param {Scope} scope @param {string} purpose */
  #list({ list, page: size = USUAL_PAGE }, place, scope, purpose) {
    const pages = Math.max(1, Math.ceil(list.length / size));
    const page = Math.min(Number(this.#turned.get(place) ?? 0), pages - 1);
    const entries = this.#all(list.slice(page * size, (page + 1) * size), `${place}:${page}`, scope, purpose);
    const turn = (/** @type {string} */ label, /** @type {number} */ to) =>
      button(label, () => this.#turn(place, to), { disabled: to < 0 || to >= pages });
    const pager =
      pages > 1 &&
      el(
        "div",
        "pager row",
        turn("Previous", page - 1),
        el("span", "grow dim", `${page + 1} / ${pages}`),
        turn("Next", page + 1),
      );
    const cards = entries.map((entry) => el("div", { className: "card", role: "listitem" }, entry));
    return el("div", "stack", el("div", { className: "stack", role: "list" }, ...cards), pager);
  }

  /** @param {Part} part @param {string} place @param {Scope} scope @param {string} purpose */
  #tabs({ tabs }, place, scope, purpose) {
    /** @type {string[]} */
    const labels = tabs.map((/** @type {Part} */ { tab }) => tab);
    // Not by `place`: a line of news above the tabs must not turn them back.
    const key = `tabs ${purpose} ${labels.length}`;
    const open = Number(this.#turned.get(key) ?? 0);
    const heads = labels.map((label, at) =>
      button(label, () => this.#turn(key, at), { role: "tab", className: "grow", ariaSelected: String(at === open) }),
    );
    const strip = el("div", { className: "row wrap", role: "tablist" }, ...heads);
    strip.onkeydown = (event) => {
      const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
      if (!step) return;
      event.stopPropagation();
      const next = heads.at((open + step) % heads.length);
      next?.focus();
      next?.click();
    };
    // Every tab is drawn, so that what was typed in one is still there on coming back.
    const bodies = labels.map((label, at) => {
      const inner = { fields: [], buttons: [], parent: scope };
      const parts = this.#all(tabs[at].body, `${key}/${at}`, inner, `${key}/${at}`);
      return el("div", { className: "stack", role: "tabpanel", ariaLabel: label, hidden: at !== open }, ...parts);
    });
    return el("div", "stack", strip, ...bodies);
  }

  /** @param {string} key @param {number} to */
  #turn(key, to) {
    this.#turned.set(key, to);
    this.#owner.redraw();
  }

  /** @param {Part} spec @param {Scope} scope @param {string} purpose */
  #field(spec, scope, purpose) {
    let key = purpose + JSON.stringify(spec);
    while (this.#fields.has(key)) key += "'";
    const field = this.#oldFields.get(key) ?? makeField(this.#table, spec);
    this.#fields.set(key, field);
    scope.fields.push(field);
    const element = field.render();
    element.onkeydown = ({ key, repeat, isComposing, target }) => {
      const submits =
        key === "Enter" && !repeat && !isComposing && element.matches("label") && target instanceof HTMLInputElement;
      // The button that follows it, which for a row or a form is its own.
      const follows = (/** @type {Node} */ one) =>
        element.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING;
      if (submits) (scope.buttons.find(follows) ?? scope.buttons[0])?.click();
    };
    return element;
  }

  /** @param {Part} part @param {Scope} scope */
  #button({ button: label, request, args, inputs, disabled = false, confirm, on_tile: prompt }, scope) {
    const send = async (/** @type {Field[]} */ fields) => {
      const entered = Object.fromEntries(fields.map((field) => [field.name, field.read()]));
      if (prompt !== undefined)
        return this.#table.aim.begin(prompt, (tile) => this.#owner.send(request, { ...args, ...entered, ...tile }));
      element.ariaBusy = "true";
      const done = await this.#owner.send(request, { ...args, ...entered });
      element.ariaBusy = null;
      if (!done || fields.length === 0) return;
      for (const [key, field] of this.#fields) if (fields.includes(field)) this.#fields.delete(key);
      this.#owner.redraw();
    };
    const click = (/** @type {MouseEvent} */ { detail }) => {
      // After the first click of a run, another row's button may have moved under the pointer.
      const what = JSON.stringify([request, args]);
      if (element.ariaBusy || (detail > 1 && what !== this.#lastClick)) return;
      this.#lastClick = what;
      const fields = fieldsOf(scope).filter(({ name }) => inputs?.includes(name) ?? true);
      if (!fields.every((field) => field.check())) return;
      if (!confirm) return void send(fields);
      const { left, bottom } = element.getBoundingClientRect();
      const choices = [
        { label: "Cancel", run() {} },
        { label, run: () => send(fields) },
      ];
      this.#table.popup.open({ clientX: left, clientY: bottom }, [{ heading: confirm, choices }]);
    };
    const element = button(label, click, { disabled });
    scope.buttons.push(element);
    return element;
  }
}
