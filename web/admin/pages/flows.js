// Where items come from and where they end, as bars over time: sources above the line, and sinks below it.
import { svg } from "../icons.js";
import { el } from "../widgets.js";

/** @import { Flow } from "../shapes.js" */
/** @typedef {{since: number, until: number, step: number}} Span */
/** @typedef {{item: string, cause: string, made: number, destroyed: number}} Total */

/** The causes that get a colour of their own. The rest share one. */
export const COLOURS = 6;

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeStyle: "short" });

/** By item and cause, the largest first. @param {Flow[]} flows @returns {Total[]} */
export function totals(flows) {
  const groups = Map.groupBy(flows, ({ item, cause }) => JSON.stringify([item, cause])).values();
  const sums = [...groups].map((group) => ({
    ...{ item: group[0].item, cause: group[0].cause },
    made: group.reduce((sum, { made }) => sum + made, 0),
    destroyed: group.reduce((sum, { destroyed }) => sum + destroyed, 0),
  }));
  return sums.sort((a, b) => b.made + b.destroyed - a.made - a.destroyed);
}

/** One item's flows, each stacked on those of its step before it. @param {Flow[]} flows @param {string[]} causes In order. */
function stack(flows, causes) {
  const rank = new Map(causes.map((cause, at) => [cause, at]));
  /** @type {Map<number, {made: number, destroyed: number}>} */
  const heights = new Map();
  const ranked = flows.map((flow) => ({ flow, rank: rank.get(flow.cause) ?? COLOURS }));
  const bars = ranked
    .sort((a, b) => a.rank - b.rank)
    .map(({ flow, rank }) => {
      const below = heights.get(flow.at) ?? { made: 0, destroyed: 0 };
      heights.set(flow.at, { made: below.made + flow.made, destroyed: below.destroyed + flow.destroyed });
      return { flow, below, colour: Math.min(rank, COLOURS) };
    });
  const most = (/** @type {"made" | "destroyed"} */ way) =>
    Math.max(0, ...[...heights.values()].map((one) => one[way]));
  return { bars, top: most("made"), bottom: most("destroyed") };
}

/** @param {Flow[]} flows Of one item. @param {Span} span */
export function flowChart(flows, { since, until, step }) {
  const { bars, top, bottom } = stack(
    flows,
    totals(flows).map(({ cause }) => cause),
  );
  const [across, down] = [100 / (until - since), 100 / (top + bottom || 1)];
  const rectangles = bars.flatMap(({ flow, below, colour }) =>
    /** @type {const} */ (["made", "destroyed"])
      .filter((way) => flow[way])
      .map((way) => {
        const y = way === "made" ? top - below.made - flow.made : top + below.destroyed;
        const box = {
          x: (flow.at - since) * across,
          y: y * down,
          width: 0.85 * step * across,
          height: flow[way] * down,
        };
        const words = `${moments.format(flow.at)}: ${flow.cause} ${way} ${flow[way].toLocaleString("en")}`;
        return svg("rect", { ...box, class: `cause-${colour}` }, svg("title", {}, new Text(words)));
      }),
  );
  const line = svg("path", { class: "marker", d: `M0 ${top * down}H100` });
  const drawing = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, line);
  for (const rectangle of rectangles) drawing.append(rectangle);
  const scale = [top > 0 && `+${compact.format(top)}`, bottom > 0 && `−${compact.format(bottom)}`];
  return el(
    "div",
    "flows",
    el("div", "chart", drawing, ...scale.map((text, at) => text && el("small", at ? "low" : "", text))),
    el("p", {}, el("small", {}, moments.format(since)), el("small", {}, "now")),
  );
}
