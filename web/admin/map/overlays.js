// What the server makes of a map, drawn over it: walls, levels, slopes, chunks and the tile grid.
import { surface } from "../../render/images.js";

/** @import { Entity } from "../../client/entity.js" */
/** @import { Terrain } from "../../client/terrain.js" */
/** @import { Frame } from "./scene.js" */
/** @typedef {(terrain: Terrain, x: number, y: number) => number | null} Reading Null where there is nothing to show. */
/** @typedef {{read: Reading, colour: (value: number) => number[], edge: string, numbered?: boolean}} Shading */

/** The side on the page, in CSS pixels, from which a square gets lines, and then a number. */
const LINES_FROM = 8;
const NUMBERS_FROM = 20;
const LEVEL_COLOURS = [
  [70, 110, 230],
  [40, 200, 210],
  [240, 220, 70],
  [240, 120, 200],
  [150, 90, 240],
  [255, 255, 255],
];

/** @type {Record<string, Shading>} */
const SHADINGS = {
  levels: {
    read: (terrain, x, y) => terrain.level(x, y) || null,
    colour: (level) => [...(LEVEL_COLOURS.at(level % LEVEL_COLOURS.length) ?? []), 100],
    edge: "#d7fbff",
    numbered: true,
  },
  walls: {
    read: (terrain, x, y) => (terrain.contains(x, y) && !terrain.isOpen(x, y) ? 1 : null),
    colour: () => [235, 60, 80, 95],
    edge: "#ff7385",
  },
  slopes: {
    read: (terrain, x, y) => (terrain.isSlope(x, y) ? 1 : null),
    colour: () => [255, 170, 40, 170],
    edge: "#ffe2ad",
  },
};

export const OVERLAYS = ["grid", "chunks", "walls", "levels", "slopes"];

/** @type {WeakMap<Terrain, Map<Shading, HTMLCanvasElement>>} */
const tints = new WeakMap();

/** For when tiles have been painted. @param {Terrain} terrain */
export const forgetShading = (terrain) => tints.delete(terrain);

/** One pixel a tile, made once, so that a frame costs the same however many tiles are in view. @param {Terrain} terrain @param {Shading} shading */
function tintOf(terrain, shading) {
  const made = tints.get(terrain) ?? new Map();
  tints.set(terrain, made);
  if (!made.has(shading)) {
    const context = surface(terrain.width, terrain.height);
    const pixels = context.createImageData(terrain.width, terrain.height);
    for (let y = 0; y < terrain.height; y++) {
      for (let x = 0; x < terrain.width; x++) {
        const value = shading.read(terrain, x, y);
        if (value !== null) pixels.data.set(shading.colour(value), (y * terrain.width + x) * 4);
      }
    }
    context.putImageData(pixels, 0, 0);
    made.set(shading, context.canvas);
  }
  return made.get(shading);
}

/** Strokes a path that `trace` gives in tiles. @param {Frame} frame @param {string} colour @param {() => void} trace */
function strokeTiles({ context, map, viewport }, colour, trace) {
  context.save();
  map.grid.enterTiles(context);
  context.beginPath();
  trace();
  context.restore();
  Object.assign(context, { strokeStyle: colour, lineWidth: 1 / viewport.scale });
  context.stroke();
}

/** @param {Frame} frame @param {Shading} shading */
function shade(frame, shading) {
  const { context, map, viewport } = frame;
  context.save();
  map.grid.enterTiles(context);
  context.imageSmoothingEnabled = false;
  context.drawImage(tintOf(map.terrain, shading), 0, 0);
  context.restore();
  if (viewport.tileSize < LINES_FROM) return;

  const { left, top, right, bottom } = viewport.tiles;
  const read = (/** @type {number} */ x, /** @type {number} */ y) => shading.read(map.terrain, x, y);
  /** @type {number[][]} */
  const numbers = [];
  strokeTiles(frame, shading.edge, () => {
    for (let y = top; y <= bottom + 1; y++) {
      for (let x = left; x <= right + 1; x++) {
        const value = read(x, y);
        const [west, north] = [value !== read(x - 1, y), value !== read(x, y - 1)];
        if (west || north) context.moveTo(x + Number(north), y);
        if (north) context.lineTo(x, y);
        if (west) context.lineTo(x, y + 1);
        if (shading.numbered && value !== null && viewport.tileSize >= NUMBERS_FROM) numbers.push([x, y, value]);
      }
    }
  });
  Object.assign(context, { fillStyle: "#ffffffd0", textAlign: "center", textBaseline: "middle" });
  context.font = `600 ${10 / viewport.scale}px sans-serif`;
  for (const [x, y, value] of numbers) {
    const centre = map.grid.toPixel(x, y);
    context.fillText(String(value), centre.x, centre.y);
  }
}

/** @param {Frame} frame @param {number} side In tiles. @param {string} colour */
function rule(frame, side, colour) {
  const { context, viewport } = frame;
  if (viewport.tileSize * side < LINES_FROM) return;
  const { left, top, right, bottom } = viewport.tiles;
  strokeTiles(frame, colour, () => {
    for (let x = Math.ceil(left / side) * side; x <= right + 1; x += side) {
      context.moveTo(x, top);
      context.lineTo(x, bottom + 1);
    }
    for (let y = Math.ceil(top / side) * side; y <= bottom + 1; y += side) {
      context.moveTo(left, y);
      context.lineTo(right + 1, y);
    }
  });
}

/** @param {Frame} frame @param {Set<string>} shown @param {number} chunk A chunk's side. */
export function drawOverlays(frame, shown, chunk) {
  for (const [name, shading] of Object.entries(SHADINGS)) if (shown.has(name)) shade(frame, shading);
  if (shown.has("grid")) rule(frame, 1, "#00000038");
  if (shown.has("chunks")) rule(frame, chunk, "#e9d5ff");
}

/** Entities that block their tiles, to go with the map's own walls. @param {Frame} frame @param {Entity[]} entities */
export function markSolids(frame, entities) {
  const { context, viewport } = frame;
  if (viewport.tileSize < LINES_FROM) return;
  strokeTiles(frame, SHADINGS.walls.edge, () => {
    for (const { x, y, state } of entities) if (state.solid?.on) context.rect(x, y, 1, 1);
  });
  context.fillStyle = "#eb3c5060";
  context.fill();
}
