import { Camera } from "../render/index.js";
import { el } from "./dom.js";
import { placeName } from "./words.js";

/** @import { Table } from "./play.js" */

const SIDE_PIXELS = 128;
const TILES_ACROSS = 64;
const REDRAW_MS = 200;

/** The land around the player. A click on it walks there. @param {Table} table */
export function minimap(table) {
  const { game, scene } = table;
  const canvas = el("canvas", { width: SIDE_PIXELS, height: SIDE_PIXELS, ariaLabel: "Map" });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const camera = new Camera(canvas);
  const caption = el("p", {}, placeName(game.zone.name));

  function draw() {
    const { map } = scene;
    if (!map || document.hidden) return;
    const { grid } = map;
    Object.assign(camera, grid.toPixel(game.me.x, game.me.y), { zoom: SIDE_PIXELS / TILES_ACROSS / grid.size });
    context.fillStyle = map.background;
    context.fillRect(0, 0, SIDE_PIXELS, SIDE_PIXELS);
    camera.apply(context);
    map.drawOverview(context);
    context.resetTransform();
    for (const entity of [...game.entities.values(), game.me]) {
      const { state, definition } = entity;
      const colour = state.player
        ? "#fff"
        : definition.behaviors.enemy
          ? "#ff4a4a"
          : entity.offers.length > 0 && "#f8cf5a";
      if (!colour || !entity.inView || definition.global) continue;
      const { x, y } = camera.toScreen(grid.toPixel(entity.x, entity.y));
      if (entity === game.me) {
        context.fillStyle = "#17122a";
        context.fillRect(x - 3, y - 3, 6, 6);
      }
      const half = entity === game.me ? 2 : 1;
      context.fillStyle = colour;
      context.fillRect(x - half, y - half, half * 2, half * 2);
    }
  }

  canvas.onclick = (event) => {
    const tile = scene.map?.grid.toTile(camera.under(event));
    if (tile) table.walk(tile);
  };
  game.on("zone", ({ name }) => (caption.textContent = placeName(name)));
  const timer = setInterval(draw, REDRAW_MS);
  game.on("close", () => clearInterval(timer));
  return el("section", "minimap panel", canvas, caption);
}
