import { Emitter } from "../client/emitter.js";
import { Sprites } from "../render/index.js";
import { Failure } from "./api.js";
import { readMetrics } from "./metrics.js";
import { sleep, whenVisible } from "./timing.js";

/** @import { Api } from "./api.js" */
/** @import { Sample } from "./metrics.js" */
/** @import { Definitions, Power, Template, Zone } from "./shapes.js" */
/** @typedef {{definitions: [], zones: [], poll: [sample: Sample | null]}} Events */

const POLL_MS = 1000;
/** Someone else's reload shows within this many polls. */
const POLLS_BETWEEN_DEFINITIONS = 10;

/** @type {Template} */
const UNKNOWN = { global: false, service: null, behaviors: {}, properties: {}, tables: [] };

/**
 * What the console knows of the whole world, kept current.
 * A poll with no sample has failed. `zones` is told when a copy of a zone opens or closes.
 * @extends {Emitter<Events>}
 */
export class World extends Emitter {
  online = false;
  /** @type {Zone[]} */
  zones = [];
  sprites = new Sprites();
  definitions = /** @type {Definitions} */ ({});
  #definitionsText = "";

  /** @param {Api} api */
  constructor(api) {
    super();
    this.api = api;
  }

  /** @param {Api} api */
  static async load(api) {
    const world = new World(api);
    await new Promise((resolve) => {
      world.on("poll", (sample) => sample && resolve(undefined));
      world.#poll();
    });
    return world;
  }

  /** Whether the role of whoever signed in has a power. @param {Power} power */
  may(power) {
    return this.api.me.powers.includes(power);
  }

  /** Whether they may move this entity, or take it out of the world. @param {{template: string}} entity */
  mayMove({ template }) {
    const { service, behaviors } = this.template(template);
    return !service && (this.may("edit") || (this.may("move") && "player" in behaviors));
  }

  /** @param {string} name */
  template(name) {
    return this.definitions.templates[name] ?? UNKNOWN;
  }

  /** Whether a template is `kind`, or extends it. @param {string} template @param {string} kind */
  isA(template, kind) {
    return template === kind || Boolean(this.definitions.client.templates[template]?.extends.includes(kind));
  }

  /** @param {boolean} [always] Pictures may change while definitions do not. */
  async readDefinitions(always = false) {
    const text = await this.api.text("/admin/content");
    if (text === this.#definitionsText && !always) return;
    const [sprites, zones] = await Promise.all([Sprites.load(), this.#readZones()]);
    this.#definitionsText = text;
    this.definitions = JSON.parse(text);
    this.sprites = Object.assign(sprites, { templates: this.definitions.client.templates });
    this.zones = zones;
    this.emit("definitions");
  }

  /** @returns {Promise<Zone[]>} */
  async #readZones() {
    const { zones } = await this.api.get("/admin/zones");
    if (!zones.length) throw new Failure(503, { message: "No zone is running." });
    return zones;
  }

  async #poll() {
    for (let round = 0; ; round++) {
      let sample = null;
      try {
        if (!this.online || round % POLLS_BETWEEN_DEFINITIONS === 0) await this.readDefinitions();
        const [zones, metrics] = await Promise.all([this.#readZones(), this.api.text("/metrics")]);
        const names = (/** @type {Zone[]} */ all) => String(all.map(({ name }) => name));
        const opened = names(zones) !== names(this.zones);
        this.zones = zones;
        if (opened) this.emit("zones");
        sample = readMetrics(metrics, performance.now());
      } catch (error) {
        if (!(error instanceof Failure)) reportError(error);
      }
      this.online = sample !== null;
      this.emit("poll", sample);
      await sleep(POLL_MS);
      await whenVisible();
    }
  }
}
