/** @import { Box } from "./grid.js" */

const BUCKET_PIXELS = 256;
/** One that spans more buckets than this is kept in a list of its own, which every search reads. */
const MOST_BUCKETS = 64;

/** @param {Box} a @param {Box} b */
export const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** @param {Box} box @param {number} x @param {number} y @returns {Box} */
export const moved = ({ left, top, right, bottom }, x, y) => ({
  left: left + x,
  top: top + y,
  right: right + x,
  bottom: bottom + y,
});

/** The keys of the buckets under a box, or null if they are too many. @param {Box} box @param {number} most */
function bucketsOf({ left, top, right, bottom }, most) {
  const [west, north, east, south] = [left, top, right, bottom].map((edge) => Math.floor(edge / BUCKET_PIXELS));
  if (!((east - west + 1) * (south - north + 1) <= most)) return null;
  const keys = [];
  for (let y = 0; y <= south - north; y++) for (let x = 0; x <= east - west; x++) keys.push(`${west + x},${north + y}`);
  return keys;
}

/** Finds the things whose boxes overlap a box, without reading them all. @template {{box: Box}} T */
export class BoxIndex {
  /** @type {T[]} */
  #all = [];
  /** @type {Map<string, number[]>} */
  #buckets = new Map();
  /** @type {number[]} */
  #large = [];

  /** @param {T} thing */
  add(thing) {
    const index = this.#all.push(thing) - 1;
    const keys = bucketsOf(thing.box, MOST_BUCKETS);
    if (!keys) this.#large.push(index);
    for (const key of keys ?? []) {
      if (!this.#buckets.get(key)?.push(index)) this.#buckets.set(key, [index]);
    }
  }

  /** In the order that they were added. @param {Box} box */
  within(box) {
    const keys = bucketsOf(box, this.#buckets.size);
    const near = keys && new Set([...this.#large, ...keys.flatMap((key) => this.#buckets.get(key) ?? [])]);
    const things = near ? [...near].sort((a, b) => a - b).map((index) => this.#all[index]) : this.#all;
    return things.filter((thing) => overlap(thing.box, box));
  }
}
