import { el, fill } from "./dom.js";
import { describeModifiers } from "./stats.js";
import { duration, title } from "./words.js";

/** @import { Table } from "./play.js" */

/** The effects on the player, each with its time left. @param {Table} table */
export function statusEffects({ game, tooltip, signal }) {
  const element = el("div", { className: "status row wrap", role: "list", ariaLabel: "Effects" });
  /** @type {{until: number | null, clock: HTMLElement}[]} */
  let clocks = [];
  /** @type {ReturnType<typeof setInterval> | undefined} */
  let ticking;
  const tick = () =>
    clocks.forEach(({ until, clock }) => (clock.textContent = until ? duration(until - game.now()) : ""));

  function render() {
    /** @type {[string, {until: number | null, stacks: number}][]} */
    const effects = Object.entries(game.me.state.effects ?? {});
    clocks = effects.map(([, { until }]) => ({ until, clock: el("span", "dim") }));
    const badges = effects.map(([name, { stacks }], at) => {
      const label = title(name) + (stacks > 1 ? ` × ${stacks}` : "");
      const badge = el("span", { className: "panel", role: "listitem", tabIndex: 0 }, `${label} `, clocks[at].clock);
      return tooltip.attach(badge, label, describeModifiers(game.content.effects?.[name]?.modifiers));
    });
    fill(element, ...badges);
    tick();
    clearInterval(ticking);
    if (effects.length) ticking = setInterval(tick, 250);
  }

  game.on("update", (entity, changed) => entity === game.me && "effects" in changed && render());
  game.on("appear", (entity) => entity === game.me && render());
  signal.addEventListener("abort", () => clearInterval(ticking));
  render();
  return element;
}
