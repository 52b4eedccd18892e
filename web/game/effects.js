import { stand } from "./labels.js";
import { isIgnored } from "./words.js";

/** @import { Entity, Game } from "../client/index.js" */
/** @import { Grid } from "../render/grid.js" */
/** @import { Labels } from "./labels.js" */
/** @import { Frame } from "./scene.js" */

const FLOAT_MS = 1100;
/** Texts that come together rise one after another. */
const FLOAT_GAP_MS = 330;
const MOST_FLOATING = 200;
const NUDGE_MS = 220;
const BUBBLE_MS = 3000;
const BUBBLE_MS_PER_LETTER = 45;

/** What shows for a moment: damage numbers, blows and speech. */
export class Effects {
  /** @type {{entity: Entity, text: string, colour: string, size: number, start: number}[]} */
  #floating = [];
  /** @type {WeakMap<Entity, {text: string, end: number}>} */
  #speech = new WeakMap();
  /** A lunge `at` a victim, or else a flinch. @type {WeakMap<Entity, {start: number, at?: Entity}>} */
  #nudges = new WeakMap();

  /** @param {Game} game */
  constructor(game) {
    game.on("damage", (entity, amount, by) => {
      // A resource's health is its yield, and the worker is told of that as items.
      if (entity.state.resource) return;
      const start = performance.now();
      this.float(entity, `−${amount}`, entity === game.me ? "#ff6a5a" : "#fff8e8", 19);
      this.#nudges.set(entity, { start });
      if (by && by !== entity) this.#nudges.set(by, { start, at: entity });
    });
    game.on("chat", (entity, text, { channel, name }) => {
      if (entity && !channel && !name && !isIgnored(game, entity.state.player?.name))
        this.#speech.set(entity, { text, end: performance.now() + BUBBLE_MS + text.length * BUBBLE_MS_PER_LETTER });
    });
    game.on("zone", () => (this.#floating = []));
  }

  /** @param {Entity} entity @param {string} text @param {string} colour */
  float(entity, text, colour, size = 15) {
    const now = performance.now();
    const last = this.#floating.findLast((other) => other.entity === entity);
    const start = Math.min(now + FLOAT_MS, Math.max(now, (last?.start ?? -Infinity) + FLOAT_GAP_MS));
    this.#floating.push({ entity, text, colour, size, start });
    if (this.#floating.length > MOST_FLOATING) this.#floating.shift();
  }

  /** How far to shift an entity's picture, in map pixels. @param {Entity} entity @param {Grid} grid @param {number} now */
  nudgeOf(entity, grid, now) {
    const nudge = this.#nudges.get(entity);
    if (!nudge || now > nudge.start + NUDGE_MS) return null;
    const phase = ((now - nudge.start) / NUDGE_MS) * Math.PI;
    if (!nudge.at) return { x: (Math.sin(phase * 4) * grid.size) / 12, y: 0 };
    const from = grid.toPixel(entity.x, entity.y);
    const to = grid.toPixel(nudge.at.x, nudge.at.y);
    const reach = (Math.sin(phase) * grid.size) / 3 / (Math.hypot(to.x - from.x, to.y - from.y) || 1);
    return { x: (to.x - from.x) * reach, y: (to.y - from.y) * reach };
  }

  /** In screen pixels. @param {Frame} frame @param {Labels} labels */
  draw({ table, context, camera, grid, figures, now }, labels) {
    for (const { entity, box, centre } of figures) {
      const speech = this.#speech.get(entity);
      if (!speech || speech.end < now) continue;
      const { x, y } = camera.toScreen({ x: centre.x, y: box.top });
      stand(
        context,
        labels.bubble(speech.text),
        x,
        y - (entity.state.player && entity !== table.game.me ? 26 : 8) * labels.ratio,
      );
    }
    this.#floating = this.#floating.filter(({ start }) => now < start + FLOAT_MS);
    for (const { entity, text, colour, size, start } of this.#floating) {
      const age = (now - start) / FLOAT_MS;
      if (age < 0) continue;
      const at = entity.position(now);
      const pixel = grid.toPixel(at.x, at.y);
      const { x, y } = camera.toScreen({ x: pixel.x, y: pixel.y - grid.size * (1 + 1.6 * Math.sqrt(age)) });
      context.globalAlpha = Math.min(1, 3 * (1 - age));
      stand(context, labels.text(text, colour, size), x, y);
    }
    context.globalAlpha = 1;
  }
}
