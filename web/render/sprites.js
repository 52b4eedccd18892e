import { valueAt } from "../client/state.js";
import { hash, paintShape, shapeOf } from "./generic.js";
import { loadImage, surface } from "./images.js";

/** @import { Shape } from "./generic.js" */
/** @import { Box, Grid, Point } from "./grid.js" */
/** @import { Picture } from "./images.js" */
/** @typedef {{id?: string, template: string, state: Record<string, any>}} Subject An entity, or anything shaped like one. */
/**
 * @typedef {object} Sprite
 * @property {Picture} image
 * @property {number[]} rect The first frame: x, y, width, height.
 * @property {number} unit One of its pixels, as a part of a tile.
 * @property {number} frames
 * @property {number} [frameMs] Set if it plays all the time; otherwise it plays while its entity walks.
 * @property {string[]} facings The direction of each row.
 * @property {Record<string, string>} mirror The directions that have no row, each with the row that it shows flipped.
 * @property {string[]} behind For gear: the directions in which its wearer covers it.
 * @property {Sprite} [attack] Plays once at each blow.
 * @property {boolean} flat It lies on the ground, under everything that stands.
 * @property {{path: string, value: string, sprite: Sprite}[]} when
 */
/**
 * @typedef {object} Pose
 * @property {number} [now]
 * @property {string} [facing]
 * @property {boolean} [walking]
 * @property {number} [frame] Shows this one, whatever the time.
 */

const WALK_FRAME_MS = 110;
const ATTACK_FRAME_MS = 80;
const GENERIC_HUES = 24;

/** @param {Picture} image @returns {Sprite} */
const whole = (image) => ({
  image,
  rect: [0, 0, image.width, image.height],
  unit: 1 / 16,
  frames: 1,
  facings: [],
  mirror: {},
  behind: [],
  flat: false,
  when: [],
});

/** The world's pictures of entities and items, from its `art/sprites.json`. */
export class Sprites {
  /** The world's templates, as in a `content` message. Keep it current: it gives ancestors and behaviors.
   * @type {Record<string, {extends?: string[], behaviors?: Record<string, any>}>} */
  templates = {};
  /** @type {Map<string, Sprite[]>} */
  #entities = new Map();
  /** @type {Map<string, Sprite[]>} */
  #items = new Map();
  /** @type {Map<string, Sprite[]>} In the order that they are drawn. */
  #worn = new Map();
  /** @type {Map<string, Sprite>} */
  #generic = new Map();

  /** Never fails: whatever is missing or faulty gets a generic picture. @param {string | URL} [base] The server's address. */
  static async load(base = location.href) {
    const sprites = new Sprites();
    const url = new URL("/assets/art/sprites.json", base);
    try {
      const response = await fetch(url, { cache: "no-cache" });
      if (response.ok) await sprites.#read(await response.json(), url);
    } catch (error) {
      console.warn(`art/sprites.json: ${error}`);
    }
    return sprites;
  }

  /** @param {any} file @param {URL} url */
  async #read({ tile = 16, entities = {}, items = {}, worn = {} }, url) {
    /** @type {Map<string, Promise<Picture | null>>} */
    const images = new Map();
    /** @param {any} entry @returns {Promise<Sprite>} */
    const read = async ({
      image: path,
      rect,
      frames = 1,
      frame_ms: frameMs,
      facings = [],
      mirror = {},
      behind = [],
      attack,
      flat = false,
      when = {},
    }) => {
      if (!images.has(path)) images.set(path, loadImage(new URL(path, url)));
      const image = await images.get(path);
      if (!image) throw new Error(`the image ${path} cannot be loaded`);
      rect ??= [0, 0, image.width / frames, image.height / Math.max(1, facings.length)];
      if (rect.length !== 4 || !rect.every(Number.isFinite)) throw new Error("rect must be [x, y, width, height]");
      const cases = Object.entries(when).map(async ([test, entry]) => {
        const [path, value] = test.split("=").map((part) => part.trim());
        if (value === undefined) throw new Error(`"${test}" must read path=value`);
        return { path, value, sprite: await read(entry) };
      });
      const [blow, ...others] = await Promise.all([attack && read({ facings, mirror, behind, ...attack }), ...cases]);
      return {
        image,
        rect,
        unit: 1 / tile,
        frames,
        frameMs,
        facings,
        mirror,
        behind,
        flat,
        attack: blow,
        when: others,
      };
    };
    const readAll = (/** @type {object} */ entries, /** @type {Map<string, Sprite[]>} */ into) =>
      Object.entries(entries).map(async ([name, entry]) => {
        try {
          const choices = await Promise.all([entry].flat().map(read));
          if (choices.length) into.set(name, choices);
        } catch (error) {
          console.warn(`art/sprites.json: ${name}: ${error}`);
        }
      });
    for (const item of Object.keys(worn)) this.#worn.set(item, []);
    await Promise.all([
      ...readAll(entities, this.#entities),
      ...readAll(items, this.#items),
      ...readAll(worn, this.#worn),
    ]);
  }

  /** The picture for an entity in its present state. @param {Subject} entity @returns {Sprite} */
  of({ id = "", template, state }) {
    const definition = this.templates[template];
    const names = [state.variant?.name || undefined, template, ...(definition?.extends ?? [])];
    const choices = this.#entities.get(names.find((name) => this.#entities.has(name)));
    if (choices) return choose(choices, id, state);
    if (state.pickup) return this.ofItem(String(state.pickup.item));
    return this.#standIn(shapeOf(state, definition?.behaviors ?? {}), state.player?.name ?? names[0] ?? template);
  }

  /** The pictures of what an entity wears, innermost first. @param {Subject} entity @returns {Sprite[]} */
  wornBy({ id = "", state }) {
    const items = state.variant?.gear ?? state.inventories?.equipped;
    if (!Array.isArray(items) || !items.length) return [];
    const worn = [...this.#worn].filter(([item, choices]) => choices.length && items.includes(item));
    return worn.map(([, choices]) => choose(choices, id, state));
  }

  /** Whether the world has a picture of the item. @param {string} item */
  hasItem(item) {
    return this.#items.has(item);
  }

  /** @param {string} item @returns {Sprite} */
  ofItem(item) {
    return this.#items.get(item)?.[0] ?? this.#standIn("sack", item);
  }

  /** @param {Shape} shape @param {string} name */
  #standIn(shape, name) {
    const hue = ((hash(name) % GENERIC_HUES) * 360) / GENERIC_HUES;
    let sprite = this.#generic.get(shape + hue);
    if (!sprite)
      this.#generic.set(shape + hue, (sprite = { ...whole(paintShape(shape, hue)), flat: shape === "ring" }));
    return sprite;
  }
}

/** @param {Sprite[]} choices @param {string} id @param {Record<string, any>} state */
function choose(choices, id, state) {
  const sprite = choices[hash(id) % choices.length];
  return sprite.when.find(({ path, value }) => String(valueAt(state, path)) === value)?.sprite ?? sprite;
}

/** The map pixels that a sprite covers. @param {Sprite} sprite @param {Grid} grid @param {Point} at In tiles. @returns {Box} */
export function spriteBox({ rect, unit }, grid, at) {
  const { x, y } = grid.toPixel(at.x, at.y);
  const scale = grid.size * unit;
  const bottom = y + grid.tileHeight / (grid.isometric ? 4 : 2);
  return { left: x - (rect[2] * scale) / 2, top: bottom - rect[3] * scale, right: x + (rect[2] * scale) / 2, bottom };
}

/** The direction that a sprite has a picture for. One with four shows a diagonal from the side.
 * @param {Sprite} sprite @param {string} facing */
export const sideOf = ({ facings, mirror }, facing) =>
  facings.includes(facing) || facing in mirror ? facing : facing.replace(/^(north|south)(?=.)/, "");

/** The frame of an attack that began `elapsed` ms ago, or undefined once it is over. @param {Sprite} attack @param {number} elapsed */
export function attackFrame({ frames, frameMs }, elapsed) {
  const frame = Math.floor(elapsed / (frameMs || ATTACK_FRAME_MS));
  return frame >= 0 && frame < frames ? frame : undefined;
}

/** Which of a sprite's pictures a pose shows. @param {Sprite} sprite @param {Pose} pose */
export function frameOf(sprite, { now = 0, facing = "south", walking = false, frame }) {
  const { facings, mirror, frameMs, frames } = sprite;
  const side = sideOf(sprite, facing);
  const flipped = side in mirror && !facings.includes(side);
  const column = (frame ?? (frameMs || walking ? Math.floor(now / (frameMs || WALK_FRAME_MS)) : 0)) % frames;
  return { column, row: Math.max(0, facings.indexOf(flipped ? mirror[side] : side)), flipped };
}

/** @param {CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D} context @param {Sprite} sprite @param {Box} box @param {Pose} [pose] */
export function drawSprite(context, sprite, { left, top, right, bottom }, pose = {}) {
  const { column, row, flipped } = frameOf(sprite, pose);
  const [x, y, width, height] = sprite.rect;
  const mirror = () => flipped && context.transform(-1, 0, 0, 1, left + right, 0);
  mirror();
  context.drawImage(
    sprite.image,
    x + column * width,
    y + row * height,
    width,
    height,
    left,
    top,
    right - left,
    bottom - top,
  );
  mirror();
}

/** A square canvas with the sprite's first frame, to be sized with CSS. @param {Sprite} sprite */
export function spriteIcon(sprite) {
  const [, , width, height] = sprite.rect;
  const side = Math.max(width, height);
  const context = surface(side, side);
  const left = Math.floor((side - width) / 2);
  const top = Math.floor((side - height) / 2);
  drawSprite(context, sprite, { left, top, right: left + width, bottom: top + height });
  context.canvas.style.imageRendering = "pixelated";
  return context.canvas;
}
