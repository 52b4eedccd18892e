/** @import { Box, Point } from "./grid.js" */

/** Which part of a map a canvas shows. "Screen" points are the canvas's own pixels, not CSS pixels. */
export class Camera {
  /** The map pixel at the canvas's centre. */
  x = 0;
  y = 0;
  /** Screen pixels to one map pixel. */
  zoom = 1;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
  }

  /** Sizes the canvas's pixels to its place on the page. @param {number} ratio Screen pixels to one CSS pixel. */
  resize(ratio = devicePixelRatio) {
    const { canvas } = this;
    const width = Math.max(1, Math.round(canvas.clientWidth * ratio));
    const height = Math.max(1, Math.round(canvas.clientHeight * ratio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  }

  /** Where the map's origin falls. It is a whole pixel, so that tiles show no seams. @returns {Point} */
  get origin() {
    const { canvas, zoom } = this;
    return { x: Math.round(canvas.width / 2 - this.x * zoom), y: Math.round(canvas.height / 2 - this.y * zoom) };
  }

  /** Makes the context draw in map pixels. @param {CanvasRenderingContext2D} context */
  apply(context) {
    const { x, y } = this.origin;
    context.setTransform(this.zoom, 0, 0, this.zoom, x, y);
    context.imageSmoothingEnabled = this.zoom < 1;
  }

  /** The map pixels in view. @returns {Box} */
  get view() {
    const first = this.toMap({ x: 0, y: 0 });
    const last = this.toMap({ x: this.canvas.width, y: this.canvas.height });
    return { left: first.x, top: first.y, right: last.x, bottom: last.y };
  }

  /** @param {Point} pixel @returns {Point} */
  toScreen(pixel) {
    const { x, y } = this.origin;
    return { x: Math.round(pixel.x * this.zoom) + x, y: Math.round(pixel.y * this.zoom) + y };
  }

  /** @param {Point} screen @returns {Point} */
  toMap(screen) {
    const { x, y } = this.origin;
    return { x: (screen.x - x) / this.zoom, y: (screen.y - y) / this.zoom };
  }

  /** The map pixel under a mouse or a finger. @param {{clientX: number, clientY: number}} event */
  under({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return this.toMap({
      x: ((clientX - left) * this.canvas.width) / width,
      y: ((clientY - top) * this.canvas.height) / height,
    });
  }
}
