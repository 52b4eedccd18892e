import { distance } from "./terrain.js";

/** @import { Solid, Terrain, Tile } from "./terrain.js" */
/** @typedef {{tile: Tile, cost: number, estimate: number, from: Node | null}} Node */

/** Tiles that one search may expand. A goal that costs more is left to the server. */
const SEARCH_BUDGET = 20_000;

/** The length of the shortest walk on open ground. @param {Tile} a @param {Tile} b @param {number} slack
 * @param {number} corner The cost of one tile across and one down. */
function openLength(a, b, slack, corner) {
  const across = Math.max(0, Math.abs(a.x - b.x) - slack);
  const down = Math.max(0, Math.abs(a.y - b.y) - slack);
  return Math.max(across, down) + (corner - 1) * Math.min(across, down);
}

/** A binary heap that gives the lowest estimate first. */
class Frontier {
  /** @type {Node[]} */
  #heap = [];

  /** @param {Node} node */
  push(node) {
    const heap = this.#heap;
    let at = heap.length;
    for (; at > 0 && heap[(at - 1) >> 1].estimate > node.estimate; at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
    heap[at] = node;
  }

  /** @returns {Node | undefined} */
  pop() {
    const heap = this.#heap;
    const [best] = heap;
    const last = heap.pop();
    if (!last || !heap.length) return best;
    let at = 0;
    for (let child = 1; child < heap.length; at = child, child = 2 * at + 1) {
      if (child + 1 < heap.length && heap[child + 1].estimate < heap[child].estimate) child++;
      if (heap[child].estimate >= last.estimate) break;
      heap[at] = heap[child];
    }
    heap[at] = last;
    return best;
  }
}

/**
 * A shortest walk, by A*. `beside` ends it on the nearest tile that has the goal in reach.
 * @param {Terrain} terrain @param {Tile} from @param {Tile} goal @param {{solid: Solid, beside?: boolean, diagonal?: boolean}} options
 * @returns {Tile[] | null} The tiles after `from`.
 */
export function findPath(terrain, from, goal, { solid, beside = false, diagonal = true }) {
  if (!beside && (!terrain.isOpen(goal.x, goal.y) || solid(goal.x, goal.y))) return null;
  for (const node of search(terrain, from, goal, solid, Number(beside), diagonal)) {
    if (beside ? terrain.inReach(node.tile, goal, solid) : distance(node.tile, goal) === 0) return trace(node);
  }
  return null;
}

/**
 * The tile nearest to a goal of those that can be walked to. Of several that touch it, the one that is soonest reached.
 * @param {Terrain} terrain @param {Tile} from @param {Tile} goal @param {Solid} solid
 */
export function nearestTile(terrain, from, goal, solid) {
  const gap = (/** @type {Tile} */ { x, y }) => Math.hypot(x - goal.x, y - goal.y);
  let best = from;
  for (const { tile } of search(terrain, from, goal, solid, 1)) {
    if (distance(tile, goal) <= 1) return tile;
    if (gap(tile) < gap(best)) best = tile;
  }
  return best;
}

/**
 * The tiles that A* expands on its way to within `slack` of the goal.
 * @param {Terrain} terrain @param {Tile} from @param {Tile} goal @param {Solid} solid @param {number} slack
 */
function* search(terrain, from, goal, solid, slack, diagonal = true) {
  const frontier = new Frontier();
  const costs = new Map([[from.y * terrain.width + from.x, 0]]);
  frontier.push({ tile: from, cost: 0, estimate: 0, from: null });
  for (let budget = SEARCH_BUDGET, node; budget > 0 && (node = frontier.pop()); budget--) {
    const { tile } = node;
    yield node;
    for (let y = tile.y - 1; y <= tile.y + 1; y++) {
      for (let x = tile.x - 1; x <= tile.x + 1; x++) {
        if (!diagonal && x !== tile.x && y !== tile.y) continue;
        const next = { x, y };
        const cost = node.cost + (x === tile.x || y === tile.y ? 1 : Math.SQRT2);
        // The margin keeps rounding from reopening a tile that was reached by an equal walk.
        if (cost > (costs.get(y * terrain.width + x) ?? Infinity) - 1e-9 || !terrain.canStep(tile, next, solid))
          continue;
        costs.set(y * terrain.width + x, cost);
        frontier.push({
          tile: next,
          cost,
          estimate: cost + openLength(next, goal, slack, diagonal ? Math.SQRT2 : 2),
          from: node,
        });
      }
    }
  }
}

/** @param {Node} end */
function trace(end) {
  const tiles = [];
  for (let node = end; node.from; node = node.from) tiles.push(node.tile);
  return tiles.reverse();
}
