import { Failure, entityRoute } from "./api.js";
import { same } from "./forms/loose.js";
import { overridesOf } from "./forms/specs.js";
import { Declined } from "./history.js";
import { confirm, goodsText, nameOf } from "./widgets.js";

/** @import { History } from "./history.js" */
/** @import { Inspection, Place, Values } from "./shapes.js" */
/** @import { World } from "./world.js" */

/** A property, or a behavior's setting, as it stands. @param {Inspection} entity @param {string} path */
function valueOf({ state, settings }, path) {
  const [name, key] = path.split(".");
  return (key === undefined ? state[name] : settings[name]?.[key]) ?? null;
}

/** What has become of an entity that would be lost with it, in a sentence. @param {Inspection} then @param {Inspection} now */
function changeSince(then, now) {
  if (now.items.length && !same(then.items, now.items)) return `It now holds ${goodsText(now.items)}.`;
  const design = (/** @type {Inspection} */ { home, kept, settings }) => [home, kept, settings];
  return same(design(then), design(now)) ? "" : "Someone else has edited it since.";
}

/** Each change that the console can make to the world, with its opposite. Neither overwrites a later change. */
export class Edits {
  #api;
  #history;

  /** @param {World} world @param {History} history */
  constructor(world, history) {
    this.#api = world.api;
    this.#history = history;
  }

  /** Gives the new entity's id. @param {string} template @param {Place} place @param {Values} set */
  async place(template, place, set) {
    let id = "";
    await this.#history.record(async () => {
      ({ id } = await this.#api.send("POST", "/admin/entities", { template, ...place, set, keep: true }));
      // It may have ended as it started.
      const entity = await this.#api.inspect(id).catch(() => null);
      const { remove, restore } = this.#life(id, entity);
      return { id, label: `place ${template}`, undo: remove, redo: restore };
    });
    return id;
  }

  /** A player is only sent out of the world, which cannot be undone. @param {string} id */
  delete(id) {
    return this.#history.record(async () => {
      const { remove, restore } = this.#life(id, null);
      const { template, character } = await remove();
      return character ? null : { id, label: `delete ${template}`, undo: restore, redo: remove };
    });
  }

  /** @param {string} id @param {(from: Place) => Partial<Place>} destination Asked once earlier edits are done. */
  move(id, destination) {
    return this.#history.record(async () => {
      const { template, zone, x, y, home, character } = await this.#api.inspect(id);
      const from = { zone, x, y };
      const to = { ...from, ...destination(from) };
      await this.#patch(id, to);
      // A creature that was caught on its rounds goes back to where those begin.
      const back = character ? from : home;
      return {
        id,
        label: `move ${template}`,
        undo: () => this.#patch(id, { ...back, expect: { home: to } }),
        redo: () => this.#patch(id, { ...to, expect: { home: back } }),
      };
    });
  }

  /** @param {string} id @param {string} path @param {unknown} value */
  set(id, path, value) {
    return this.#history.record(async () => {
      const before = await this.#api.inspect(id);
      const [old, now] = [{ [path]: valueOf(before, path) }, { [path]: value }];
      await this.#patch(id, { set: now, keep: true });
      const back = Object.hasOwn(before.kept, path)
        ? { set: { [path]: before.kept[path] }, keep: true }
        : { set: old, forget: [path] };
      return {
        id,
        label: `set ${path}`,
        undo: () => this.#patch(id, { ...back, expect: { set: now } }),
        redo: () => this.#patch(id, { set: now, keep: true, expect: { set: back.set } }),
      };
    });
  }

  /**
   * Adds a behavior, removes one, or swaps one for another or for itself with other settings.
   * @param {string} id @param {{remove?: string, add?: string, settings?: Values}} change
   */
  refit(id, { remove, add, settings = {} }) {
    const send = (/** @type {string} */ method, /** @type {string} */ name, /** @type {unknown} */ body = undefined) =>
      this.#api.send(method, entityRoute(id, name), body);
    return this.#history.record(async () => {
      const before = await this.#api.inspect(id);
      const putBack = (/** @type {string} */ name) =>
        before.behaviors.includes(name) ? send("PUT", name, overridesOf(before.set, name)) : send("DELETE", name);
      const drops = remove !== add && remove;
      const apply = async () => {
        if (add) await send("PUT", add, settings);
        try {
          if (drops) await send("DELETE", drops);
        } catch (error) {
          if (add) await putBack(add);
          throw error;
        }
      };
      await apply();
      const after = await this.#api.inspect(id);
      const names = new Set([...before.behaviors, ...after.behaviors]);
      const touched = [...names].filter((name) => !same(before.settings[name], after.settings[name]));
      const require = async (/** @type {Inspection} */ expected) => {
        const { settings } = await this.#api.inspect(id);
        const changed = touched.find((name) => !same(settings[name], expected.settings[name]));
        if (changed) throw new Failure(409, { reason: "changed", message: `\`${changed}\` has been changed since.` });
      };
      const undo = async () => {
        await require(after);
        if (drops) await putBack(drops);
        // Behaviors that only the removed one needed went with it, and have come back without their values.
        const lost = Object.entries(before.set).filter(
          ([path]) => path.includes(".") && !after.behaviors.includes(path.split(".")[0]),
        );
        if (drops && lost.length) await this.#patch(id, { set: Object.fromEntries(lost) });
        if (add) await putBack(add);
      };
      const redo = () => require(before).then(apply);
      return { id, label: `${add ? (remove ? "swap" : "add") : "remove"} ${remove ?? add}`, undo, redo };
    });
  }

  /** The two halves of placing or deleting. @param {string} id @param {Inspection | null} known As this tab left it. */
  #life(id, known) {
    return {
      remove: async () => {
        const entity = await this.#api.inspect(id);
        const change = known && changeSince(known, entity);
        if (change && !(await confirm(`Delete ${nameOf(entity)}?`, change, "Delete"))) throw new Declined();
        await this.#api.send("DELETE", `${entityRoute(id)}?undoable=true`);
        return (known = entity);
      },
      restore: () => this.#api.send("POST", `${entityRoute(id)}/restore`),
    };
  }

  /** @param {string} id @param {unknown} patch */
  #patch(id, patch) {
    return this.#api.send("PATCH", entityRoute(id), patch);
  }
}
