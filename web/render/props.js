import { gidOf } from "./tilesets.js";

/** @import { Box, Grid } from "./grid.js" */
/** @import { LayerData } from "./layers.js" */
/** @import { Tilesets } from "./tilesets.js" */
/** @typedef {{gid: number, x: number, y: number, width: number, height: number, rotation?: number, opacity?: number}} ObjectData */

/** Where an object's position lies on its picture, from (0, 0) at the top left to (1, 1). @param {string} alignment */
const anchorOf = (alignment) => ({
  x: alignment.endsWith("left") ? 0 : alignment.endsWith("right") ? 1 : 0.5,
  y: alignment.startsWith("top") ? 0 : alignment.startsWith("bottom") ? 1 : 0.5,
});

/** A tile object that is no entity: a chair, a lamp, a rug. */
export class Prop {
  /** Whether it is drawn among the entities. If not, it is painted with its layer. */
  stands = false;
  #tilesets;
  #cell;
  #size;
  /** Its bottom left, from its position. */
  #corner;
  #angle;
  #opacity;
  #tint;

  /** @param {ObjectData} object Its tile must have a picture. @param {LayerData} layer @param {Grid} grid @param {Tilesets} tilesets */
  constructor(object, layer, grid, tilesets) {
    const art = /** @type {import("./tilesets.js").TileArt} */ (tilesets.art(gidOf(object.gid)));
    const size = { width: object.width || art.width, height: object.height || art.height };
    const anchor = anchorOf(art.tileset.objectalignment ?? (grid.isometric ? "bottom" : "bottomleft"));
    const { x, y } = grid.objectToPixel(object);
    this.position = { x: x + (layer.offsetx ?? 0), y: y + (layer.offsety ?? 0) };
    this.#tilesets = tilesets;
    this.#cell = object.gid;
    this.#size = size;
    this.#corner = { x: -anchor.x * size.width, y: (1 - anchor.y) * size.height };
    this.#angle = ((object.rotation ?? 0) * Math.PI) / 180;
    this.#opacity = (layer.opacity ?? 1) * (object.opacity ?? 1);
    this.#tint = layer.tintcolor;
    /** The map pixels that it covers. */
    this.box = this.#bounds(/** @type {Box} */ (tilesets.extent(object.gid, size)));
    /** As an entity's, whose depth is the centre of the tile that it stands on. */
    this.depth = this.box.bottom - grid.tileHeight / 2;
  }

  /** @param {Box} extent @returns {Box} */
  #bounds({ left, top, right, bottom }) {
    const [sin, cos] = [Math.sin(this.#angle), Math.cos(this.#angle)];
    const corners = [left, right].flatMap((x) => [top, bottom].map((y) => [x + this.#corner.x, y + this.#corner.y]));
    const xs = corners.map(([x, y]) => this.position.x + x * cos - y * sin);
    const ys = corners.map(([x, y]) => this.position.y + x * sin + y * cos);
    return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
  }

  /** @param {CanvasRenderingContext2D} context In map pixels. @param {number} now @returns {number} When its picture next changes. */
  draw(context, now, alpha = 1) {
    context.save();
    context.globalAlpha = this.#opacity * alpha;
    context.translate(this.position.x, this.position.y);
    context.rotate(this.#angle);
    const { x, y } = this.#corner;
    const changes = this.#tilesets.draw(context, this.#cell, x, y, now, this.#tint, this.#size);
    context.restore();
    return changes;
  }
}
