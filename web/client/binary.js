/** The better first. An older server knows only the other. */
export const BINARY_PROTOCOLS = ["dormouse.binary.2", "dormouse.binary.1"];

const [JSON_OP, NAME_OP, PLACE_OP, PACE_OP, TRACK_OP] = [8, 9, 10, 11, 12];
const STEP_X = [0, 1, 1, 1, 0, -1, -1, -1];
const STEP_Y = [-1, -1, 0, 1, 1, 1, 0, -1];
const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Reads the binary frames of one connection, in either subprotocol. */
export class BinaryDecoder {
  /** @type {Map<number, {id: string, x: number, y: number, straight: number, diagonal: number}>} */
  #slots = new Map();

  /** Throws if the stream is broken. @param {Uint8Array} bytes @returns {any[]} The frame's messages. */
  decode(bytes) {
    let at = 0;
    const number = () => {
      // Multiplying, since shifts stop at 32 bits.
      for (let value = 0, scale = 1; at < bytes.length; scale *= 128) {
        const byte = bytes[at++];
        value += (byte & 127) * scale;
        if (byte < 128) return value;
      }
      throw new Error("The frame ends inside a number.");
    };
    const text = (/** @type {number} */ length) => {
      if (!(at + length <= bytes.length)) throw new Error("The frame ends inside a text.");
      return utf8.decode(bytes.subarray(at, (at += length)));
    };

    const messages = [];
    while (at < bytes.length) {
      const head = number();
      const op = head % 16;
      const n = Math.floor(head / 16);
      const slot = this.#slots.get(n);
      if (op === JSON_OP) {
        messages.push(JSON.parse(text(n)));
      } else if (op === NAME_OP && n <= this.#slots.size) {
        this.#slots.set(n, { id: text(number()), x: 0, y: 0, straight: 0, diagonal: 0 });
      } else if (op === TRACK_OP) {
        this.#slots.set(n, { x: number(), y: number(), straight: number(), diagonal: number(), id: text(number()) });
      } else if (slot && op === PACE_OP) {
        slot.straight = number();
        slot.diagonal = number();
      } else if (slot && op === PLACE_OP) {
        messages.push({ type: "move", id: slot.id, x: (slot.x = number()), y: (slot.y = number()), ms: number() });
      } else if (slot && op < STEP_X.length) {
        const ms = op % 2 ? slot.diagonal : slot.straight;
        messages.push({ type: "move", id: slot.id, x: (slot.x += STEP_X[op]), y: (slot.y += STEP_Y[op]), ms });
      } else {
        throw new Error(`Record ${op} of slot ${n} is not known.`);
      }
    }
    return messages;
  }
}
