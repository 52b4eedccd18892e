/** @typedef {{x: number, y: number}} Point */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/** Converts between tiles and a map's own pixels. A whole tile coordinate is that tile's centre. */
export class Grid {
  #leftward;
  #upward;

  /** @param {{orientation?: string, renderorder?: string, width: number, height: number, tilewidth: number, tileheight: number}} map */
  constructor({ orientation, renderorder = "right-down", width, height, tilewidth, tileheight }) {
    this.isometric = orientation === "isometric";
    this.#leftward = renderorder.startsWith("left");
    this.#upward = renderorder.endsWith("up");
    this.columns = width;
    this.rows = height;
    this.tileWidth = tilewidth;
    this.tileHeight = tileheight;
    /** The side of a square that sits well on one tile. */
    this.size = this.isometric ? tilewidth / 2 : tilewidth;
    this.width = this.isometric ? ((width + height) * tilewidth) / 2 : width * tilewidth;
    this.height = this.isometric ? ((width + height) * tileheight) / 2 : height * tileheight;
  }

  /** @param {number} x @param {number} y @returns {Point} */
  toPixel(x, y) {
    const { tileWidth, tileHeight } = this;
    return this.isometric
      ? { x: ((x - y + this.rows) * tileWidth) / 2, y: ((x + y + 1) * tileHeight) / 2 }
      : { x: (x + 0.5) * tileWidth, y: (y + 0.5) * tileHeight };
  }

  /** From the units that Tiled saves objects in, which on an isometric map run along its axes. @param {Point} at @returns {Point} */
  objectToPixel({ x, y }) {
    return this.isometric ? this.toPixel(x / this.tileHeight - 0.5, y / this.tileHeight - 0.5) : { x, y };
  }

  /** The tile under a pixel. It may be off the map. @param {Point} pixel @returns {Point} */
  toTile(pixel) {
    const across = pixel.x / this.tileWidth;
    const down = pixel.y / this.tileHeight;
    return this.isometric
      ? { x: Math.floor(down + across - this.rows / 2), y: Math.floor(down - across + this.rows / 2) }
      : { x: Math.floor(across), y: Math.floor(down) };
  }

  /** The map's tiles that a box of pixels may touch, both ends included. @param {Box} box @returns {Box} */
  tilesIn({ left, top, right, bottom }) {
    const corners = [left, right].flatMap((x) => [top, bottom].map((y) => this.toTile({ x, y })));
    const xs = corners.map((tile) => tile.x);
    const ys = corners.map((tile) => tile.y);
    return {
      left: Math.max(0, Math.min(...xs)),
      top: Math.max(0, Math.min(...ys)),
      right: Math.min(this.columns - 1, Math.max(...xs)),
      bottom: Math.min(this.rows - 1, Math.max(...ys)),
    };
  }

  /** Visits a block of tiles in the order that Tiled draws them. @param {Box} tiles @param {(x: number, y: number) => void} visit */
  backToFront({ left, top, right, bottom }, visit) {
    if (this.isometric) {
      for (let row = left + top; row <= right + bottom; row++) {
        for (let x = Math.max(left, row - bottom); x <= Math.min(right, row - top); x++) visit(x, row - x);
      }
      return;
    }
    for (let y = top; y <= bottom; y++) {
      for (let x = left; x <= right; x++)
        visit(this.#leftward ? left + right - x : x, this.#upward ? top + bottom - y : y);
    }
  }

  /**
   * Adds the outline of a block of tiles to the current path.
   * @param {CanvasPath} path @param {number} x @param {number} y
   */
  trace(path, x, y, columns = 1, rows = 1) {
    const start = this.toPixel(x - 0.5, y - 0.5);
    path.moveTo(start.x, start.y);
    for (const [across, down] of [
      [columns, 0],
      [columns, rows],
      [0, rows],
    ]) {
      const corner = this.toPixel(x + across - 0.5, y + down - 0.5);
      path.lineTo(corner.x, corner.y);
    }
    path.closePath();
  }

  /** Makes one unit of a canvas one tile, with the origin at the map's first corner. @param {CanvasTransform} context */
  enterTiles(context) {
    const { tileWidth: w, tileHeight: h } = this;
    if (this.isometric) context.transform(w / 2, h / 2, -w / 2, h / 2, (this.rows * w) / 2, 0);
    else context.scale(w, h);
  }
}
