import { choicesFor } from "./choices.js";
import { stand } from "./labels.js";
import { nameOf } from "./words.js";

/** @import { Entity } from "../client/index.js" */
/** @import { Labels } from "./labels.js" */
/** @import { Figure, Frame } from "./scene.js" */

const BAR_COLOURS = ["#17122a70", "#17122a", "#8fe06a", "#f8cf5a", "#ff5a4a"];

/** Draws health bars and names over everything, in screen pixels. @param {Frame} frame @param {Labels} labels @param {Entity} [hovered] */
export function drawCaptions({ table, context, camera, grid, figures }, labels, hovered) {
  const unit = Math.max(1, Math.round((camera.zoom * grid.size) / 24));
  const headOf = (/** @type {Figure} */ { foot, box }) => foot.y - Math.round((box.bottom - box.top) * camera.zoom);
  /** @type {number[][]} For each colour, the x, y, width and height of each of its rectangles. */
  const rects = BAR_COLOURS.map(() => []);
  for (const figure of figures) {
    const { health } = figure.entity.state;
    if (health) addBar(rects, health, figure.foot.x, headOf(figure), unit);
  }
  // Colour by colour, since a change of colour costs as much as a rectangle.
  rects.forEach((list, colour) => {
    context.fillStyle = BAR_COLOURS[colour];
    for (let at = 0; at < list.length; at += 4) context.fillRect(list[at], list[at + 1], list[at + 2], list[at + 3]);
  });
  for (const figure of figures) {
    const { entity, foot } = figure;
    const { health, player } = entity.state;
    if (!player && entity !== hovered) continue;
    const above = headOf(figure) - (health ? 4 * unit : 0);
    if (entity === hovered) {
      const choices = choicesFor(table, entity);
      const text = choices.length === 1 ? `${choices[0].label} · ${nameOf(entity)}` : nameOf(entity);
      stand(context, labels.text(text, "#ffe27a"), foot.x, above);
    } else if (entity !== table.game.me) {
      stand(context, labels.text(player.name, "#fff8e8"), foot.x, above);
    }
  }
}

/** A full or an empty bar is slight, so that a wood of whole trees is not a wood of bars.
 * @param {number[][]} rects @param {{current: number, max: number}} health
 * @param {number} x @param {number} y @param {number} unit */
function addBar(rects, { current, max }, x, y, unit) {
  const part = Math.max(0, Math.min(1, current / max));
  const slight = part === 0 || part === 1;
  const width = (slight ? 10 : 18) * unit;
  const height = (slight ? 1 : 2) * unit;
  const left = x - width / 2;
  const top = y - height - unit;
  const edge = slight ? Math.ceil(unit / 2) : unit;
  rects[slight ? 0 : 1].push(left - edge, top - edge, width + 2 * edge, height + 2 * edge);
  rects[part > 0.5 ? 2 : part > 0.25 ? 3 : 4].push(left, top, Math.ceil(width * part), height);
}
