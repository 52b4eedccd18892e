// What an entity has beyond its bag: its tables' rows, and the parcels that wait for it.
import { moment, pagedTable } from "../pages/table.js";
import { button, el, goodsText, section, showDialog } from "../widgets.js";

/** @import { Desk } from "../desk.js" */
/** @import { Inspection, Parcel, Values } from "../shapes.js" */
/** @import { World } from "../world.js" */
/** @import { Section } from "./inspector.js" */

const PARCELS_MS = 3000;

/** @param {World} world @param {string} id @param {(count: number) => void} [counted] */
export function parcelsTable({ api }, id, counted) {
  /** @type {Record<string, (parcel: Parcel & {sender: string}) => Node | string>} */
  const columns = {
    Posted: ({ at }) => moment(at),
    From: ({ sender }) => sender,
    Holds: ({ items, message }) => [goodsText(items), message && `on_${message}`].filter(Boolean).join(" · "),
  };
  return pagedTable({ label: "Waiting parcels", columns, none: "None." }, async () => {
    /** @type {{parcels: Parcel[]}} */
    const { parcels } = await api.query("/admin/parcels", { to: id });
    const names = await api.names(parcels.flatMap(({ from }) => from ?? []));
    counted?.(parcels.length);
    const sender = (/** @type {string | null} */ from) => (from ? (names[from] ?? from) : "the server");
    return { rows: parcels.map((parcel) => ({ ...parcel, sender: sender(parcel.from) })), next: null };
  });
}

/** Hidden while none waits. @param {Desk} desk @param {Inspection} entity @returns {Section} */
export function parcelsSection({ world }, { id }) {
  const parcels = parcelsTable(world, id, (count) => (element.hidden = !count));
  const element = Object.assign(section("Waiting parcels", parcels.element), { hidden: true });
  let readAt = -Infinity;
  return {
    element,
    show() {
      if (performance.now() - readAt < PARCELS_MS) return;
      readAt = performance.now();
      parcels.refresh();
    },
  };
}

/** @param {World} world @param {string} id @param {string} name */
function showRows({ api }, id, name) {
  /** @type {Record<string, (row: {key: string, row: Values}) => Node>} */
  const columns = {
    Key: ({ key }) => el("code", {}, key),
    Row: ({ row }) => {
      const fields = Object.entries(row).map(([field, value]) => `${field}: ${JSON.stringify(value)}`);
      return el("span", "detail", fields.join(", "));
    },
  };
  const key = el("input", { type: "search", ariaLabel: "From key", placeholder: "Keys that begin with" });
  const rows = pagedTable({ label: "Rows", columns, none: "No rows." }, (cursor) =>
    api.query(`/admin/entities/${id}/tables/${encodeURIComponent(name)}`, { prefix: key.value, cursor }),
  );
  key.oninput = rows.refresh;
  const close = button("Close", () => dialog.close());
  const dialog = showDialog(`The table ${name}`, "wide", key, rows.element, el("footer", {}, close));
  rows.refresh();
}

/** @param {Desk} desk @param {Inspection} entity @returns {Section} */
export function tablesSection({ world }, { id, template }) {
  const buttons = (world.template(template).tables ?? []).map((name) => button(name, () => showRows(world, id, name)));
  return { element: section("Tables", ...(buttons.length ? [el("div", "chips", ...buttons)] : [])), show() {} };
}
