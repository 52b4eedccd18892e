import { Account } from "./account.js";
import { fetchJson } from "./auth.js";
import { ContentCache } from "./content.js";
import { Emitter } from "./emitter.js";
import { Ground } from "./ground.js";
import { Link, retryDelay } from "./link.js";
import { Mirror } from "./mirror.js";
import { Question } from "./question.js";
import { Refusal } from "./refusal.js";
import { Scripts } from "./scripts.js";
import { Walker } from "./walker.js";

/** @import { Content, Stack, Store } from "./content.js" */
/** @import { Entity } from "./entity.js" */
/** @import { TileUpdate } from "./ground.js" */
/** @import { Terrain } from "./terrain.js" */
/** @import { EntityEvents } from "./mirror.js" */
/** @typedef {"connecting" | "online" | "reconnecting" | "closed"} Status */
/** @typedef {{name: string, width: number, height: number, map: string}} Zone */
/**
 * @typedef {object} Options
 * @property {string} [version] Your client's version, for the world's `min_version`.
 * @property {boolean} [binary] Whether to use the compact subprotocol. Default: true.
 * @property {boolean} [scripts] Whether to run the world's client scripts. Default: only in a browser.
 * @property {Store} [storage] Where to cache definitions. Default: `localStorage` in a browser, else memory.
 * @property {any} [WebSocket] The class to open sockets with.
 */
/** @typedef {{signal?: AbortSignal}} RequestOptions `signal` calls off a request that waits for another player. */
/**
 * @typedef {object} Traded The end of a gift to this player, or of a trade that they accepted.
 * @property {Entity | undefined} with
 * @property {Record<string, number>} got By name, or by a unique item's id.
 * @property {Record<string, number>} gave
 * @property {Record<string, Stack>} unique What each such id stands for.
 * @property {string} [reason] Why it failed, if it did.
 */
/** @typedef {{name: string, from: string, title?: string | null, body: any[] | null}} Panel With no `body`, it is hidden. */
/**
 * @typedef {object} SessionEvents
 * @property {[status: Status]} status
 * @property {[why: Refusal | null]} close For good. Null after `close()`.
 * @property {[content: Content]} content
 * @property {[zone: Zone]} zone
 * @property {[map: any]} map The zone's Tiled map has arrived.
 * @property {[tiles: TileUpdate[]]} tiles These have changed in `map` and `terrain`.
 * @property {[question: Question]} question
 * @property {[question: Question]} withdrawn
 * @property {[panel: Panel]} panel
 * @property {[name: string, entity: Entity | undefined]} sound
 * @property {[traded: Traded]} traded
 * @property {[script: string, error: unknown]} scriptError
 */
/** @typedef {EntityEvents & SessionEvents} Events */

const PROTOCOL = 1;

/** For `connect`: opens the socket, and settles once the player is in the world. @type {(game: Game) => Promise<void>} */
export let enter;

/**
 * One player's connection to a world. `connect` makes it.
 * @extends {Emitter<Events>}
 */
export class Game extends Emitter {
  /** @type {Status} */
  status = "connecting";
  /** @type {Zone} */
  zone = { name: "", width: 0, height: 0, map: "" };
  /** The zone as Tiled JSON; null while it loads. @type {any} */
  map = null;
  /** The zone's walls and levels; null while they load. @type {Terrain | null} */
  terrain = null;
  #ground = new Ground();
  #server;
  #cache;
  #link;
  #walker;
  #runsScripts;
  #mirror = new Mirror((name, ...args) => this.emit(name, .../** @type {any} */ (args)));
  #scripts = new Scripts((name, error) => {
    if (!this.emit("scriptError", name, error)) console.error(`client/${name}.js:`, error);
  });
  /** @type {Map<unknown, Question>} */
  #questions = new Map();
  /** @type {Promise<void>} Settles after the first try at the zone's map. */
  #mapTried = Promise.resolve();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #mapRetry;
  /** The server's clock, less `performance.now()`. */
  #clockOffset = Date.now() - performance.now();

  static {
    enter = async (game) => {
      await new Promise((resolve, reject) => {
        game.on("status", (status) => status === "online" && resolve(null));
        game.on("close", reject);
        game.#link.open();
      });
      await Promise.all([game.#mapTried, game.#scripts.ready]);
    };
  }

  /** @param {URL} server @param {string} token @param {Options} options */
  constructor(server, token, { version, binary = true, scripts = Boolean(globalThis.document), storage, WebSocket }) {
    super();
    /** @readonly */
    this.account = new Account(server, token);
    this.#server = server;
    this.#runsScripts = scripts;
    this.#cache = new ContentCache(server, storage);
    this.#mirror.content = this.#cache.read();
    const url = new URL("ws", server.href.replace(/^http/, "ws"));
    this.#link = new Link(
      url,
      { Socket: WebSocket, binary },
      {
        hello: () => ({
          type: "hello",
          protocol: PROTOCOL,
          token: (token = this.token),
          version,
          content: this.content.content || undefined,
        }),
        receive: (messages) => this.#receive(messages),
        hasNewToken: () => this.account.replaces(token),
        isIdle: () => !this.#questions.size && !this.me.isMoving(),
        lost: () => this.#setStatus("reconnecting"),
        ended: (why) => {
          clearTimeout(this.#mapRetry);
          this.#setStatus("closed");
          this.emit("close", why);
        },
      },
    );
    this.#walker = new Walker(this, (action, args) => this.#link.request({ type: "action_requested", action, args }));
    this.on("appear", (entity) => this.#scripts.call(entity, "onAppear", entity));
    this.on("update", (entity, changed) => this.#scripts.call(entity, "onUpdate", entity, changed));
  }

  /** Signs this character in again: `connect(url, { token })`. A change of password changes it. */
  get token() {
    return this.account.token;
  }

  /** The player's own entity. */
  get me() {
    return this.#mirror.me;
  }

  /** By id: every entity in view, and those out of view that another refers to. @returns {ReadonlyMap<string, Entity>} */
  get entities() {
    return this.#mirror.entities;
  }

  /** The world's definitions. */
  get content() {
    return this.#mirror.content;
  }

  /** The server's clock, in milliseconds from the Unix epoch, which an effect's `until` is counted by. */
  now() {
    return performance.now() + this.#clockOffset;
  }

  /** Asks the player's own entity, and gives its answer's value. Rejects with a `Refusal`.
   * @param {string} action @param {object} [args] @param {RequestOptions} [options] */
  act(action, args, { signal } = {}) {
    if (action === "walk" || action === "stop") this.#walker.interrupt();
    return this.#link.request({ type: "action_requested", action, args }, signal);
  }

  /** Asks another entity, from where the player stands.
   * @param {Entity | string} target @param {string} interaction @param {object} [args] @param {RequestOptions} [options] */
  interact(target, interaction, args, { signal } = {}) {
    const id = typeof target === "string" ? target : target.id;
    return this.#link.request({ type: "interaction_requested", target: id, interaction, args }, signal);
  }

  /** Sets a property that has `authority = "client"`. @param {string} property @param {unknown} value */
  set(property, value) {
    return this.#link.request({ type: "set", property, value });
  }

  /** Walks to a tile, and shows the first step at once. @param {number} x @param {number} y
   * @returns {Promise<boolean>} Once the walk is over: whether the player arrived. */
  walk(x, y) {
    return this.#walker.walk({ x, y }, this.#walker.interrupt());
  }

  /** As `walk`, but to a wall or beyond one it gets as near as it can. @param {number} x @param {number} y */
  walkTowards(x, y) {
    return this.#walker.walkTowards({ x, y }, this.#walker.interrupt());
  }

  /** Keeps walking one way, as for a held key, until told otherwise. `steer(0, 0)` ends it. @param {number} dx @param {number} dy */
  steer(dx, dy) {
    const signal = this.#walker.interrupt();
    if (dx || dy) void this.#walker.steer(Math.sign(dx), Math.sign(dy), signal);
  }

  /** Walks up to an entity. @param {Entity} target @returns {Promise<boolean>} False if another walk took over. */
  approach(target) {
    return this.#approach(target, 1, this.#walker.interrupt());
  }

  /** Walks up to an entity, then asks it. @param {Entity} target @param {string} interaction @param {object} [args]
   * @param {RequestOptions} [options] @returns {Promise<boolean>} True once accepted; false if another walk took over first. */
  async use(target, interaction, args, options) {
    const range = interaction === "attack" ? (this.me.get("ability.range") ?? 1) : 1;
    const intent = this.#walker.interrupt();
    const stop = () => intent.aborted || this.act("stop").catch(() => {});
    options?.signal?.addEventListener("abort", stop, { signal: intent });
    try {
      if (!(await this.#approach(target, range, intent))) return false;
      await this.interact(target, interaction, args, options);
    } catch (error) {
      // The target stepped away meanwhile, or a wall is in the line of fire: close in once more. But not if the player
      // has moved on, nor with a trade, where `too_far` means that one of the two has walked away from it.
      const stillWanted = !intent.aborted && interaction !== "trade";
      if (!(error instanceof Refusal) || error.reason !== "too_far" || !stillWanted) throw error;
      if (!(await this.#approach(target, 1, intent))) return false;
      await this.interact(target, interaction, args, options);
    } finally {
      options?.signal?.removeEventListener("abort", stop);
    }
    return true;
  }

  /** Offers a click on an entity to its client scripts' `onInteract`. @param {Entity} entity @returns {boolean} Whether one took it. */
  activate(entity) {
    return this.#scripts.call(entity, "onInteract", entity, this).some((result) => result !== false);
  }

  /** Runs the `draw` of an entity's client scripts. @param {Entity} entity @param {any} canvas A 2D context. @param {number} now */
  draw(entity, canvas, now) {
    this.#scripts.call(entity, "draw", entity, canvas, now, this);
  }

  /** Leaves the world. @returns {Promise<void>} */
  close() {
    return new Promise((resolve) => {
      if (this.status === "closed") return resolve();
      this.on("close", () => resolve());
      this.#link.close();
    });
  }

  /** @param {Entity} target @param {number} range @param {AbortSignal} signal */
  async #approach(target, range, signal) {
    if (!this.terrain) await this.#mapTried;
    await this.#walker.approach(target, range, signal);
    return !signal.aborted;
  }

  /** @param {any[]} messages */
  #receive(messages) {
    const now = performance.now();
    for (const message of messages) {
      this.#mirror.apply(message, now);
      this.#apply(message);
    }
    this.#mirror.sweep();
    if (this.status !== "online" && messages.some(({ type, id }) => type === "spawn" && id === this.me.id)) {
      this.#setStatus("online");
    }
  }

  /** What is not about one entity. @param {any} message */
  #apply(message) {
    switch (message.type) {
      case "welcome":
        if (message.now) this.#clockOffset = message.now - performance.now();
        return message.content === this.content.content && this.#loadScripts();
      case "content":
        return this.#define(message);
      case "zone":
        return this.#enterZone(message);
      case "tiles":
        return this.#tellPainted(this.#ground.paint(message.tiles));
      case "action_requested":
        return void this.#ask(message);
      case "withdrawn":
        return this.#withdraw(message);
      case "panel":
        return this.emit("panel", message);
      case "sound":
        return this.emit("sound", message.name, this.entities.get(message.id));
      case "traded": {
        const { got = {}, gave = {}, unique = {}, reason } = message;
        return this.emit("traded", { with: this.entities.get(message.with), got, gave, unique, reason });
      }
    }
  }

  /** @param {Status} status */
  #setStatus(status) {
    if (status === this.status) return;
    this.status = status;
    if (status !== "online") {
      // The server stopped waiting for these when the socket dropped, and may use their numbers again.
      for (const question of this.#questions.values()) question.closed = true;
      this.#questions.clear();
    }
    this.emit("status", status);
  }

  /** @param {Content} content */
  #define(content) {
    this.#mirror.content = content;
    this.#cache.write(content);
    this.#loadScripts();
    this.emit("content", content);
  }

  #loadScripts() {
    if (this.#runsScripts) this.#scripts.load(this.content.scripts, this.#mirror.entities);
  }

  /** @param {Zone} zone */
  #enterZone({ name, width, height, map }) {
    const known = map === this.zone.map;
    this.zone = { name, width, height, map };
    if (known) {
      this.#tellPainted(this.#ground.reset());
    } else {
      this.#ground = new Ground();
      this.map = this.terrain = null;
      this.#mapTried = this.#loadMap(map, 0);
    }
    this.emit("zone", this.zone);
  }

  /** @param {TileUpdate[]} tiles */
  #tellPainted(tiles) {
    if (tiles.length) this.emit("tiles", tiles);
  }

  /** @param {string} url @param {number} failures */
  async #loadMap(url, failures) {
    clearTimeout(this.#mapRetry);
    // Relative to the server's address, which behind a proxy may have a path of its own.
    const map = await fetchJson(new URL(url.replace(/^\//, ""), this.#server)).catch(() => null);
    if (url !== this.zone.map || this.status === "closed" || this.map) return;
    if (map) {
      this.#ground.open(map);
      this.terrain = this.#ground.terrain;
      this.emit("map", (this.map = map));
    } else {
      this.#mapRetry = setTimeout(() => this.#loadMap(url, failures + 1), retryDelay(failures));
    }
  }

  /** @param {{req: unknown, reason?: string}} message */
  #withdraw({ req, reason }) {
    const question = this.#questions.get(req);
    if (!question) return;
    this.#questions.delete(req);
    Object.assign(question, { closed: true, reason });
    this.emit("withdrawn", question);
  }

  /** Offers a question to the asker's scripts, then the player's, then the listeners. @param {any} message */
  async #ask(message) {
    const question = new Question(message, this.entities.get(message.from), (answer) => {
      this.#questions.delete(message.req);
      this.#link.send(answer);
    });
    this.#questions.set(message.req, question);
    await this.#scripts.ready;
    for (const entity of new Set([question.from ?? this.me, this.me])) {
      if (question.closed || this.#scripts.call(entity, "onAction", question, this).some(Boolean)) return;
    }
    if (!question.closed && !this.emit("question", question)) question.refuse("unavailable");
  }
}
