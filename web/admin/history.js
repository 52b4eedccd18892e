import { Emitter } from "../client/emitter.js";
import { Failure } from "./api.js";

/** @typedef {{id: string, label: string, undo: () => Promise<unknown>, redo: () => Promise<unknown>}} Step */
/** @typedef {{change: []}} Events */

const MOST_STEPS = 200;

/** A step asked a question, and the answer was no. */
export class Declined extends Error {}

/**
 * Runs edits one at a time, in the order asked, and undoes and redoes them.
 * @extends {Emitter<Events>}
 */
export class History extends Emitter {
  /** @type {Step[]} */
  done = [];
  /** @type {Step[]} */
  undone = [];
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /** @param {() => Promise<Step | null>} edit Makes the change, and gives null if it cannot be undone. */
  record(edit) {
    return this.#inTurn(async () => {
      const step = await edit();
      if (!step) return;
      this.done = [...this.done, step].slice(-MOST_STEPS);
      this.undone = [];
    });
  }

  /** Gives the step, or nothing if there is none or it was declined. @param {"undo" | "redo"} way */
  step(way) {
    return this.#inTurn(async () => {
      const [from, to] = way === "undo" ? [this.done, this.undone] : [this.undone, this.done];
      const step = from.at(-1);
      if (!step) return;
      try {
        await step[way]();
      } catch (error) {
        if (error instanceof Declined) return;
        // A step that the world has outgrown must not block those behind it.
        if (!(error instanceof Failure && error.passing)) from.pop();
        throw error;
      }
      from.pop();
      to.push(step);
      return step;
    });
  }

  /** @template T @param {() => Promise<T>} work */
  #inTurn(work) {
    const result = this.#queue.then(work).finally(() => this.emit("change"));
    this.#queue = result.catch(() => {});
    return result;
  }
}
