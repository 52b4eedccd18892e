import { Camera, TileMap, spriteBox } from "../render/index.js";
import { choicesFor } from "./choices.js";
import { el } from "./dom.js";
import { Effects } from "./effects.js";
import { FADED, Figures, hidesPlayer } from "./figure.js";
import { drawCaptions } from "./overlay.js";
import { Labels } from "./labels.js";

/** @import { Entity } from "../client/index.js" */
/** @import { Box, Grid, Point } from "../render/grid.js" */
/** @import { Sprite } from "../render/sprites.js" */
/** @import { Spot } from "./controls.js" */
/** @import { Table } from "./play.js" */
/** @typedef {{sprite: Sprite, worn: Sprite[], scripted: boolean}} Look What changes only with an entity's state. */
/**
 * @typedef {object} Figure An entity as one frame shows it.
 * @property {Entity} entity
 * @property {Look} look
 * @property {Box} box In map pixels.
 * @property {Point} centre Of its tile, in map pixels.
 * @property {Point} foot The bottom centre of its picture, in screen pixels.
 * @property {number} depth
 */
/**
 * @typedef {object} Frame
 * @property {Table} table
 * @property {CanvasRenderingContext2D} context
 * @property {Camera} camera
 * @property {Grid} grid
 * @property {Figure[]} figures Back to front.
 * @property {Figure | undefined} own The player's.
 * @property {number} now
 */

/** Along the screen's longer side. Half of it is within the default view radius, so nothing pops into sight. */
const TILES_IN_VIEW = 27;
const SMALLEST_TILE_CSS_PIXELS = 32;
/** Sharper screens gain nothing from pixel art, and cost more to fill. */
const MOST_PIXEL_RATIO = 2;
/** Marks the context's own state, under all that a client script saves. No drawing would choose this value. */
const MARKED_MITER = 10.03125;
const MOST_RESTORES = 1000;

/** Draws the world around the player, and knows what is under the pointer. */
export class Scene {
  canvas = el("canvas", { className: "scene", role: "img", ariaLabel: "The world", ariaBusy: "true" });
  /** @type {TileMap | null} */
  map = null;
  /** @type {Spot | null} */
  pointer = null;
  /** The tile being walked to. @type {Point | null} */
  goal = null;
  #table;
  #context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d", { alpha: false }));
  #camera = new Camera(this.canvas);
  #labels = new Labels();
  /** @type {Figure[]} */
  #figures = [];
  /** @type {WeakMap<Entity, Look>} */
  #looks = new WeakMap();
  #painter;

  /** @param {Table} table */
  constructor(table) {
    const { game } = (this.#table = table);
    this.effects = new Effects(game);
    this.#painter = new Figures(game, this.effects);
    game.on("appear", (entity) => this.#looks.delete(entity));
    game.on("update", (entity) => this.#looks.delete(entity));
    table.art.addEventListener("change", () => (this.#looks = new WeakMap()));
    game.on("zone", () => game.map || (this.map = null));
    game.on("tiles", (tiles) => this.map?.repaint(tiles));
    game.on("map", () => this.#loadMap());
    this.#loadMap();
  }

  start() {
    const frame = () => {
      if (this.#table.signal.aborted) return;
      requestAnimationFrame(frame);
      if (this.map && this.#table.game.me.inView) this.#draw(this.map, performance.now());
    };
    frame();
  }

  /** @param {Spot} spot */
  tileAt(spot) {
    return this.map?.grid.toTile(this.#camera.under(spot));
  }

  /** The others under a spot: those who stand on its tile, then those whose pictures cover it. @param {Spot} spot */
  entitiesAt(spot) {
    const { x, y } = this.#camera.under(spot);
    const tile = this.tileAt(spot);
    const standsThere = (/** @type {Entity} */ entity) => entity.x === tile?.x && entity.y === tile.y;
    return this.#figures
      .filter(
        ({ entity, box }) => standsThere(entity) || (x >= box.left && x < box.right && y >= box.top && y < box.bottom),
      )
      .map(({ entity }) => entity)
      .filter((entity) => entity !== this.#table.game.me && entity.inView)
      .reverse()
      .sort((a, b) => Number(standsThere(b)) - Number(standsThere(a)));
  }

  async #loadMap() {
    const { game } = this.#table;
    const data = game.map;
    const map = data && (await TileMap.load(data, undefined, game.terrain ?? undefined));
    if (data === game.map) this.map = map;
  }

  /** @param {TileMap} map @param {number} now */
  #draw(map, now) {
    const [table, context, camera] = [this.#table, this.#context, this.#camera];
    const { game } = table;
    const { grid } = map;
    const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    this.#aim(grid, ratio, now);
    const figures = (this.#figures = this.#arrange(grid, now));
    const own = figures.find(({ entity }) => entity === game.me);
    /** @type {Frame} */
    const frame = { table, context, camera, grid, figures, own, now };

    const hovered = this.pointer
      ? this.entitiesAt(this.pointer).find((one) => choicesFor(table, one).length)
      : undefined;
    this.canvas.style.cursor = hovered ? "pointer" : "";
    map.drawGround(context, camera, now);
    this.#mark(grid, hovered ?? (this.pointer && this.tileAt(this.pointer)), hovered ? "#ffe27a" : "#ffffff59");
    this.#mark(grid, this.goal, `rgb(255 255 255 / ${0.7 + 0.3 * Math.sin(now / 120)})`);
    context.resetTransform();
    this.#drawStanding(frame, map);
    map.drawAbove(context, camera, now);
    for (const entity of game.entities.values()) {
      if (entity.definition.global && this.#lookOf(entity).scripted) this.#runScripts(frame, entity, camera);
    }
    this.#labels.ratio = ratio;
    drawCaptions(frame, this.#labels, hovered);
    this.effects.draw(frame, this.#labels);
    if (this.canvas.ariaBusy === "true") this.canvas.ariaBusy = "false";
  }

  /** Entities and the map's props, back to front. @param {Frame} frame @param {TileMap} map */
  #drawStanding(frame, map) {
    const { context, camera, figures, now } = frame;
    const props = map.propsInView(camera);
    let next = 0;
    const drawPropsTo = (/** @type {number} */ depth) => {
      if (!(props[next]?.depth <= depth)) return;
      camera.apply(context);
      for (; props[next]?.depth <= depth; next++)
        props[next].draw(context, now, hidesPlayer(frame, props[next]) ? FADED : 1);
      context.resetTransform();
    };
    this.#painter.begin(frame);
    for (const figure of figures) {
      drawPropsTo(figure.depth);
      this.#painter.draw(frame, figure);
      if (figure.look.scripted) this.#runScripts(frame, figure.entity, figure.centre);
    }
    drawPropsTo(Infinity);
  }

  /** @param {Entity} entity */
  #lookOf(entity) {
    let look = this.#looks.get(entity);
    if (!look) {
      const { game, sprites } = this.#table;
      const scripted = Object.keys(entity.definition.behaviors).some((name) => name in game.content.scripts);
      this.#looks.set(entity, (look = { sprite: sprites.of(entity), worn: sprites.wornBy(entity), scripted }));
    }
    return look;
  }

  /** @param {Grid} grid @param {number} ratio @param {number} now */
  #aim(grid, ratio, now) {
    const camera = this.#camera;
    camera.resize(ratio);
    const tile = Math.max(
      Math.max(this.canvas.width, this.canvas.height) / TILES_IN_VIEW,
      SMALLEST_TILE_CSS_PIXELS * ratio,
    );
    const zoom = tile / grid.size;
    // A whole zoom keeps every pixel of the art the same size.
    camera.zoom = zoom < 0.75 ? zoom : Math.ceil(zoom - 0.25);
    const { x, y } = this.#table.game.me.position(now);
    Object.assign(camera, this.#snap(grid.toPixel(x, y)));
  }

  /** To the nearest screen pixel, so that the player does not shiver against the ground. @param {Point} pixel */
  #snap({ x, y }) {
    const { zoom } = this.#camera;
    return { x: Math.round(x * zoom) / zoom, y: Math.round(y * zoom) / zoom };
  }

  /** @param {Grid} grid @param {number} now */
  #arrange(grid, now) {
    const { game } = this.#table;
    const { view, origin, zoom } = this.#camera;
    /** @type {Figure[]} */
    const figures = [];
    for (const entity of game.entities.values()) {
      if (!entity.inView || entity.definition.global) continue;
      const look = this.#lookOf(entity);
      const at = entity.position(now);
      const box = spriteBox(look.sprite, grid, at);
      if (box.right < view.left || box.left > view.right || box.bottom < view.top || box.top > view.bottom + grid.size)
        continue;
      const exact = grid.toPixel(at.x, at.y);
      const centre = this.#snap(exact);
      const foot = {
        x: Math.round(centre.x * zoom) + origin.x,
        y: Math.round((centre.y + box.bottom - exact.y) * zoom) + origin.y,
      };
      // On one tile, whatever can walk is in front of what cannot, and the player in front of all.
      const rank = entity === game.me ? 0.2 : entity.state.move ? 0.1 : 0;
      figures.push({ entity, look, box, centre, foot, depth: centre.y + rank - (look.sprite.flat ? grid.height : 0) });
    }
    return figures.sort((a, b) => a.depth - b.depth);
  }

  /** @param {Grid} grid @param {Point | null | undefined} tile @param {string} colour */
  #mark(grid, tile, colour) {
    if (!tile) return;
    const context = Object.assign(this.#context, { strokeStyle: colour, lineWidth: grid.size / 16 });
    context.beginPath();
    grid.trace(context, tile.x, tile.y);
    context.stroke();
  }

  /** Client scripts draw with the origin at a tile's centre, and 16 units to a tile.
   * @param {Frame} frame @param {Entity} entity @param {Point} origin */
  #runScripts({ table: { game }, context, camera, grid, now }, entity, origin) {
    context.miterLimit = MARKED_MITER;
    context.save();
    context.miterLimit = 10;
    camera.apply(context);
    context.translate(origin.x, origin.y);
    context.scale(grid.size / 16, grid.size / 16);
    context.beginPath();
    game.draw(entity, context, now);
    // A script that threw may have left saves open, over a clip or an alpha of 0, or have restored once too often.
    for (let left = MOST_RESTORES; left > 0 && context.miterLimit !== MARKED_MITER; left--) context.restore();
    Object.assign(context, { globalAlpha: 1, globalCompositeOperation: "source-over" }).resetTransform();
  }
}
