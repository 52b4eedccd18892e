import { messageOf } from "../api.js";
import { button, el, fill, prose } from "../widgets.js";

/** @import { Child } from "../../game/dom.js" */
/**
 * @template Row
 * @typedef {object} TableOptions
 * @property {string} label
 * @property {Record<string, (row: Row) => Child>} columns By heading.
 * @property {string} none What it says when it is empty.
 */

/** @template Row @param {TableOptions<Row>} options @param {Row[]} rows */
const rowsOf = ({ columns }, rows) =>
  rows.map((row) => el("tr", {}, ...Object.values(columns).map((cell) => el("td", {}, cell(row)))));

/** @template Row @param {TableOptions<Row>} options @param {Row[]} rows */
export function table(options, rows) {
  if (!rows.length) return el("p", "quiet", options.none);
  const headings = el("tr", {}, ...Object.keys(options.columns).map((name) => el("th", { scope: "col" }, name)));
  const parts = [el("thead", {}, headings), el("tbody", {}, ...rowsOf(options, rows))];
  return el("div", "table", el("table", { ariaLabel: options.label }, ...parts));
}

/**
 * A table that the server gives a page at a time.
 * @template Row
 * @param {TableOptions<Row>} options
 * @param {(cursor: string | null) => Promise<{rows: Row[], next: string | null}>} read
 */
export function pagedTable(options, read) {
  const element = el("div", "paged");
  let latest = 0;

  /** @param {string | null} cursor */
  async function load(cursor) {
    const asked = ++latest;
    try {
      const { rows, next } = await read(cursor);
      if (asked !== latest) return;
      const body = cursor ? element.querySelector("tbody") : null;
      if (body) body.append(...rowsOf(options, rows));
      const shown = body ? /** @type {Node} */ (element.firstChild) : table(options, rows);
      fill(element, shown, next !== null && button("Show more", () => load(next)));
    } catch (error) {
      if (asked === latest) fill(element, el("p", { className: "refusal", role: "alert" }, ...prose(messageOf(error))));
    }
  }
  return { element, refresh: () => load(null) };
}

const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {number} at */
export const moment = (at) => el("time", { dateTime: new Date(at).toISOString() }, moments.format(at));

/** A link to another page of the console. @param {Record<string, string>} address @param {Child[]} children */
export const link = (address, ...children) =>
  el("a", { href: `#${String(new URLSearchParams(address)).replaceAll("+", "%20")}` }, ...children);
