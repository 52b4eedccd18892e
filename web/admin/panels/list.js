import { messageOf } from "../api.js";
import { coalesced } from "../timing.js";
import { arrowKeys, el, fill, iconButton, nameOf, portrait, setOptions, setText } from "../widgets.js";

/** @import { Desk } from "../desk.js" */
/** @import { Listed, Page } from "../shapes.js" */

const PAGE_SIZE = 50;
const REST_MS = 200;
/** A search reads every entity, so in a larger world it is only repeated after an edit. */
const MOST_SEARCHED_UNASKED = 10_000;

/** The world's entities, a page at a time. */
export class EntityList {
  search = el("input", { type: "search", ariaLabel: "Search entities", placeholder: "Id, name or state" });
  #desk;
  #zone = el("select", { ariaLabel: "In zone" });
  #template = el("select", { ariaLabel: "Of template" });
  #rows = arrowKeys(el("div", { className: "scroll entities", role: "group", ariaLabel: "Entities found" }));
  #range = el("output", { ariaLabel: "Range" });
  #back = iconButton("back", "Previous page", () => this.#cursors.length && this.#turn(this.#cursors.slice(0, -1)));
  #forward = iconButton("forward", "Next page", () => this.#next && this.#turn([...this.#cursors, this.#next]));
  /** @type {string[]} Of each page after the first, up to this one. */
  #cursors = [];
  /** @type {string | null} */
  #next = null;

  /** @param {Desk} desk */
  constructor(desk) {
    const { world, selection, history } = (this.#desk = desk);
    const filters = el("div", "filters", this.search, this.#zone, this.#template);
    this.element = el("div", "panel", filters, this.#rows, el("div", "pager", this.#range, this.#back, this.#forward));
    this.refresh = coalesced(() => this.element.hidden || this.#read(), REST_MS);
    filters.oninput = () => this.#turn([]);
    history.on("change", this.refresh);
    selection.on("change", () => this.#markSelected());
    world.on("definitions", () => this.#offerFilters());
    world.on("zones", () => this.#offerFilters());
    world.on("poll", (sample) => {
      if (sample && (!this.search.value || sample.totals.entities <= MOST_SEARCHED_UNASKED)) this.refresh();
    });
    this.#offerFilters();
  }

  #offerFilters() {
    const { zones, definitions } = this.#desk.world;
    setOptions(this.#zone, [["", "All zones"], ...zones.map(({ name }) => [name])]);
    setOptions(this.#template, [["", "All templates"], ...Object.keys(definitions.templates).map((name) => [name])]);
  }

  /** @param {string[]} cursors */
  #turn(cursors) {
    this.#cursors = cursors;
    this.#next = null;
    this.#rows.scrollTop = 0;
    this.refresh();
  }

  async #read() {
    const cursors = this.#cursors;
    const filters = { search: this.search.value.trim(), zone: this.#zone.value, template: this.#template.value };
    try {
      const page = await this.#desk.world.api.list({ ...filters, limit: PAGE_SIZE, cursor: cursors.at(-1) ?? null });
      if (cursors !== this.#cursors) return;
      if (cursors.length && !page.entities.length) this.#turn(cursors.slice(0, -1));
      else this.#show(page);
    } catch (error) {
      setText(this.#range, messageOf(error));
    }
  }

  /** @param {Page} page */
  #show({ entities, total, next }) {
    const first = this.#cursors.length * PAGE_SIZE;
    const [from, to, all] = [first + 1, first + entities.length, total].map((count) => count.toLocaleString("en"));
    setText(this.#range, entities.length ? `${from}–${to} of ${all}` : "Nothing matches.");
    this.#next = next;
    this.#back.ariaDisabled = String(!first);
    this.#forward.ariaDisabled = String(!next);
    // Rows that stay are left in place, or a refresh would take the focus from them.
    const old = new Map([...this.#rows.querySelectorAll("button")].map((row) => [row.value, row]));
    for (const [id, row] of old) if (!entities.some((entity) => entity.id === id)) row.remove();
    entities.forEach((entity, at) => {
      const row = this.#fillRow(old.get(entity.id) ?? el("button", { type: "button", value: entity.id }), entity);
      if (this.#rows.children[at] !== row) this.#rows.insertBefore(row, this.#rows.children[at] ?? null);
    });
    this.#markSelected();
  }

  /** @param {HTMLButtonElement} row @param {Listed} entity */
  #fillRow(row, entity) {
    const desk = this.#desk;
    if (!row.hasChildNodes()) {
      const words = el("span", "words", el("span", "name"), el("small"));
      fill(row, portrait(desk.world, entity), words, el("code", {}, entity.id)).onclick = () => desk.visit(entity.id);
    }
    const [name, place] = row.children[1].children;
    setText(name, nameOf(entity));
    setText(
      place,
      desk.world.template(entity.template).service ? "service" : `${entity.zone} · ${entity.x}, ${entity.y}`,
    );
    return row;
  }

  #markSelected() {
    const { id } = this.#desk.selection;
    for (const row of this.#rows.querySelectorAll("button")) row.ariaCurrent = String(row.value === id);
  }
}
