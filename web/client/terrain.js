/** @typedef {{x: number, y: number}} Tile */
/** @typedef {(x: number, y: number) => boolean} Solid Whether an entity blocks a tile. */

/** The larger of the two axis distances. @param {Tile} a @param {Tile} b */
export const distance = (a, b) => Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y));

/** @template {Uint8Array | Int32Array} T @param {number[]} runs `[value, count, ...]` @param {T} cells */
function expand(runs, cells) {
  for (let run = 0, at = 0; run < runs.length; run += 2) {
    cells.fill(Number(runs[run]), at, (at += runs[run + 1]));
  }
  return cells;
}

/** A zone's walls, levels and slopes, with the server's rule for a step. */
export class Terrain {
  #blocked;
  #levels;
  #slopes;

  /** @param {{width: number, height: number, dormouse: {blocked: number[], levels: number[], slopes: number[]}}} map */
  constructor({ width, height, dormouse }) {
    /** @readonly */
    this.width = width;
    /** @readonly */
    this.height = height;
    this.#blocked = expand(dormouse.blocked, new Uint8Array(width * height));
    this.#levels = expand(dormouse.levels, new Int32Array(width * height));
    this.#slopes = expand(dormouse.slopes, new Uint8Array(width * height));
  }

  /** For the library's own use, when a tile is painted. @param {Tile & {blocked: boolean, level?: number, slope?: boolean}} tile */
  set({ x, y, blocked, level = 0, slope = false }) {
    const at = y * this.width + x;
    [this.#blocked[at], this.#levels[at], this.#slopes[at]] = [Number(blocked), level, Number(slope)];
  }

  /** @param {number} x @param {number} y */
  contains(x, y) {
    return x >= 0 && y >= 0 && x < this.width && y < this.height;
  }

  /** On the map, and no wall. @param {number} x @param {number} y */
  isOpen(x, y) {
    return this.contains(x, y) && !this.#blocked[y * this.width + x];
  }

  /** @param {number} x @param {number} y */
  level(x, y) {
    return this.contains(x, y) ? this.#levels[y * this.width + x] : 0;
  }

  /** @param {number} x @param {number} y */
  isSlope(x, y) {
    return this.contains(x, y) && this.#slopes[y * this.width + x] !== 0;
  }

  /** @param {Tile} from @param {Tile} to @param {Solid} [solid] @returns {boolean} */
  canStep(from, to, solid = () => false) {
    if (distance(from, to) !== 1 || !this.isOpen(to.x, to.y) || solid(to.x, to.y)) return false;
    const rise = Math.abs(this.level(to.x, to.y) - this.level(from.x, from.y));
    if (from.x === to.x || from.y === to.y) {
      return rise === 0 || (rise === 1 && (this.isSlope(from.x, from.y) || this.isSlope(to.x, to.y)));
    }
    return (
      rise === 0 &&
      this.canStep(from, { x: to.x, y: from.y }, solid) &&
      this.canStep(from, { x: from.x, y: to.y }, solid)
    );
  }

  /**
   * Whether one who stands on `from` can ask things of an entity on `target`, which may be solid or in a wall.
   * @param {Tile} from @param {Tile} target @param {Solid} [solid]
   */
  inReach(from, target, solid = () => false) {
    if (distance(from, target) === 0) return true;
    const [start, end] = this.isOpen(target.x, target.y) ? [from, target] : [target, from];
    return this.canStep(start, end, (x, y) => (x !== end.x || y !== end.y) && solid(x, y));
  }
}
