import { drawSprite, spriteBox } from "../../render/index.js";
import { specimen } from "../widgets.js";
import { covers } from "./area.js";
import { drawCaptions, drawSurroundings, outline } from "./marks.js";
import { drawOverlays, markSolids } from "./overlays.js";

/** @import { Entity } from "../../client/entity.js" */
/** @import { Box, Point } from "../../render/grid.js" */
/** @import { TileMap } from "../../render/index.js" */
/** @import { Sprite } from "../../render/sprites.js" */
/** @import { MapPane } from "./pane.js" */
/** @import { Spot, Viewport } from "./viewport.js" */
/** @typedef {{context: CanvasRenderingContext2D, map: TileMap, viewport: Viewport, now: number}} Frame */
/** @typedef {{entity: Entity, sprite: Sprite, at: Point, box: Box, depth: number}} Figure An entity as one frame shows it. */

/** Entities become dots when tiles are smaller than this on the page, or when more than this many are in view. */
const SMALLEST_SPRITE_TILE = 6;
const MOST_SPRITES = 3000;
const COLOURS = { selected: "#ffc46b", hovered: "#ffffffb0", open: "#7ee2a8", blocked: "#ff7385" };

/** Draws the map pane's canvas, and knows what is where on it. */
export class Scene {
  #pane;
  #context;
  /** @type {WeakMap<Entity, Sprite>} */
  #sprites = new WeakMap();
  /** @type {Figure[]} Back to front. */
  #figures = [];
  /** @type {Entity[]} */
  #inView = [];

  /** @param {MapPane} pane */
  constructor(pane) {
    this.#pane = pane;
    this.#context = /** @type {CanvasRenderingContext2D} */ (pane.canvas.getContext("2d", { alpha: false }));
    pane.live.on("entity", (entity) => this.#sprites.delete(entity));
    pane.desk.world.on("definitions", () => (this.#sprites = new WeakMap()));
  }

  /** Those on a tile, front first. @param {Point} tile */
  entitiesOn({ x, y }) {
    const front = (/** @type {Entity} */ entity) => Number("move" in entity.state);
    return this.#inView
      .filter((entity) => entity.inView && entity.x === x && entity.y === y)
      .sort((a, b) => front(b) - front(a));
  }

  /** Those on the tile under a spot, or else those whose pictures cover it. @param {Viewport} viewport @param {Spot} spot */
  entitiesAt(viewport, spot) {
    const standing = this.entitiesOn(viewport.tileAt(spot));
    if (standing.length) return standing;
    const { x, y } = viewport.camera.under(spot);
    const covering = this.#figures.filter(({ box }) => covers(box, { left: x, top: y, right: x, bottom: y }));
    return covering.map(({ entity }) => entity).reverse();
  }

  /** Gives whether something in view is moving. @param {TileMap} map @param {Viewport} viewport @param {number} now */
  draw(map, viewport, now) {
    const [pane, context] = [this.#pane, this.#context];
    const { desk, live, cursor, drag } = pane;
    const { camera } = viewport;
    const frame = { context, map, viewport, now };
    this.#arrange(frame);
    map.drawGround(context, camera, now);
    // Props and the layers above go under the entities here: a designer must see what stands beneath a roof.
    for (const prop of map.propsInView(camera)) prop.draw(context, now);
    map.drawAbove(context, camera, now);
    drawOverlays(frame, pane.overlays, desk.zone.chunk);
    if (pane.overlays.has("walls")) markSolids(frame, this.#inView);
    this.#dimAround(frame, live.area);

    const selected = desk.brush ? undefined : live.entities.get(desk.selection.id ?? "");
    if (selected && desk.selection.entity) drawSurroundings(frame, desk, selected, live.entities);
    if (!this.#figures.length) this.#drawDots(frame);
    for (const { entity, sprite, box } of this.#figures) {
      const dead = entity.state.health?.current === 0 && !entity.state.resource;
      context.globalAlpha = dead || entity.id === drag?.entity.id ? 0.4 : 1;
      drawSprite(context, sprite, box, { now, facing: entity.facing, walking: entity.isMoving(now) });
    }
    context.globalAlpha = 1;

    const held = drag?.entity ?? (desk.brush && specimen(desk.world, desk.brush.template));
    const target = drag?.to ?? cursor;
    if (target && held) {
      const sprite = desk.world.sprites.of(held);
      context.globalAlpha = 0.85;
      drawSprite(context, sprite, spriteBox(sprite, map.grid, target));
      context.globalAlpha = 1;
      outline(frame, target, map.terrain.isOpen(target.x, target.y) ? COLOURS.open : COLOURS.blocked, 2);
    } else if (cursor) {
      outline(frame, pane.hovered?.position(now) ?? cursor, COLOURS.hovered, 1.5);
    }
    if (selected) outline(frame, selected.position(now), COLOURS.selected, 2);
    drawCaptions(frame, this.#figures, selected, held ? undefined : pane.hovered);
    return this.#figures.some(({ entity }) => entity.isMoving(now));
  }

  /** @param {Frame} frame */
  #arrange({ map: { grid }, viewport, now }) {
    const { desk, live } = this.#pane;
    const { left, top, right, bottom } = viewport.tiles;
    // A picture may reach into view from a few tiles outside it.
    const near = (/** @type {Point} */ { x, y }) => x >= left - 2 && x <= right + 2 && y >= top - 1 && y <= bottom + 4;
    this.#inView = [];
    for (const entity of live.entities.values()) if (entity.inView && near(entity)) this.#inView.push(entity);
    const far = viewport.tileSize < SMALLEST_SPRITE_TILE || this.#inView.length > MOST_SPRITES;
    this.#figures = (far ? [] : this.#inView).map((entity) => {
      let sprite = this.#sprites.get(entity);
      if (!sprite) this.#sprites.set(entity, (sprite = desk.world.sprites.of(entity)));
      const at = entity.position(now);
      const box = spriteBox(sprite, grid, at);
      return { entity, sprite, at, box, depth: box.bottom + (entity.state.move ? 0.1 : 0) - (sprite.flat ? 1e9 : 0) };
    });
    this.#figures.sort((a, b) => a.depth - b.depth);
  }

  /** @param {Frame} frame */
  #drawDots({ context, map: { grid }, viewport }) {
    const side = Math.max(grid.size * 0.6, 1.5 / viewport.scale);
    /** @type {[string, number, Entity[]][]} */
    const kinds = [
      ["#14331f", side, this.#inView.filter(({ state }) => !state.move)],
      ["#ff7385", side, this.#inView.filter(({ state }) => state.move && !state.player)],
      ["#ffffff", side * 2, this.#inView.filter(({ state }) => state.player)],
    ];
    for (const [colour, size, entities] of kinds) {
      context.fillStyle = colour;
      for (const entity of entities) {
        const { x, y } = grid.toPixel(entity.x, entity.y);
        context.fillRect(x - size / 2, y - size / 2, size, size);
      }
    }
  }

  /** Darkens what is off the map, or not being watched. @param {Frame} frame @param {Box} [area] In tiles. */
  #dimAround({ context, map: { grid }, viewport }, area = viewport.tiles) {
    const { left, top, right, bottom } = viewport.camera.view;
    context.beginPath();
    context.rect(left, top, right - left, bottom - top);
    grid.trace(context, area.left, area.top, area.right - area.left + 1, area.bottom - area.top + 1);
    context.fillStyle = "#0d0e12b0";
    context.fill("evenodd");
  }
}
