// The history of items, move by move. Each name in it leads on to the next hand.
import { itemIcon } from "../panels/holdings.js";
import { el } from "../widgets.js";
import { link, moment, pagedTable } from "./table.js";

/** @import { Move } from "../shapes.js" */
/** @import { World } from "../world.js" */
/** @typedef {Move & {names: Record<string, string>}} Row */

const PAGE_SIZE = 50;

/** @param {Record<string, string>} filters @param {string} text */
export const follow = (filters, text) => link({ page: "economy", ...filters }, text);

/** @param {"from" | "to"} side @param {string} nobody */
const hand = (side, nobody) => (/** @type {Row} */ row) => {
  const id = row[side];
  if (id === null) return el("span", `chip ${side === "from" ? "good" : "bad"}`, nobody);
  return Object.assign(follow({ owner: id, item: row.item }, row.names[id] ?? id), { title: id });
};

/** @param {World} world @param {() => Record<string, string>} filters @param {(recording: boolean) => void} [told] */
export function movesTable(world, filters, told) {
  /** @type {Record<string, (row: Row) => Node | string>} */
  const columns = {
    When: ({ at }) => moment(at),
    Item: ({ item, id }) => el("span", "item", itemIcon(world, item), follow({ item }, item), id && follow({ id }, id)),
    Count: ({ count }) => count.toLocaleString("en"),
    From: hand("from", "made"),
    To: hand("to", "destroyed"),
    Cause: ({ cause, item }) => el("code", {}, follow({ cause, item }, cause)),
  };
  return pagedTable({ label: "Moves", columns, none: "No move matches." }, async (cursor) => {
    /** @type {{entries: Move[], next: string | null, recording: boolean}} */
    const { entries, next, recording } = await world.api.query("/admin/history", {
      ...filters(),
      limit: PAGE_SIZE,
      cursor,
    });
    told?.(recording);
    const names = await world.api.names(entries.flatMap(({ from, to }) => [from ?? [], to ?? []].flat()));
    return { rows: entries.map((entry) => ({ ...entry, names })), next };
  });
}
