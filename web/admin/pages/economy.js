// Follow the gold: each item's sources and sinks, and its moves from hand to hand.
import { readAddress, writeAddress } from "../address.js";
import { messageOf } from "../api.js";
import { itemIcon } from "../panels/holdings.js";
import { button, el, fill, iconButton, prose, setOptions } from "../widgets.js";
import { COLOURS, flowChart, totals } from "./flows.js";
import { follow, movesTable } from "./moves.js";
import { table } from "./table.js";
import { showTakeBack } from "./takeback.js";

/** @import { Flow } from "../shapes.js" */
/** @import { World } from "../world.js" */
/** @import { Span, Total } from "./flows.js" */
/** @import { Page } from "./pages.js" */

const MINUTE_MS = 60_000;
const STEPS = 60;
/** Each with the minutes in one step. The server sums old flows by whole hours. */
const SPANS = { "Last hour": 1, "Last 6 hours": 6, "Last day": 24, "Last week": 180, "Last 30 days": 720 };
/** The rest are chosen by name. */
const MOST_PLOTS = 24;

const FILTERS = { owner: "Holder", id: "Unique item", cause: "Cause" };

/** @returns {Record<string, string>} */
function chosen() {
  const given = ["item", ...Object.keys(FILTERS)].map((key) => [key, readAddress(key)]);
  return Object.fromEntries(given.filter(([, value]) => value));
}

/** @param {World} world @param {Flow[]} flows @param {Span} span */
function everyItem(world, flows, span) {
  const byItem = Map.groupBy(flows, ({ item }) => item);
  const items = [...new Set(totals(flows).map(({ item }) => item))];
  const figures = items.slice(0, MOST_PLOTS).map((item) => {
    const own = byItem.get(item) ?? [];
    const net = own.reduce((sum, { made, destroyed }) => sum + made - destroyed, 0);
    const change = el("b", {}, net.toLocaleString("en", { signDisplay: "exceptZero" }));
    const caption = el("figcaption", "item", itemIcon(world, item), follow({ item }, item), change);
    return el("figure", { ariaLabel: item }, caption, flowChart(own, span));
  });
  const rest =
    items.length > MOST_PLOTS && el("p", "quiet", `And ${items.length - MOST_PLOTS} more, in the list above.`);
  return [el("div", "columns", ...figures), rest];
}

/** @param {World} world @param {Flow[]} flows @param {Span} span @param {() => unknown} changed */
function oneItem(world, flows, span, changed) {
  const causes = totals(flows);
  const swatch = (/** @type {Total} */ total) => el("i", `swatch cause-${Math.min(causes.indexOf(total), COLOURS)}`);
  const undo = (/** @type {Total} */ { cause, item }) =>
    button("Undo…", () => showTakeBack(world, { cause, item, since: span.since }, changed), {
      ariaLabel: `Undo ${cause}`,
    });
  /** @type {Record<string, (total: Total) => Node | string | false>} */
  const columns = {
    Cause: (total) => el("code", {}, swatch(total), follow({ item: total.item, cause: total.cause }, total.cause)),
    Made: ({ made }) => made.toLocaleString("en"),
    Destroyed: ({ destroyed }) => destroyed.toLocaleString("en"),
    "": (total) => world.may("own") && total.made > 0 && undo(total),
  };
  const plot = el("figure", { className: "large", ariaLabel: flows[0].item }, flowChart(flows, span));
  return [plot, table({ label: "Causes", columns, none: "" }, causes)];
}

/** @param {World} world @returns {Page} */
export function economyPage(world) {
  const item = el("select", { ariaLabel: "Item" });
  const minutes = setOptions(
    el("select", { ariaLabel: "Span" }),
    Object.entries(SPANS).map(([text, minutes]) => [String(minutes), text]),
  );
  const inputs = Object.entries(FILTERS).map(([name, label]) =>
    el("input", { type: "search", name, ariaLabel: label, placeholder: label }),
  );
  const notice = el(
    "p",
    { className: "refusal", hidden: true },
    "History is switched off, so no new move is recorded.",
  );
  const [plots, whose] = [el("div"), el("span", "quiet")];
  const moves = movesTable(world, chosen, (recording) => (notice.hidden = recording));
  let latest = 0;

  async function plot() {
    const [asked, step, { item = null }] = [++latest, Number(minutes.value) * MINUTE_MS, chosen()];
    const until = (Math.floor(Date.now() / step) + 1) * step;
    const span = { since: until - STEPS * step, until, step };
    try {
      /** @type {{flows: Flow[]}} */
      const { flows } = await world.api.query("/admin/history/flows", { item, ...span });
      if (asked !== latest) return;
      if (!flows.length) fill(plots, el("p", "quiet", "Nothing was made or destroyed in this time."));
      else fill(plots, ...(item ? oneItem(world, flows, span, open) : everyItem(world, flows, span)));
    } catch (error) {
      if (asked === latest) fill(plots, el("p", { className: "refusal", role: "alert" }, ...prose(messageOf(error))));
    }
  }

  async function open() {
    const filters = chosen();
    const items = new Set([...Object.keys(world.definitions.client.items), filters.item ?? []].flat());
    setOptions(item, [["", "All items"], ...[...items].map((name) => [name])]).value = filters.item ?? "";
    for (const input of inputs) input.value = filters[input.name] ?? "";
    plot();
    moves.refresh();
    const name = (await world.api.names(/^\d+-\d+$/.test(filters.owner) ? [filters.owner] : []))[filters.owner];
    whose.textContent = name ? `of ${name}` : "";
  }

  const choose = (/** @type {string} */ key, /** @type {string} */ value) => {
    writeAddress(key, value.trim());
    open();
  };
  item.onchange = () => choose("item", item.value);
  minutes.onchange = plot;
  for (const input of inputs) input.onchange = () => choose(input.name, input.value);
  const controls = el("div", "tools", item, minutes, iconButton("reload", "Refresh", open));
  const element = el(
    "div",
    "sheet",
    el("section", {}, el("header", {}, el("h2", {}, "Sources and sinks"), controls), notice, plots),
    el("section", {}, el("header", {}, el("h2", {}, "Moves ", whose), el("div", "tools", ...inputs)), moves.element),
  );
  return { element, open };
}
