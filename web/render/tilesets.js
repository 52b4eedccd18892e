import { loadImage, tinted } from "./images.js";

/** @import { Box, Grid, Point } from "./grid.js" */
/** @import { Picture } from "./images.js" */
/**
 * @typedef {object} TileData A tile in Tiled's JSON. `x`, `y`, `width` and `height` are the part of `image` that it shows.
 * @property {number} id
 * @property {string} [image]
 * @property {string} [transparentcolor]
 * @property {number} [x]
 * @property {number} [y]
 * @property {number} [width]
 * @property {number} [height]
 * @property {{tileid: number, duration: number}[]} [animation]
 */
/**
 * @typedef {object} TilesetData A tileset in Tiled's JSON.
 * @property {number} firstgid
 * @property {number} tilewidth
 * @property {number} tileheight
 * @property {number} [margin]
 * @property {number} [spacing]
 * @property {string} [image]
 * @property {string} [transparentcolor]
 * @property {Point} [tileoffset]
 * @property {string} [tilerendersize]
 * @property {string} [fillmode]
 * @property {string} [objectalignment]
 * @property {TileData[]} [tiles]
 */
/** @typedef {{image: Picture, x: number, y: number, width: number, height: number, tileset: TilesetData}} TileArt */
/** @typedef {{width: number, height: number}} Size */

const FLIP_X = 0x80000000;
const FLIP_Y = 0x40000000;
const FLIP_DIAGONAL = 0x20000000;

/** A cell's tile, without its flip bits. @param {number} cell */
export const gidOf = (cell) => cell & 0x0fffffff;

/** The pictures of a map's tiles, by global id. */
export class Tilesets {
  /** @type {Map<number, TileArt | null>} */
  #art = new Map();
  /** @type {Map<number, {gid: number, until: number}[]>} */
  #animations = new Map();
  /** @type {{data: TilesetData, image: Picture | null}[]} Highest `firstgid` first. */
  #sheets = [];
  /** @type {Map<string, Promise<Picture | null>>} The tiles of a collection may share one atlas. */
  #images = new Map();
  #base;
  #cell;
  /** Whether some image could not be loaded. */
  incomplete = false;

  /** @param {TilesetData[]} tilesets @param {Grid} grid @param {string | URL} base */
  static async load(tilesets, grid, base) {
    const all = new Tilesets(grid, base);
    await Promise.all(tilesets.map((data) => all.#add(data)));
    all.#sheets.sort((a, b) => b.data.firstgid - a.data.firstgid);
    return all;
  }

  /** @param {Grid} grid @param {string | URL} base */
  constructor(grid, base) {
    this.#cell = { width: grid.tileWidth, height: grid.tileHeight };
    this.#base = base;
  }

  /** @param {{image?: string, transparentcolor?: string}} owner A tileset, a tile or an image layer. */
  async imageOf({ image: url, transparentcolor }) {
    if (!url) return null;
    const key = `${transparentcolor} ${url}`;
    const loading = this.#images.get(key) ?? loadImage(new URL(url, this.#base), transparentcolor);
    this.#images.set(key, loading);
    return loading;
  }

  /** @param {TilesetData} data */
  async #add(data) {
    const tiles = (data.tiles ?? []).map(async (tile) => {
      let until = 0;
      const frames = tile.animation?.map(({ tileid, duration }) => ({
        gid: data.firstgid + tileid,
        until: (until += duration),
      }));
      if (frames && until > 0) this.#animations.set(data.firstgid + tile.id, frames);
      const image = await this.imageOf(tile);
      if (!image) return void (this.incomplete ||= Boolean(tile.image));
      const { x = 0, y = 0, width, height } = tile;
      const part = width && height ? { x, y, width, height } : { x: 0, y: 0, width: image.width, height: image.height };
      this.#art.set(data.firstgid + tile.id, { image, ...part, tileset: data });
    });
    const image = await this.imageOf(data);
    this.incomplete ||= !image && (Boolean(data.image) || !data.tiles?.some((tile) => tile.image));
    this.#sheets.push({ data, image });
    await Promise.all(tiles);
  }

  /** @param {number} gid @returns {TileArt | null} */
  art(gid) {
    let art = this.#art.get(gid);
    if (art === undefined) this.#art.set(gid, (art = this.#cut(gid)));
    return art;
  }

  /** @param {number} gid */
  #cut(gid) {
    const sheet = this.#sheets.find(({ data }) => data.firstgid <= gid);
    if (!sheet?.image) return null;
    const { image, data } = sheet;
    const { tilewidth: width, tileheight: height, margin = 0, spacing = 0 } = data;
    // Like Tiled, trust the image over the sizes that the tileset recorded for it.
    const columns = Math.max(1, Math.floor((image.width - margin + spacing) / (width + spacing)));
    const x = margin + ((gid - data.firstgid) % columns) * (width + spacing);
    const y = margin + Math.floor((gid - data.firstgid) / columns) * (height + spacing);
    return y < image.height ? { image, x, y, width, height, tileset: data } : null;
  }

  /** The size that a tile has in a tile layer. @param {TileArt} art @returns {Size} */
  #sizeInLayer(art) {
    return art.tileset.tilerendersize === "grid" ? this.#cell : art;
  }

  /** The pixels that a cell covers, from its bottom left corner. @param {number} cell @param {Size} [size] @returns {Box | null} */
  extent(cell, size) {
    const art = this.art(gidOf(cell));
    if (!art) return null;
    const { x, y, width, height } = placed(art, cell, size ?? this.#sizeInLayer(art));
    const [across, down] = cell & FLIP_DIAGONAL ? [height, width] : [width, height];
    return { left: x - across / 2, top: y - down / 2, right: x + across / 2, bottom: y + down / 2 };
  }

  /**
   * Draws a cell with its bottom left corner at (x, y).
   * @param {CanvasRenderingContext2D} context @param {number} cell @param {number} x @param {number} y @param {number} now
   * @param {string} [tint] @param {Size} [size] A tile object's own.
   * @returns {number} When its picture next changes.
   */
  draw(context, cell, x, y, now, tint, size) {
    const still = this.art(gidOf(cell));
    let [art, changes] = [still, Infinity];
    const frames = this.#animations.get(gidOf(cell));
    if (frames) {
      const phase = now % frames[frames.length - 1].until;
      const frame = frames.find(({ until }) => phase < until) ?? frames[0];
      [art, changes] = [this.art(frame.gid), now - phase + frame.until];
    }
    if (!art) return changes;
    const image = tint ? tinted(art.image, tint) : art.image;
    const { width, height, ...centre } = placed(art, cell, size ?? this.#sizeInLayer(still ?? art));
    if (cell === gidOf(cell)) {
      const [left, top] = [x + centre.x - width / 2, y + centre.y - height / 2];
      context.drawImage(image, art.x, art.y, art.width, art.height, left, top, width, height);
      return changes;
    }
    context.save();
    context.translate(x + centre.x, y + centre.y);
    context.scale(cell & FLIP_X ? -1 : 1, cell & FLIP_Y ? -1 : 1);
    if (cell & FLIP_DIAGONAL) context.transform(0, 1, 1, 0, 0, 0);
    context.drawImage(image, art.x, art.y, art.width, art.height, -width / 2, -height / 2, width, height);
    context.restore();
    return changes;
  }
}

/** A picture fitted to `size`: its centre, from the bottom left corner, and its size before any flip.
 * @param {TileArt} art @param {number} cell @param {Size} size */
function placed({ width, height, tileset }, cell, size) {
  let [scaleX, scaleY] = [size.width / width, size.height / height];
  if (tileset.fillmode === "preserve-aspect-fit") scaleX = scaleY = Math.min(scaleX, scaleY);
  const [across, down] = cell & FLIP_DIAGONAL ? [size.height, size.width] : [size.width, size.height];
  return {
    x: across / 2 + (tileset.tileoffset?.x ?? 0) * scaleX,
    y: -down / 2 + (tileset.tileoffset?.y ?? 0) * scaleY,
    width: width * scaleX,
    height: height * scaleY,
  };
}
