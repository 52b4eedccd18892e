// A map as one colour a tile: from afar, and where it has no pictures.
import { surface, tinted } from "./images.js";
import { gidOf } from "./tilesets.js";

/** @import { Terrain } from "../client/terrain.js" */
/** @import { LayerData } from "./layers.js" */
/** @import { Tilesets } from "./tilesets.js" */

/** @param {Terrain} terrain @param {number} x @param {number} y */
export function plainColour(terrain, x, y) {
  const colour = !terrain.isOpen(x, y) ? [70, 72, 96] : terrain.isSlope(x, y) ? [190, 165, 115] : [104, 160, 92];
  const light = Math.max(-40, Math.min(60, terrain.level(x, y) * 18)) + ((x + y) % 2) * 6;
  return colour.map((channel) => channel + light);
}

export class Overview {
  #terrain;
  #layers;
  #tilesets;
  #plain;
  #context;
  #probe = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  );
  /** @type {Map<number, Uint8ClampedArray>[]} For each layer, its tiles' mean colours as RGBA. */
  #colours;

  /** @param {Terrain} terrain @param {LayerData[]} layers @param {Tilesets} tilesets @param {boolean} plain Whether plain colours go under them. */
  constructor(terrain, layers, tilesets, plain) {
    this.#terrain = terrain;
    this.#layers = layers;
    this.#tilesets = tilesets;
    this.#plain = plain;
    this.#colours = layers.map(() => new Map());
    this.#probe.imageSmoothingQuality = "medium";
    this.#context = surface(terrain.width, terrain.height);
    this.canvas = this.#context.canvas;
    this.paint(0, 0, terrain.width, terrain.height);
  }

  /** @param {number} left @param {number} top @param {number} columns @param {number} rows */
  paint(left, top, columns, rows) {
    const pixels = this.#context.createImageData(columns, rows);
    const { data } = pixels;
    for (let y = top, at = 0; y < top + rows; y++) {
      for (let x = left; x < left + columns; x++, at += 4) {
        if (this.#plain) data.set([...plainColour(this.#terrain, x, y), 255], at);
        for (let index = 0; index < this.#layers.length; index++) {
          const layer = this.#layers[index];
          const cell = layer.data[y * this.#terrain.width + x];
          if (!cell) continue;
          const colour = this.#colourOf(index, gidOf(cell));
          const cover = (colour[3] / 255) * (layer.opacity ?? 1);
          const alpha = cover + (data[at + 3] / 255) * (1 - cover);
          if (alpha === 0) continue;
          for (let part = 0; part < 3; part++) data[at + part] += ((colour[part] - data[at + part]) * cover) / alpha;
          data[at + 3] = alpha * 255;
        }
      }
    }
    this.#context.putImageData(pixels, left, top);
  }

  /** @param {number} layer @param {number} gid */
  #colourOf(layer, gid) {
    let colour = this.#colours[layer].get(gid);
    if (!colour) {
      const [art, probe, tint] = [this.#tilesets.art(gid), this.#probe, this.#layers[layer].tintcolor];
      probe.clearRect(0, 0, 1, 1);
      if (art)
        probe.drawImage(tint ? tinted(art.image, tint) : art.image, art.x, art.y, art.width, art.height, 0, 0, 1, 1);
      this.#colours[layer].set(gid, (colour = probe.getImageData(0, 0, 1, 1).data));
    }
    return colour;
  }
}
