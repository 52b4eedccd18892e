// Undoing an exploit: a cause and a span of time, the plan, and then exactly that plan.
import { Failure, messageOf } from "../api.js";
import { button, el, fill, goodsText, prose, showDialog } from "../widgets.js";
import { inputField } from "./ask.js";
import { table } from "./table.js";

/** @import { World } from "../world.js" */
/** @typedef {{owner: string, item: string, count: number, id?: string | null}} Line */
/** @typedef {{take: Line[], spent: Line[], fingerprint: string}} Plan */

/** The most owners that can be named at once. A longer plan shows its totals and its largest lines. */
const MOST_LINES = 200;

/** As a `datetime-local` input holds it. @param {number} at */
const localText = (at) => new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 19);

/** @param {World} world @param {string} label @param {Line[]} lines */
async function linesTable({ api }, label, lines) {
  if (!lines.length) return [];
  const shown = lines.toSorted((a, b) => b.count - a.count).slice(0, MOST_LINES);
  const names = await api.names(shown.map(({ owner }) => owner));
  /** @type {Record<string, (line: Line) => string>} */
  const columns = {
    Who: ({ owner }) => names[owner] ?? owner,
    Item: ({ item, id }) => (id ? `${item} ${id}` : item),
    Count: ({ count }) => count.toLocaleString("en"),
  };
  const rest = lines.length > MOST_LINES && el("p", "quiet", `And ${lines.length - MOST_LINES} smaller lines.`);
  return [el("h3", {}, `${label}: ${goodsText(lines)}`), table({ label, columns, none: "" }, shown), rest];
}

/** @param {World} world @param {{cause: string, item: string, since: number}} chosen @param {() => unknown} changed */
export function showTakeBack(world, { cause, item, since }, changed) {
  const time = (/** @type {string} */ label, /** @type {string} */ name, /** @type {number} */ at) =>
    inputField(label, { name, type: "datetime-local", step: "1", value: localText(at) });
  const form = el("form", "span", time("From", "since", since), time("Until", "until", Date.now() + 1000));
  const report = el("div", { className: "report", role: "status" });
  const again = button("Plan again", () => run(plan));
  const apply = button("Take it back", () => run(takeBack), { className: "danger" });
  const close = button("Close", () => dialog.close(), { autofocus: true });
  const about = `Takes the ${item} that this cause gave from those it gave it to. Nobody else loses anything.`;
  const footer = el("footer", {}, again, el("span", "spring"), close, apply);
  const dialog = showDialog(`Undo ${cause}`, "wide", el("p", "quiet", about), form, report, footer);
  let fingerprint = "";
  let planned = {};

  /** @param {string} verdict @param {string} taking @param {Plan} plan */
  async function show(verdict, taking, { take, spent }) {
    const tables = [
      await linesTable(world, taking, take),
      await linesTable(world, "Already spent or handed on", spent),
    ];
    fill(report, el("p", "verdict good", verdict), ...tables.flat());
  }

  async function plan() {
    const [since, until] = [...new FormData(form).values()].map((text) => new Date(String(text)).getTime());
    if (!(since < until)) throw new Error("Give two times, the earlier one first.");
    planned = { cause, item, since, until };
    /** @type {Plan} */
    const plan = await world.api.send("POST", "/admin/history/undo", { ...planned, dry_run: true });
    ({ fingerprint } = plan);
    await show(plan.take.length ? "This is the plan:" : "There is nothing to take back.", "To take back", plan);
    apply.disabled = !plan.take.length;
  }

  async function takeBack() {
    try {
      const body = { ...planned, dry_run: false, expect: fingerprint };
      await show("Done.", "Taken back", await world.api.send("POST", "/admin/history/undo", body));
      changed();
    } catch (error) {
      if (!(error instanceof Failure && error.reason === "changed")) throw error;
      await plan();
      report.prepend(el("p", "verdict bad", "Nothing was taken: the goods have moved since that plan."));
    }
  }

  /** @param {() => Promise<unknown>} work */
  async function run(work) {
    close.focus();
    form.inert = again.disabled = apply.disabled = true;
    fill(report, el("p", "verdict", "Reading the history…"));
    await work().catch((error) => fill(report, el("p", "verdict bad", ...prose(messageOf(error)))));
    form.inert = again.disabled = false;
  }
  form.oninput = () => {
    apply.disabled = true;
    fill(report, el("p", "verdict", "Plan again for these times."));
  };
  run(plan);
}
