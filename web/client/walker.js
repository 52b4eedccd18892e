import { glideOf } from "./entity.js";
import { facingOf } from "./glide.js";
import { findPath, nearestTile } from "./path.js";
import { Refusal } from "./refusal.js";
import { distance } from "./terrain.js";

/** @import { Entity } from "./entity.js" */
/** @import { Game } from "./game.js" */
/** @import { Solid, Tile } from "./terrain.js" */

/** How long a step that the server refused takes to slide back. */
const CORRECTION_MS = 120;
/** The server does not announce a walk that was cut short. One whose next step is this overdue has ended. */
const OVERDUE_MS = 1500;
/** A held direction asks for its next step this long, plus the round trip, before the present one ends. */
const STEER_LEAD_MS = 60;
/** How often a held direction that leads nowhere is tried again. */
const STEER_RETRY_MS = 120;
/** Walks towards one target that may end short of it before the server is asked regardless. */
const APPROACH_TRIES = 3;

/** Moves the player. It has one intent at a time: each new one ends the last. */
export class Walker {
  #game;
  #send;
  #intent = new AbortController();
  /** @type {Tile | null} The step that is shown though the server has not yet made it. */
  #guess = null;
  /** The pace of the latest step, which knows of changes to the template's `step_ms`. */
  #stepMs = 0;
  #roundTripMs = 0;

  /** @param {Game} game @param {(action: string, args?: object) => Promise<void>} send */
  constructor(game, send) {
    this.#game = game;
    this.#send = send;
    game.on("move", (entity, ms) => {
      if (entity !== game.me) return;
      this.#guess = null;
      if (ms > 0) this.#stepMs = entity.facing.length > "north".length ? ms / Math.SQRT2 : ms;
    });
    game.on("die", (entity) => entity === game.me && this.interrupt());
    game.on("zone", () => this.interrupt());
    game.on("status", () => this.interrupt());
  }

  /** Ends the present intent. @returns {AbortSignal} Tells the next one when it has been ended in its turn. */
  interrupt() {
    this.#intent.abort();
    this.#intent = new AbortController();
    return this.#intent.signal;
  }

  /** @param {Tile} goal @param {AbortSignal} signal @returns {Promise<boolean>} Whether the player arrived. */
  async walk(goal, signal) {
    const path = this.#isStill() ? this.#pathTo(goal) : null;
    return (await this.#follow(goal, path?.[0], signal)) && this.#finishStep(signal);
  }

  /** As `walk`, but where there is no way it gets as near as it can. @param {Tile} goal @param {AbortSignal} signal */
  async walkTowards(goal, signal) {
    try {
      return await this.walk(goal, signal);
    } catch (error) {
      const { me, terrain } = this.#game;
      if (!(error instanceof Refusal) || error.reason !== "unreachable" || !terrain) throw error;
      if (signal.aborted) return false;
      const nearest = nearestTile(terrain, me, goal, this.#solids());
      if (nearest === me && distance(me, goal) > 1 && this.#isStill()) throw error;
      return this.walk({ x: nearest.x, y: nearest.y }, signal);
    }
  }

  /**
   * Brings the target within `range`, following it as it moves. Where no way is found it stays put, since a script
   * may take requests from afar, and otherwise the server's refusal is the right answer.
   * @param {Entity} target @param {number} range @param {AbortSignal} signal
   */
  async approach(target, range, signal) {
    for (let tries = 0; tries < APPROACH_TRIES && target.inView && !signal.aborted;) {
      const { me } = this.#game;
      const path = this.#pathTo(target, true);
      if (!path) return;
      const inRange = (/** @type {Tile} */ tile) => range > 1 && distance(tile, target) <= range;
      const goal = [me, ...path].find(inRange) ?? path.at(-1) ?? me;
      const seen = { x: target.x, y: target.y };
      const moved = () => !target.inView || distance(seen, target) > 0;
      // Even on the goal, an earlier walk may still be under way and must end here.
      const arrived = (goal === me && this.#isStill()) || (await this.#follow(goal, path[0], signal, moved));
      // A target that can walk may be gone by the end of the step.
      if (arrived && !moved()) return void (target.state.move || (await this.#finishStep(signal)));
      if (!moved()) tries++;
    }
  }

  /** Walks in a direction until the intent ends, sliding along walls. @param {number} dx @param {number} dy @param {AbortSignal} signal */
  async steer(dx, dy, signal) {
    while (!signal.aborted) {
      const { me, terrain } = this.#game;
      const lead = this.#roundTripMs + STEER_LEAD_MS;
      await this.#wait(
        signal,
        () => false,
        () => glideOf(me).end - lead,
      );
      if (signal.aborted) return;
      const solid = this.#solids();
      const ways = [
        [dx, dy],
        [dx, 0],
        [0, dy],
      ].map(([across, down]) => ({ x: me.x + across, y: me.y + down }));
      const allowed = dx && dy && !this.#stepsDiagonally() ? ways.slice(1) : ways;
      const next = allowed.find((tile) => terrain?.canStep(me, tile, solid));
      // A refused step, say while dead, is no error: the key is just being held against something.
      if (next && (await this.#follow(next, next, signal).catch(() => false))) continue;
      const retry = performance.now() + STEER_RETRY_MS;
      await this.#wait(
        signal,
        () => false,
        () => retry,
      );
    }
  }

  #stepsDiagonally() {
    return this.#game.me.get("move.diagonal") !== false;
  }

  #isStill() {
    return !this.#guess && performance.now() >= glideOf(this.#game.me).end;
  }

  /** As the server does, it goes round a portal unless that is the goal or the only way. @param {Tile} goal */
  #pathTo(goal, beside = false) {
    const { me, terrain } = this.#game;
    if (!terrain) return null;
    const diagonal = this.#stepsDiagonally();
    const find = (/** @type {Solid} */ solid) => findPath(terrain, me, goal, { solid, beside, diagonal });
    const isPortal = (/** @type {Entity} */ one) => "portal" in one.definition.behaviors && distance(one, goal) > 0;
    const direct = find(this.#solids());
    const crossesOne =
      direct &&
      [...this.#game.entities.values()].some(
        (one) => isPortal(one) && direct.some((tile) => distance(tile, one) === 0),
      );
    return (crossesOne && find(this.#solids(isPortal))) || direct;
  }

  /** @param {(entity: Entity) => boolean} [avoids] What else counts as solid. @returns {Solid} */
  #solids(avoids) {
    const width = this.#game.terrain?.width ?? 0;
    const tiles = new Set();
    for (const entity of this.#game.entities.values()) {
      if (entity.inView && (entity.state.solid?.on || avoids?.(entity))) tiles.add(entity.y * width + entity.x);
    }
    return (x, y) => tiles.has(y * width + x);
  }

  /**
   * Asks for a walk, and waits until its last step begins.
   * @param {Tile} tile @param {Tile | undefined} first @param {AbortSignal} signal @param {() => boolean} [abandon]
   */
  async #follow({ x, y }, first, signal, abandon = () => false) {
    const { me } = this.#game;
    const goal = { x, y };
    const asked = performance.now();
    const predicts = first && distance(me, goal) > 0 && this.#isStill() && me.state.health?.current !== 0;
    // Many walks are equally short. Asking for the shown step by itself makes the server begin with the same one.
    const step = predicts ? this.#predict(first) : null;
    await Promise.all([step, step && first && distance(first, goal) === 0 ? null : this.#send("walk", goal)]);
    const answered = performance.now();
    this.#roundTripMs += (answered - asked - this.#roundTripMs) / 4;
    const arrived = () => distance(me, goal) === 0;
    await this.#wait(
      signal,
      () => arrived() || abandon(),
      () => Math.max(answered, glideOf(me).end) + OVERDUE_MS,
    );
    return !signal.aborted && arrived();
  }

  /** Shows a step at once, and takes it back unless the server makes one. @param {Tile} tile */
  async #predict(tile) {
    const { me } = this.#game;
    const glide = glideOf(me);
    const pace = this.#stepMs || me.get("move.step_ms");
    if (pace) {
      this.#guess = tile;
      glide.head(tile, pace * Math.hypot(tile.x - me.x, tile.y - me.y), performance.now());
      glide.guessedFacing = facingOf(me, tile);
    }
    const correct = () => {
      if (this.#guess !== tile) return;
      this.#guess = null;
      glide.head(me, CORRECTION_MS, performance.now());
    };
    try {
      await this.#send("walk", tile);
    } catch (refusal) {
      correct();
      throw refusal;
    }
    // The server's step comes before its answer, unless it is still finishing the one before.
    if (this.#guess === tile) setTimeout(correct, pace);
  }

  /** @param {AbortSignal} signal */
  async #finishStep(signal) {
    const { end } = glideOf(this.#game.me);
    await this.#wait(
      signal,
      () => false,
      () => end,
    );
    return !signal.aborted;
  }

  /**
   * Waits until `done` holds, the time `deadline` has come, or the intent ends. Both are read again as entities move.
   * @param {AbortSignal} signal @param {() => boolean} done @param {() => number} deadline
   * @returns {Promise<void>}
   */
  #wait(signal, done, deadline) {
    return new Promise((resolve) => {
      /** @type {ReturnType<typeof setTimeout> | undefined} */
      let timer;
      const finish = () => {
        clearTimeout(timer);
        for (const stop of stops) stop();
        signal.removeEventListener("abort", finish);
        resolve();
      };
      const check = () => {
        const left = deadline() - performance.now();
        if (signal.aborted || done() || left <= 0) finish();
        else timer = setTimeout(check, left);
      };
      const stops = [
        this.#game.on("move", () => done() && finish()),
        this.#game.on("disappear", () => done() && finish()),
      ];
      signal.addEventListener("abort", finish);
      check();
    });
  }
}
