import { Terrain } from "../client/terrain.js";
import { Camera } from "./camera.js";
import { Chunks } from "./chunks.js";
import { Grid } from "./grid.js";
import { cssColour } from "./images.js";
import { ObjectLayer, TileLayer, loadLayer, propertyOf } from "./layers.js";
import { Overview, plainColour } from "./overview.js";
import { Tilesets } from "./tilesets.js";

/** @import { TileUpdate } from "../client/ground.js" */
/** @import { Box, Point } from "./grid.js" */
/** @import { Layer, LayerData } from "./layers.js" */
/** @import { Prop } from "./props.js" */
/** @typedef {{parallax: Point, layers: Layer[], chunks: Chunks}} Plane Neighbouring layers that scroll together. */

/** With tiles narrower than this on the screen, the map is drawn as one colour a tile. */
const OVERVIEW_BELOW_PIXELS = 6;

/** @param {Layer} layer */
function isAbove({ data }) {
  const flag = propertyOf(data, "above");
  if (flag !== undefined) return flag === true;
  return [data.name, ...(data.groups ?? [])].some((name) => /^(above|over)(?![a-z])/i.test(name));
}

/** @param {Layer} layer */
const parallaxOf = ({ data }) => ({ x: data.parallaxx ?? 1, y: data.parallaxy ?? 1 });

/** @param {Point} parallax */
const isStill = ({ x, y }) => x === 1 && y === 1;

/** A zone's Tiled map, ready to draw. */
export class TileMap {
  #tilesets;
  #tileLayers;
  /** The object layers among the entities. */
  #objectLayers;
  #parallaxOrigin;
  #plain;
  #below;
  #above;
  /** @type {Overview | undefined} */
  #overview;

  /** @param {any} data The JSON at a `zone` message's `map`. @param {string | URL} [base] The server's address.
   * @param {Terrain} [terrain] One that is kept true as tiles are painted. */
  static async load(data, base = location.href, terrain = new Terrain(data)) {
    const grid = new Grid(data);
    const tilesets = await Tilesets.load(data.tilesets, grid, base);
    const shown = /** @type {LayerData[]} */ (data.layers).filter((it) => it.visible !== false && it.opacity !== 0);
    return new TileMap(
      data,
      terrain,
      tilesets,
      await Promise.all(shown.map((layer) => loadLayer(layer, grid, tilesets))),
    );
  }

  /** @param {any} data @param {Terrain} terrain @param {Tilesets} tilesets @param {Layer[]} layers */
  constructor(data, terrain, tilesets, layers) {
    this.grid = new Grid(data);
    this.terrain = terrain;
    /** The colour around the map. */
    this.background = cssColour(data.backgroundcolor ?? "#171423");
    this.#tilesets = tilesets;
    this.#parallaxOrigin = { x: data.parallaxoriginx ?? 0, y: data.parallaxoriginy ?? 0 };
    this.#tileLayers = layers.filter((layer) => layer instanceof TileLayer);
    this.#plain = tilesets.incomplete || !layers.some((layer) => layer.hasArt);
    const below = layers.filter((layer) => !isAbove(layer));
    const fixed = below.filter((layer) => isStill(parallaxOf(layer)));
    this.#objectLayers = fixed.filter((layer) => layer instanceof ObjectLayer);
    raiseProps(fixed);
    this.#below = this.#planes(below);
    this.#above = this.#planes(layers.filter(isAbove));
    if (!this.#plain) return;
    this.#below.unshift(this.#plainPlane(() => true));
    // A wall must show even when the floor under it has a picture and it has none.
    const lacksArt = (/** @type {number} */ x, /** @type {number} */ y) =>
      this.#tileLayers.some((it) => it.lacksArt(x, y));
    this.#below.push(this.#plainPlane((x, y) => !this.terrain.isOpen(x, y) && lacksArt(x, y)));
  }

  /**
   * Clears the canvas and draws the layers under the entities. Leaves the context in map pixels.
   * @param {CanvasRenderingContext2D} context @param {Camera} camera @param {number} now
   */
  drawGround(context, camera, now) {
    context.resetTransform();
    context.fillStyle = this.background;
    context.fillRect(0, 0, context.canvas.width, context.canvas.height);
    camera.apply(context);
    if (this.#isFar(camera)) this.drawOverview(context);
    else this.#drawPlanes(this.#below, context, camera, now);
  }

  /** The tile objects in view that stand up. Draw them among the entities, by `depth`. @param {Camera} camera @returns {Prop[]} */
  propsInView(camera) {
    if (this.#isFar(camera)) return [];
    const { view } = camera;
    return this.#objectLayers
      .flatMap((layer) => layer.within(view))
      .filter((prop) => prop.stands)
      .sort((a, b) => a.depth - b.depth);
  }

  /** Draws the layers over the entities. @param {CanvasRenderingContext2D} context @param {Camera} camera @param {number} now */
  drawAbove(context, camera, now) {
    if (!this.#isFar(camera)) this.#drawPlanes(this.#above, context, camera, now);
  }

  /** Draws the whole map, one colour a tile. @param {CanvasRenderingContext2D} context In map pixels. */
  drawOverview(context) {
    this.#overview ??= new Overview(
      this.terrain,
      this.#tileLayers.map(({ data }) => data),
      this.#tilesets,
      this.#plain,
    );
    context.save();
    this.grid.enterTiles(context);
    context.imageSmoothingEnabled = false;
    context.drawImage(this.#overview.canvas, 0, 0);
    context.restore();
  }

  /** Shows tiles that have changed in the map's data and its terrain. @param {TileUpdate[]} tiles */
  repaint(tiles) {
    for (const { layer: name, x, y, gid } of tiles) {
      const layer = this.#tileLayers.find(({ data }) => data.name === name);
      layer?.makeRoomFor(gid);
      const { x: middle, y: centre } = this.grid.toPixel(x, y);
      const [across, down] = [this.grid.tileWidth / 2, this.grid.tileHeight / 2];
      const cell = { left: middle - across, top: centre - down, right: middle + across, bottom: centre + down };
      for (const { layers, chunks } of [...this.#below, ...this.#above]) {
        if (!layers.length) chunks.forget(cell);
        else if (layer && layers.includes(layer)) chunks.forget(layer.reachOf(x, y));
      }
      this.#overview?.paint(x, y, 1, 1);
    }
  }

  /** @param {Camera} camera */
  #isFar(camera) {
    return camera.zoom * this.grid.size < OVERVIEW_BELOW_PIXELS;
  }

  /** @param {Plane[]} planes @param {CanvasRenderingContext2D} context @param {Camera} camera @param {number} now */
  #drawPlanes(planes, context, camera, now) {
    const origin = this.#parallaxOrigin;
    for (const { parallax, chunks } of planes) {
      const x = camera.x - (1 - parallax.x) * (camera.x - origin.x);
      const y = camera.y - (1 - parallax.y) * (camera.y - origin.y);
      chunks.draw(context, Object.assign(new Camera(camera.canvas), { x, y, zoom: camera.zoom }), now);
    }
  }

  /** @param {Layer[]} all */
  #planes(all) {
    /** @type {Plane[]} */
    const planes = [];
    for (const layer of all) {
      const [parallax, last] = [parallaxOf(layer), planes.at(-1)];
      if (last?.parallax.x === parallax.x && last.parallax.y === parallax.y) {
        last.layers.push(layer);
      } else {
        const layers = [layer];
        planes.push({ parallax, layers, chunks: new Chunks((canvas, box, now) => paint(layers, canvas, box, now)) });
      }
    }
    return planes;
  }

  /** @param {(x: number, y: number) => boolean} wanted @returns {Plane} */
  #plainPlane(wanted) {
    const chunks = new Chunks((canvas, box) => {
      this.grid.backToFront(this.grid.tilesIn(box), (x, y) => {
        if (!wanted(x, y)) return;
        const context = canvas();
        context.fillStyle = `rgb(${plainColour(this.terrain, x, y)})`;
        context.beginPath();
        this.grid.trace(context, x, y);
        context.fill();
      });
      return Infinity;
    });
    return { parallax: { x: 1, y: 1 }, layers: [], chunks };
  }
}

/** @param {Layer[]} layers @param {() => CanvasRenderingContext2D} canvas @param {Box} box @param {number} now */
function paint(layers, canvas, box, now) {
  let changes = Infinity;
  for (const layer of layers) {
    /** @type {CanvasRenderingContext2D | undefined} */
    let context;
    const faded = () => (context ??= Object.assign(canvas(), { globalAlpha: layer.data.opacity ?? 1 }));
    changes = Math.min(changes, layer.paint(faded, box, now));
  }
  return changes;
}

/**
 * Stands up each tile object that sorting by depth would draw as Tiled does. One that Tiled covers with ground, or with
 * something that stands behind it, is evidently a rug or a table top, and stays flat.
 * @param {Layer[]} layers
 */
function raiseProps(layers) {
  for (let index = layers.length - 1; index >= 0; index--) {
    const layer = layers[index];
    if (!(layer instanceof ObjectLayer) || propertyOf(layer.data, "flat") === true) continue;
    const later = layers.slice(index + 1);
    const order = new Map(layer.props.map((prop, at) => [prop, at]));
    for (const prop of layer.props.toReversed()) {
      const covers = (/** @type {Prop} */ other) => !other.stands || other.depth < prop.depth;
      const isLater = (/** @type {Prop} */ other) => Number(order.get(other)) > Number(order.get(prop));
      prop.stands =
        !layer.within(prop.box).some((other) => isLater(other) && covers(other)) &&
        !later.some((over) =>
          over instanceof ObjectLayer ? over.within(prop.box).some(covers) : over.touches(prop.box),
        );
    }
  }
}
