/** @import { Entity } from "./entity.js" */

/** Something that the server asks of this client: a trade, or a script's `ask`. Only the first answer counts. */
export class Question {
  #answer;
  /** True once answered or withdrawn, or once the connection that asked it has gone. */
  closed = false;
  /** Why it was withdrawn: `timed_out`, `cancelled` or `ended`. @type {string | undefined} */
  reason;

  /**
   * @param {{req: unknown, action: string, args?: Record<string, any>, ms?: number}} message
   * @param {Entity | undefined} from
   * @param {(answer: object) => void} send
   */
  constructor({ req, action, args, ms }, from, send) {
    /** @readonly */
    this.action = action;
    /** @readonly @type {Record<string, any>} */
    this.args = args ?? {};
    /** Who asks, if in view. @readonly */
    this.from = from;
    /** When the server stops waiting, as `performance.now()`. @readonly */
    this.deadline = performance.now() + (ms ?? Infinity);
    this.#answer = (/** @type {object} */ answer) => {
      if (this.closed) return;
      this.closed = true;
      send({ ...answer, req });
    };
  }

  /** @param {unknown} [value] What the script's `ask` returns. */
  accept(value) {
    this.#answer({ type: "accepted", value });
  }

  /** @param {string} [reason] */
  refuse(reason) {
    this.#answer({ type: "refused", reason });
  }
}
