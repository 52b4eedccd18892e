// "Why is it doing that?": what an entity is in, what it waits for, and what last went wrong.
import { link } from "../pages/table.js";
import { el, fill, prose, setText } from "../widgets.js";

/** @import { Api } from "../api.js" */
/** @import { Selection } from "../selection.js" */
/** @import { Incident, Inspection } from "../shapes.js" */
/** @import { Section } from "./inspector.js" */

const TICK_MS = 100;

/** @param {number} ms */
function duration(ms, digits = 0) {
  const seconds = Math.max(0, ms) / 1000;
  const part = (/** @type {number} */ unit, most = Infinity) => Math.floor(seconds / unit) % most;
  if (seconds < 60) return `${seconds.toFixed(digits)} s`;
  if (seconds < 3600) return `${part(60)} min ${part(1, 60)} s`;
  return seconds < 86_400 ? `${part(3600)} h ${part(60, 60)} min` : `${part(86_400)} d ${part(3600, 24)} h`;
}

/** The server's list of waits, after the states that behaviors show but do not list there. @param {Inspection} entity */
function activities({ behaviors, state, waiting }) {
  const unlisted = behaviors
    .map((behavior) => ({ behavior, what: state[behavior]?.state, until: null }))
    .filter(({ behavior, what }) => what && !waiting.some((one) => one.behavior === behavior && one.what === what));
  return [...unlisted, ...waiting];
}

/** The script's line, and the player who was refused, where there are such. @param {Api} api @param {Incident} incident */
function origin(api, { file, line, message, player }) {
  const where = file && !message.includes(`${file}:${line}`) && el("code", {}, `${file}:${line}`);
  const who = player && link({ page: "accounts", account: player }, player);
  if (who) api.names([player]).then((names) => setText(who, names[player] ?? player));
  return el("span", "origin", where, who);
}

/** @param {Api} api @param {Selection} selection @returns {Section} */
export function whySection(api, selection) {
  const body = el("div", { className: "scroll", tabIndex: 0 });
  const title = "Why is it doing that?";
  const element = el("section", { className: "why", ariaLabel: title }, el("h3", {}, title), body);
  /** @type {(() => void)[]} */
  let clocks = [];
  let shown = "";

  /** @param {number} at On the server's clock. @param {(ahead: number) => string} describe */
  function clock(at, describe) {
    const time = el("time", { title: new Date(at).toLocaleString() });
    clocks.push(() => setText(time, describe(at - selection.now)));
    return time;
  }

  /** @param {number} ahead */
  function countdown(ahead) {
    if (ahead <= 0 && ahead > -2 * TICK_MS) selection.refresh();
    return ahead > 0 ? `in ${duration(ahead, 1)}` : "now";
  }

  const tick = () => clocks.forEach((update) => update());
  const timer = setInterval(() => (element.isConnected ? tick() : clearInterval(timer)), TICK_MS);

  return {
    element,
    show(entity) {
      const doing = activities(entity);
      if (shown === (shown = JSON.stringify([doing, entity.recent]))) return;
      clocks = [];
      const waits = doing.map(({ behavior, what, until }) => {
        const when = until === null ? el("span", "quiet", "no deadline") : clock(until, countdown);
        return el("li", {}, el("span", "chip", behavior), el("span", "what", ...prose(what)), when);
      });
      const incidents = entity.recent.toReversed().map((incident) => {
        const { at, kind, message } = incident;
        const when = clock(at, (ahead) => `${duration(-ahead)} ago`);
        const what = el("span", "what", ...prose(message));
        return el("li", {}, el("span", `chip ${kind}`, kind), origin(api, incident), when, what);
      });
      /** @param {string} ariaLabel @param {string} className @param {HTMLElement[]} items @param {string} none */
      const list = (ariaLabel, className, items, none) =>
        items.length ? el("ul", { ariaLabel, className }, ...items) : el("p", "quiet", none);
      fill(
        body,
        list("States and waits", "waits", waits, "Asleep, with no timer set. Only a message will wake it."),
        list("Refusals and faults", "incidents", incidents, "No refusals or faults."),
      );
      tick();
    },
  };
}
