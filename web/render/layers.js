// The three kinds of Tiled layer. Each can paint its part of a box of the map.
import { BoxIndex, moved, overlap } from "./boxes.js";
import { tinted } from "./images.js";
import { Prop } from "./props.js";
import { gidOf } from "./tilesets.js";

/** @import { Box, Grid } from "./grid.js" */
/** @import { Picture } from "./images.js" */
/** @import { ObjectData } from "./props.js" */
/** @import { Tilesets } from "./tilesets.js" */
/**
 * @typedef {object} LayerData A layer in Tiled's JSON, with its groups folded in.
 * @property {string} name
 * @property {string} [type]
 * @property {string[]} [groups] The names of the groups around it.
 * @property {number[]} data
 * @property {ObjectData[]} [objects]
 * @property {string} [draworder]
 * @property {string} [image]
 * @property {string} [transparentcolor]
 * @property {boolean} [repeatx]
 * @property {boolean} [repeaty]
 * @property {boolean} [visible]
 * @property {number} [opacity]
 * @property {string} [tintcolor]
 * @property {number} [offsetx]
 * @property {number} [offsety]
 * @property {number} [parallaxx]
 * @property {number} [parallaxy]
 * @property {{name: string, value: unknown}[]} [properties]
 */
/** @typedef {TileLayer | ImageLayer | ObjectLayer} Layer */

/** @param {LayerData} layer @param {string} name */
export const propertyOf = ({ properties }, name) => properties?.find((it) => it.name.toLowerCase() === name)?.value;

/** @param {LayerData} data @param {Grid} grid @param {Tilesets} tilesets @returns {Promise<Layer>} */
export async function loadLayer(data, grid, tilesets) {
  if (data.type === "imagelayer") return new ImageLayer(data, await tilesets.imageOf(data));
  return data.type === "objectgroup" ? new ObjectLayer(data, grid, tilesets) : new TileLayer(data, grid, tilesets);
}

export class TileLayer {
  #grid;
  #tilesets;
  /** How far its pictures reach past their cells, on each side. */
  #spill = { left: 0, top: 0, right: 0, bottom: 0 };
  hasArt = false;

  /** @param {LayerData} data @param {Grid} grid @param {Tilesets} tilesets */
  constructor(data, grid, tilesets) {
    this.data = data;
    this.#grid = grid;
    this.#tilesets = tilesets;
    for (const cell of new Set(data.data)) this.makeRoomFor(cell);
  }

  /** Must be told of each kind of cell that the layer comes to hold. @param {number} cell */
  makeRoomFor(cell) {
    const [extent, spill, grid] = [this.#tilesets.extent(cell), this.#spill, this.#grid];
    if (!extent) return;
    this.hasArt = true;
    spill.left = Math.max(spill.left, -extent.left);
    spill.top = Math.max(spill.top, -extent.top - grid.tileHeight);
    spill.right = Math.max(spill.right, extent.right - grid.tileWidth);
    spill.bottom = Math.max(spill.bottom, extent.bottom);
  }

  /** All that a tile of this layer may cover. @param {number} x @param {number} y @returns {Box} */
  reachOf(x, y) {
    const [{ left, top, right, bottom }, { tileWidth, tileHeight }] = [this.#spill, this.#grid];
    const corner = this.#corner(x, y);
    return moved({ left: -left, top: -tileHeight - top, right: tileWidth + right, bottom }, corner.x, corner.y);
  }

  /** A cell's bottom left. @param {number} x @param {number} y */
  #corner(x, y) {
    const [grid, { offsetx = 0, offsety = 0 }] = [this.#grid, this.data];
    const centre = grid.toPixel(x, y);
    return { x: centre.x - grid.tileWidth / 2 + offsetx, y: centre.y + grid.tileHeight / 2 + offsety };
  }

  /** Visits the cells that may reach into a box, back to front.
   * @param {Box} box @param {(cell: number, left: number, bottom: number) => void} visit */
  #eachCell(box, visit) {
    const [grid, spill, { data, offsetx = 0, offsety = 0 }] = [this.#grid, this.#spill, this.data];
    // An isometric cell's picture fills the box around its diamond.
    const [across, down] = grid.isometric ? [grid.tileWidth / 2, grid.tileHeight / 2] : [0, 0];
    const tiles = grid.tilesIn({
      left: box.left - offsetx - spill.right - across,
      top: box.top - offsety - spill.bottom - down,
      right: box.right - offsetx + spill.left + across,
      bottom: box.bottom - offsety + spill.top + down,
    });
    grid.backToFront(tiles, (x, y) => {
      const cell = data[y * grid.columns + x];
      if (!cell) return;
      const corner = this.#corner(x, y);
      visit(cell, corner.x, corner.y);
    });
  }

  /** @param {Box} box */
  touches(box) {
    let found = false;
    this.#eachCell(box, (cell, left, bottom) => {
      const extent = !found && this.#tilesets.extent(cell);
      if (extent) found = overlap(moved(extent, left, bottom), box);
    });
    return found;
  }

  /** @param {() => CanvasRenderingContext2D} context @param {Box} box @param {number} now */
  paint(context, box, now) {
    let changes = Infinity;
    this.#eachCell(box, (cell, left, bottom) => {
      changes = Math.min(changes, this.#tilesets.draw(context(), cell, left, bottom, now, this.data.tintcolor));
    });
    return changes;
  }

  /** Whether it has a tile here, but no picture for it. @param {number} x @param {number} y */
  lacksArt(x, y) {
    const cell = this.data.data[y * this.#grid.columns + x];
    return cell > 0 && !this.#tilesets.art(gidOf(cell));
  }
}

export class ImageLayer {
  #image;
  /** @type {Box} */
  #box;

  /** @param {LayerData} data @param {Picture | null} image */
  constructor(data, image) {
    const { offsetx = 0, offsety = 0, tintcolor } = (this.data = data);
    this.#image = image && tintcolor ? tinted(image, tintcolor) : image;
    const [left, right] = data.repeatx ? [-Infinity, Infinity] : [offsetx, offsetx + (image?.width ?? 0)];
    const [top, bottom] = data.repeaty ? [-Infinity, Infinity] : [offsety, offsety + (image?.height ?? 0)];
    this.#box = { left, top, right, bottom };
    this.hasArt = image !== null;
  }

  /** @param {Box} box */
  touches(box) {
    return this.#image !== null && overlap(this.#box, box);
  }

  /** @param {() => CanvasRenderingContext2D} canvas @param {Box} box */
  paint(canvas, box) {
    if (!this.#image || !this.touches(box)) return Infinity;
    const [context, own, { offsetx = 0, offsety = 0 }] = [canvas(), this.#box, this.data];
    const pattern = /** @type {CanvasPattern} */ (context.createPattern(this.#image, "repeat"));
    pattern.setTransform({ e: offsetx, f: offsety });
    context.fillStyle = pattern;
    const [left, top] = [Math.max(box.left, own.left), Math.max(box.top, own.top)];
    context.fillRect(left, top, Math.min(box.right, own.right) - left, Math.min(box.bottom, own.bottom) - top);
    return Infinity;
  }
}

export class ObjectLayer {
  /** @type {BoxIndex<Prop>} */
  #index = new BoxIndex();

  /** @param {LayerData} data @param {Grid} grid @param {Tilesets} tilesets */
  constructor(data, grid, tilesets) {
    this.data = data;
    const drawn = (data.objects ?? []).filter(({ gid }) => tilesets.art(gidOf(gid)));
    /** In the order that Tiled draws them. */
    this.props = drawn.map((object) => new Prop(object, data, grid, tilesets));
    if (data.draworder !== "index") this.props.sort((a, b) => a.position.y - b.position.y);
    for (const prop of this.props) this.#index.add(prop);
    this.hasArt = drawn.length > 0;
  }

  /** @param {Box} box */
  within(box) {
    return this.#index.within(box);
  }

  /** Leaves out the props that stand. @param {() => CanvasRenderingContext2D} context @param {Box} box @param {number} now */
  paint(context, box, now) {
    const flat = this.within(box).filter((prop) => !prop.stands);
    return flat.reduce((changes, prop) => Math.min(changes, prop.draw(context(), now)), Infinity);
  }
}
