import { coalesced } from "../timing.js";
import { el } from "../widgets.js";
import { statusBar, toolBar } from "./bars.js";
import { listenToKeys } from "./keys.js";
import { LiveZone } from "./live.js";
import { listenToPointer } from "./pointer.js";
import { Scene } from "./scene.js";
import { Viewport } from "./viewport.js";

/** @import { Entity } from "../../client/entity.js" */
/** @import { Point } from "../../render/grid.js" */
/** @import { Desk } from "../desk.js" */
/** @import { Place } from "../shapes.js" */

/** While nothing moves, only water and the like need new frames. */
const IDLE_FRAME_MS = 250;
/** Panning opens a new stream no more often than this. */
const LOOK_MS = 200;
/** A zone that would fit only with tiles smaller than this opens close up. */
const SMALLEST_OPENING_TILE = 6;
/** A second click this soon on the tile where something was just placed does nothing. */
const DOUBLE_CLICK_MS = 500;

/** The live map, with its bars. */
export class MapPane {
  canvas = el("canvas", { tabIndex: 0, role: "application", ariaLabel: "Map", ariaBusy: "true" });
  /** @type {Set<string>} */
  overlays = new Set();
  /** Null while a zone's map loads. @type {Viewport | null} */
  viewport = null;
  /** The tile that the pointer or the keyboard is on. @type {Point | null} */
  cursor = null;
  /** @type {Entity | undefined} */
  hovered;
  /** @type {{entity: Entity, to: Point} | null} */
  drag = null;
  /** @type {Map<string, Viewport>} Where each zone was left. */
  #viewports = new Map();
  /** @type {Place | null} To be shown once its map has loaded. */
  #wanted = null;
  #placed = { x: -1, y: -1, at: 0 };
  #dirty = true;
  #drawnAt = 0;
  #status;

  /** @param {Desk} desk */
  constructor(desk) {
    this.desk = desk;
    const live = (this.live = new LiveZone(desk.world));
    this.scene = new Scene(this);
    this.#status = statusBar(this);
    const stage = el("div", "stage", this.canvas, this.#status.mode);
    this.element = el("section", "map", toolBar(this), stage, this.#status.element);
    listenToPointer(this);
    listenToKeys(this);

    const redraw = () => this.redraw();
    new ResizeObserver(redraw).observe(this.canvas);
    this.canvas.onblur = () => this.point(null);
    desk.selection.on("change", redraw);
    desk.on("brush", redraw);
    live.on("change", redraw);
    live.on("map", () => this.#open());
    live.on("entity", ({ id }) => id === desk.selection.id && desk.selection.refresh());
    desk.world.on("definitions", () => live.restart());
    desk.on("zone", () => this.#look());
    desk.on("focusMap", () => this.canvas.focus());
    desk.on("reveal", (place) => {
      this.#wanted = place;
      this.#showWanted();
    });

    const look = coalesced(() => this.#look(), LOOK_MS);
    const frame = () => {
      requestAnimationFrame(frame);
      if (this.#draw(performance.now())) look();
    };
    requestAnimationFrame(frame);
  }

  redraw() {
    this.#dirty = true;
  }

  /** The nearest tile in the zone. @param {Point} tile */
  clamp({ x, y }) {
    const { width, height } = this.desk.zone;
    return { x: Math.max(0, Math.min(x, width - 1)), y: Math.max(0, Math.min(y, height - 1)) };
  }

  /** @param {Point | null} tile @param {Entity} [entity] */
  point(tile, entity) {
    this.cursor = tile && this.live.map?.terrain.contains(tile.x, tile.y) ? tile : null;
    this.hovered = entity;
  }

  /** A click: places the brush, or selects the next of those there. @param {Point} tile @param {Entity[]} entities @param {boolean} keepBrush */
  activate(tile, entities, keepBrush) {
    const { selection, brush } = this.desk;
    const { x, y, at } = this.#placed;
    if (x === tile.x && y === tile.y && performance.now() - at < DOUBLE_CLICK_MS) return;
    if (brush) this.#placed = { ...tile, at: performance.now() };
    const next = entities[(entities.findIndex(({ id }) => id === selection.id) + 1) % entities.length];
    if (!brush) selection.choose(next?.id ?? null);
    else if (this.live.map?.terrain.contains(tile.x, tile.y)) this.desk.place(tile, keepBrush);
  }

  /** The dragged picture stays where it was dropped until the server has answered. */
  async drop() {
    const { desk, drag } = this;
    if (!drag) return;
    const { entity, to } = drag;
    if (to.x !== entity.x || to.y !== entity.y) await desk.attempt(() => desk.edits.move(entity.id, () => to));
    if (this.drag === drag) this.drag = null;
    this.redraw();
  }

  #look() {
    const { live, desk } = this;
    const before = live.map;
    // Until the map has loaded, one tile is enough: the stream's first message says where the map is.
    const own = this.viewport && this.viewport === this.#viewports.get(desk.zone.name) ? this.viewport : null;
    live.look(desk.zone, own?.tiles ?? { left: 0, top: 0, right: 0, bottom: 0 });
    if (before && !live.map) Object.assign(this, { viewport: null, cursor: null, hovered: undefined, drag: null });
  }

  #open() {
    const { desk, live } = this;
    if (!live.map) return;
    const { name, width, height } = desk.zone;
    const known = this.#viewports.get(name);
    const viewport = Object.assign(known ?? new Viewport(this.canvas, live.map.grid), { grid: live.map.grid });
    this.#viewports.set(name, (this.viewport = viewport));
    const { start } = desk.world.definitions;
    if (!known && desk.selection.entity?.zone === name) viewport.show(desk.selection.entity);
    else if (!known && viewport.tileSize < SMALLEST_OPENING_TILE)
      viewport.show(start.zone === name ? start : { x: width / 2, y: height / 2 });
    this.#showWanted();
    this.#look();
  }

  #showWanted() {
    if (this.viewport && this.#wanted?.zone === this.desk.zone.name) {
      const tile = this.clamp(this.#wanted);
      this.viewport.show(tile);
      if (document.activeElement === this.canvas) this.point(tile);
      this.#wanted = null;
    }
    this.redraw();
  }

  /** Gives whether a frame was due. @param {number} now */
  #draw(now) {
    if (!this.#dirty && now - this.#drawnAt < IDLE_FRAME_MS) return false;
    const { canvas, viewport, live, desk } = this;
    viewport?.settle();
    if (!this.hovered?.inView) this.hovered = undefined;
    this.#dirty = Boolean(viewport && live.map && this.scene.draw(live.map, viewport, now));
    this.#drawnAt = now;
    this.#status.update();
    canvas.ariaBusy = String(!viewport || !live.flowing);
    canvas.className = !viewport
      ? "blank"
      : this.drag
        ? "dragging"
        : desk.brush
          ? "placing"
          : this.hovered
            ? "over"
            : "";
    return true;
  }
}
