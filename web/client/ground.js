import { Terrain } from "./terrain.js";

/**
 * @typedef {object} TileUpdate One cell of a tile layer, and the ground of its tile, as they are now.
 * @property {string} layer
 * @property {number} x
 * @property {number} y
 * @property {number} gid With Tiled's flips in its top bits. 0 is no tile.
 * @property {boolean} blocked
 * @property {number} [level]
 * @property {boolean} [slope]
 */

/** A zone's map and its terrain, kept true as tiles are painted. */
export class Ground {
  /** Tiled JSON; null until it has been fetched. @type {any} */
  map = null;
  /** @type {Terrain | null} */
  terrain = null;
  /** @type {TileUpdate[]} Heard before the map came. */
  #early = [];
  /** What undoes the first change to each cell, oldest first. @type {Map<string, TileUpdate>} */
  #undo = new Map();

  /** @param {any} map */
  open(map) {
    this.map = map;
    this.terrain = new Terrain(map);
    this.paint(this.#early.splice(0));
  }

  /** Gives those that were applied now. @param {TileUpdate[]} tiles */
  paint(tiles) {
    const { map, terrain } = this;
    if (!terrain) {
      for (const tile of tiles) this.#early.push(tile);
      return [];
    }
    return tiles.filter((tile) => {
      const { layer, x, y } = tile;
      const cells = map.layers.find((/** @type {any} */ it) => it.name === layer && it.data.length)?.data;
      if (!cells || !terrain.contains(x, y)) return false;
      const [at, key] = [y * terrain.width + x, `${x},${y},${layer}`];
      const was = { blocked: !terrain.isOpen(x, y), level: terrain.level(x, y), slope: terrain.isSlope(x, y) };
      if (!this.#undo.has(key)) this.#undo.set(key, { layer, x, y, gid: cells[at], ...was });
      cells[at] = tile.gid;
      terrain.set(tile);
      return true;
    });
  }

  /** Goes back to the map as it was fetched, as for another copy of its zone. Gives the tiles that changed. */
  reset() {
    this.#early = [];
    const tiles = this.paint([...this.#undo.values()].reverse());
    this.#undo.clear();
    return tiles;
  }
}
