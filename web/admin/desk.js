import { Emitter } from "../client/emitter.js";
import { readAddress, writeAddress } from "./address.js";
import { messageOf } from "./api.js";
import { Edits } from "./edits.js";
import { History } from "./history.js";
import { Selection } from "./selection.js";
import { toast } from "./toasts.js";
import { confirm, goodsText, nameOf } from "./widgets.js";

/** @import { Point } from "../render/grid.js" */
/** @import { Place, Values } from "./shapes.js" */
/** @import { World } from "./world.js" */
/** @typedef {{template: string, set: Values}} Brush What a click on the map places. */
/** @typedef {{zone: [], brush: [], reveal: [place: Place], focusMap: [], search: []}} Events */

/**
 * What the designer has in hand, and the commands that more than one panel gives.
 * @extends {Emitter<Events>}
 */
export class Desk extends Emitter {
  history = new History();
  /** @type {Brush | null} */
  brush = null;
  #zone = readAddress("zone");
  #busy = false;

  /** @param {World} world */
  constructor(world) {
    super();
    this.world = world;
    this.edits = new Edits(world, this.history);
    const selection = (this.selection = new Selection(world.api));
    selection.choose(readAddress("entity"));
    addEventListener("hashchange", () => {
      const id = readAddress("entity");
      this.showZone(readAddress("zone") ?? this.zone.name);
      if (id) this.visit(id);
    });
    world.on("poll", (sample) => sample && selection.refresh());
    world.on("definitions", () => {
      if (this.brush && !(this.brush.template in world.definitions.templates)) this.arm(null);
      this.emit("zone");
    });
    world.on("zones", () => this.emit("zone"));
    this.history.on("change", selection.refresh);
  }

  /** The zone on the map. */
  get zone() {
    const { zones, definitions } = this.world;
    const named = (/** @type {string | null} */ wanted) => zones.find(({ name }) => name === wanted);
    return named(this.#zone) ?? named(definitions.start.zone) ?? zones[0];
  }

  /** @param {string} name */
  showZone(name) {
    // A copy that has only just opened is shown once the next poll lists it.
    if (name === (this.#zone ?? this.zone.name)) return;
    writeAddress("zone", (this.#zone = name));
    this.emit("zone");
  }

  /** Brings a place to the middle of the map. @param {Place} place */
  reveal({ zone, x, y }) {
    this.showZone(zone);
    this.emit("reveal", { zone, x, y });
  }

  /** Selects an entity, wherever it is, and shows it. @param {string} id */
  async visit(id) {
    await this.attempt(async () => {
      const entity = await this.world.api.inspect(id);
      this.arm(null);
      this.selection.choose(id);
      if (!this.world.template(entity.template).service) this.reveal(entity);
    });
  }

  /** @param {string | null} template */
  arm(template) {
    if (template === (this.brush?.template ?? null)) return;
    this.brush = template ? { template, set: {} } : null;
    this.emit("brush");
  }

  /** Hands the keyboard to the map, or to the entity list. @param {"focusMap" | "search"} where */
  focus(where) {
    this.emit(where);
  }

  /** @param {Point} tile @param {boolean} keepBrush */
  async place({ x, y }, keepBrush) {
    const { brush } = this;
    if (!brush) return;
    const place = async () => {
      const id = await this.edits.place(brush.template, { zone: this.zone.name, x, y }, { ...brush.set });
      if (!keepBrush && this.brush === brush) this.arm(null);
      this.selection.choose(id);
    };
    await (keepBrush ? this.attempt(place) : this.#once(place));
  }

  async deleteSelected() {
    const { id } = this.selection;
    if (!id || this.brush) return;
    await this.#once(async () => {
      const entity = await this.world.api.inspect(id);
      if (!this.world.mayMove(entity)) return;
      const warning = entity.character
        ? "The player is disconnected. Their character is kept, and they can sign in again."
        : entity.items.length > 0 && `It holds ${goodsText(entity.items)}. Undo brings that back with it.`;
      const verb = entity.character ? "Remove" : "Delete";
      if (warning && !(await confirm(`${verb} ${nameOf(entity)}?`, warning, verb))) return;
      await this.edits.delete(id);
      if (this.selection.id === id) this.selection.choose(null);
      toast(`${verb}d ${nameOf(entity)}.`);
    });
  }

  /** Runs a command, unless the last such is still running, as in a double click. @param {() => Promise<unknown>} command */
  async #once(command) {
    if (this.#busy) return;
    this.#busy = true;
    await this.attempt(command);
    this.#busy = false;
  }

  /** @param {"undo" | "redo"} way */
  async step(way) {
    try {
      const step = await this.history.step(way);
      if (!step) return;
      this.selection.choose(step.id);
      toast(`${way === "undo" ? "Undid" : "Redid"}: ${step.label}`);
    } catch (error) {
      toast(`Could not ${way}: ${messageOf(error)}`, "bad");
    }
  }

  /** Runs a command that has no field of its own to show a refusal by. @param {() => Promise<unknown>} command */
  async attempt(command) {
    await command().catch((error) => toast(messageOf(error), "bad"));
  }
}
