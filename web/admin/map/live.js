import { Emitter } from "../../client/emitter.js";
import { Ground } from "../../client/ground.js";
import { Mirror } from "../../client/mirror.js";
import { TileMap } from "../../render/index.js";
import { sleep } from "../timing.js";
import { areaToWatch } from "./area.js";
import { forgetShading } from "./overlays.js";
import { watchZone } from "./stream.js";

/** @import { TileUpdate } from "../../client/ground.js" */
/** @import { Entity } from "../../client/entity.js" */
/** @import { Box } from "../../render/grid.js" */
/** @import { Zone } from "../shapes.js" */
/** @import { World } from "../world.js" */
/** @typedef {{zone: string, area: Box, mirror: Mirror, ending: AbortController}} Watch */
/** @typedef {{change: [], map: [], entity: [entity: Entity]}} Events */

const RETRY_MS = 1000;
/** A new stream fills its mirror for this long before it takes the old one's place, so that nothing blinks. */
const HANDOVER_MS = 150;

/**
 * One zone's map, and the entities in the part of it that is being looked at.
 * @extends {Emitter<Events>}
 */
export class LiveZone extends Emitter {
  /** @type {TileMap | null} */
  map = null;
  /** Whether the entities are being kept current. */
  flowing = false;
  #world;
  #zone = "";
  #mapUrl = "";
  #ground = new Ground();
  /** @type {Watch | null} */
  #shown = null;
  /** @type {Watch | null} */
  #latest = null;

  /** @param {World} world */
  constructor(world) {
    super();
    this.#world = world;
    // A browser has six connections to a server, and hidden tabs must not use them up.
    document.addEventListener("visibilitychange", () => document.hidden && this.restart());
  }

  /** @returns {Map<string, Entity>} */
  get entities() {
    return this.#shown?.mirror.entities ?? new Map();
  }

  get area() {
    return this.#shown?.area;
  }

  /** Ends the streams, but keeps their picture. The next `look` opens another. */
  restart() {
    for (const watch of [this.#shown, this.#latest]) watch?.ending.abort();
    this.#latest = null;
    this.#mapUrl = "";
  }

  /** @param {Zone} zone @param {Box} view In tiles. */
  look(zone, view) {
    if (zone.name !== this.#zone) {
      this.restart();
      this.#zone = zone.name;
      this.#shown = this.map = null;
      this.emit("change");
    }
    const area = areaToWatch(zone, view, this.#latest?.area ?? null);
    if (area === this.#latest?.area || document.hidden) return;
    if (this.#latest !== this.#shown) this.#latest?.ending.abort();
    const mirror = new Mirror((_, ...[entity]) => entity && this.emit("entity", entity));
    this.#run((this.#latest = { zone: zone.name, area, mirror, ending: new AbortController() }));
  }

  /** @param {Watch} watch */
  async #run(watch) {
    const { signal } = watch.ending;
    await watchZone(this.#world.api, watch.zone, watch.area, signal, (frame) => this.#hear(watch, frame));
    if (signal.aborted) return;
    watch.ending.abort();
    if (watch !== this.#latest) return;
    this.flowing = false;
    this.emit("change");
    await sleep(RETRY_MS);
    if (watch === this.#latest) this.#latest = null;
  }

  /** @param {Watch} watch @param {any[]} frame */
  #hear(watch, frame) {
    const now = performance.now();
    for (const message of frame) {
      watch.mirror.apply(message, now);
      if (message.type === "content") this.#world.readDefinitions().catch(() => {});
      if (message.type === "tiles" && watch === this.#latest) this.#repaint(this.#ground.paint(message.tiles));
      if (message.type !== "zone") continue;
      this.#repaint(this.#ground.reset());
      this.#loadMap(message.map);
      this.#takeOver(watch);
    }
    watch.mirror.sweep();
    if (frame.length) this.emit("change");
  }

  /** @param {TileUpdate[]} tiles */
  #repaint(tiles) {
    if (!tiles.length || this.map?.terrain !== this.#ground.terrain) return;
    this.map.repaint(tiles);
    forgetShading(this.map.terrain);
  }

  /** @param {Watch} watch */
  async #takeOver(watch) {
    if (this.#shown) await sleep(HANDOVER_MS);
    if (watch.ending.signal.aborted || watch === this.#shown) return;
    this.#shown?.ending.abort();
    this.#shown = watch;
    this.flowing = true;
    this.emit("change");
  }

  /** @param {string} url */
  async #loadMap(url) {
    if (url === this.#mapUrl) return;
    this.#mapUrl = url;
    const ground = (this.#ground = new Ground());
    while (ground === this.#ground && url === this.#mapUrl) {
      const data = await fetch(url)
        .then((response) => (response.ok ? response.json() : null))
        .catch(() => null);
      if (data) ground.open(data);
      const map = data && (await TileMap.load(data, undefined, ground.terrain ?? undefined));
      if (map && ground === this.#ground && url === this.#mapUrl) {
        this.map = map;
        return void this.emit("map");
      }
      await sleep(RETRY_MS);
    }
  }
}
