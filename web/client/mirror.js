import { NO_CONTENT } from "./content.js";
import { Entity, glideOf } from "./entity.js";
import { facingOf } from "./glide.js";

/** @import { Content } from "./content.js" */
/** @typedef {{channel?: string, name?: string}} Line A chat line's channel and sender, if a script gave them. */
/**
 * @typedef {object} EntityEvents
 * @property {[entity: Entity]} appear
 * @property {[entity: Entity, why: "disappear" | "despawn" | "reset"]} disappear
 * @property {[entity: Entity, ms: number]} move
 * @property {[entity: Entity, changed: Record<string, any>]} update A removed entry is `undefined` in `changed`.
 * @property {[entity: Entity, amount: number, by: Entity | undefined]} damage
 * @property {[entity: Entity, by: Entity | undefined]} die
 * @property {[entity: Entity | undefined, text: string, line: Line]} chat The speaker may be out of view.
 */

/** Applies the server's messages to a copy of the entities in view. */
export class Mirror {
  /** @type {Map<string, Entity>} */
  entities = new Map();
  /** The player's entity. It stays one object through travel and reconnection. */
  me = new Entity("", () => ({}));
  #content = NO_CONTENT;
  #emit;
  /** @type {Map<string, string[]>} The `ref` properties of each template that has any. */
  #refs = new Map();
  /** @type {Set<Entity>} Those in view that can refer to another. */
  #referrers = new Set();
  /** @type {Set<Entity>} Those out of view that have not been dropped. */
  #kept = new Set();
  #needsSweep = false;

  /** @param {<Name extends keyof EntityEvents>(name: Name, ...args: EntityEvents[Name]) => void} emit */
  constructor(emit) {
    this.#emit = emit;
  }

  /** @returns {Content} */
  get content() {
    return this.#content;
  }

  set content(content) {
    this.#content = content;
    this.#refs.clear();
    for (const [name, { properties = {} }] of Object.entries(content.templates)) {
      const refs = Object.keys(properties).filter((property) => properties[property].type === "ref");
      if (refs.length) this.#refs.set(name, refs);
    }
    this.#referrers = new Set([...this.entities.values()].filter((one) => one.inView && this.#refs.has(one.template)));
    this.#needsSweep = true;
  }

  /** @param {any} message @param {number} now */
  apply(message, now) {
    const { type, id } = message;
    if (type === "welcome") {
      this.#forget(() => true);
      if (this.me.id !== id) this.me = this.#create(id);
    } else if (type === "zone") {
      this.#forget((entity) => !entity.definition.global);
    } else if (type === "spawn" || type === "appear") {
      this.#enter(message, now);
    } else if (type === "chat") {
      this.#emit("chat", this.entities.get(id), message.text, { channel: message.channel, name: message.name });
    } else {
      const entity = this.entities.get(id);
      if (entity) this.#change(entity, message, now);
    }
  }

  /** @param {string} id */
  #create(id) {
    return new Entity(id, () => this.#content.templates);
  }

  /** @param {any} message @param {number} now */
  #enter({ id, template, x, y, state }, now) {
    const entity = this.entities.get(id) ?? (id === this.me.id ? this.me : this.#create(id));
    if (entity.inView) this.#leave(entity, "reset");
    Object.assign(entity, { template, x, y, state, inView: true });
    glideOf(entity).head(entity, 0, now);
    this.entities.set(id, entity);
    this.#kept.delete(entity);
    if (this.#refs.has(template)) {
      this.#referrers.add(entity);
      this.#needsSweep = true;
    }
    this.#emit("appear", entity);
  }

  /** @param {Entity} entity @param {any} message @param {number} now */
  #change(entity, message, now) {
    const { state } = entity;
    switch (message.type) {
      case "move": {
        const facing = message.ms > 0 && facingOf(entity, message);
        if (facing && state.move) state.move.facing = facing;
        entity.x = message.x;
        entity.y = message.y;
        glideOf(entity).head(entity, message.ms, now);
        return this.#emit("move", entity, message.ms);
      }
      case "state_change":
        return this.#update(entity, { [message.behavior]: { ...state[message.behavior], state: message.state } });
      case "update": {
        const removed = (message.removed ?? []).map((/** @type {string} */ name) => [name, undefined]);
        return this.#update(entity, { ...Object.fromEntries(removed), ...message.state });
      }
      case "health_loss":
        this.#update(entity, { health: { ...state.health, current: message.current } });
        return this.#emit("damage", entity, message.amount, this.entities.get(message.by));
      case "die":
        return this.#emit("die", entity, this.entities.get(message.by));
      case "disappear":
      case "despawn":
        return this.#leave(entity, message.type);
    }
  }

  /** @param {Entity} entity @param {Record<string, any>} changed */
  #update(entity, changed) {
    for (const [name, value] of Object.entries(changed)) {
      if (value === undefined) delete entity.state[name];
      else entity.state[name] = value;
    }
    this.#needsSweep ||= this.#referrers.has(entity);
    this.#emit("update", entity, changed);
  }

  /** @param {Entity} entity @param {EntityEvents["disappear"][1]} why */
  #leave(entity, why) {
    const wasInView = entity.inView;
    entity.inView = false;
    this.#referrers.delete(entity);
    this.#needsSweep = true;
    if (why === "disappear") this.#kept.add(entity);
    else this.#drop(entity);
    if (wasInView) this.#emit("disappear", entity, why);
  }

  /** @param {Entity} entity */
  #drop(entity) {
    this.#kept.delete(entity);
    this.entities.delete(entity.id);
  }

  /** @param {(entity: Entity) => boolean} which */
  #forget(which) {
    for (const entity of this.entities.values()) if (which(entity)) this.#leave(entity, "reset");
  }

  /**
   * Drops each entity out of view that no chain of references reaches from one in view. Tracing, unlike counting,
   * also drops two that refer only to each other.
   */
  sweep() {
    if (!this.#needsSweep || !this.#kept.size) return;
    this.#needsSweep = false;
    const reached = new Set(this.#referrers);
    for (const entity of reached) {
      for (const property of this.#refs.get(entity.template) ?? []) {
        const target = this.entities.get(entity.state[property]);
        if (target && !target.inView) reached.add(target);
      }
    }
    for (const entity of this.#kept) if (!reached.has(entity)) this.#drop(entity);
  }
}
