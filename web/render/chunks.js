import { overlap } from "./boxes.js";
import { bitmap, surface } from "./images.js";

/** @import { Camera } from "./camera.js" */
/** @import { Box } from "./grid.js" */
/** @typedef {{context: CanvasRenderingContext2D | null, stale: number, box: Box}} Chunk */
/**
 * @callback Painter
 * @param {() => CanvasRenderingContext2D} context Asked for only if there is something to draw.
 * @param {Box} box The map pixels to paint.
 * @param {number} now
 * @returns {number} When the picture goes out of date.
 */

const CHUNK_PIXELS = 128;
/** Chunks kept beyond those on the screen. */
const SPARE_CHUNKS = 256;
/** Animated chunks that do not fit in this much of a frame wait for the next. */
const REPAINT_MS = 3;
/** Other zooms are passed through on the way to another, or would take much memory. */
const ENLARGED_ZOOMS = [2, 3, 4, 5, 6];

/** Keeps a map's layers as ready-made squares, so that a frame costs the same however many layers there are. */
export class Chunks {
  /** @type {Map<string, Chunk>} Least recently shown first. */
  #chunks = new Map();
  /** @type {Map<Chunk, ImageBitmap>} Those on the screen, at their size there: copying is far cheaper than scaling. */
  #enlarged = new Map();
  #paint;

  /** @param {Painter} paint */
  constructor(paint) {
    this.#paint = paint;
  }

  /** @param {CanvasRenderingContext2D} context @param {Camera} camera @param {number} now */
  draw(context, camera, now) {
    // From afar a chunk covers more of the map in less detail, which bounds how many are on the screen.
    const span = CHUNK_PIXELS * 2 ** Math.max(0, Math.floor(-Math.log2(camera.zoom)));
    const { left, top, right, bottom } = camera.view;
    const deadline = performance.now() + REPAINT_MS;
    const [before, enlarged] = [this.#enlarged, (this.#enlarged = new Map())];
    let shown = 0;
    let repainted = false;
    context.save();
    context.resetTransform();
    context.imageSmoothingEnabled = camera.zoom < 1;
    for (let y = Math.floor(top / span) * span; y < bottom; y += span) {
      for (let x = Math.floor(left / span) * span; x < right; x += span, shown++) {
        const key = `${span},${x},${y}`;
        const known = this.#chunks.get(key);
        const chunk = known ?? { context: null, stale: 0, box: { left: x, top: y, right: x + span, bottom: y + span } };
        if (!known || (chunk.stale <= now && (!repainted || performance.now() < deadline))) {
          this.#repaint(chunk, now);
          before.get(chunk)?.close();
          before.delete(chunk);
          repainted = true;
        }
        this.#chunks.delete(key);
        this.#chunks.set(key, chunk);
        if (!chunk.context) continue;
        const from = camera.toScreen({ x, y });
        const to = camera.toScreen({ x: x + span, y: y + span });
        const [width, height] = [to.x - from.x, to.y - from.y];
        if (!ENLARGED_ZOOMS.includes(camera.zoom)) {
          context.drawImage(chunk.context.canvas, from.x, from.y, width, height);
          continue;
        }
        const { canvas } = chunk.context;
        const kept = before.get(chunk);
        const picture =
          kept?.width === width ? kept : bitmap(width, height, (it) => it.drawImage(canvas, 0, 0, width, height));
        enlarged.set(chunk, picture);
        context.drawImage(picture, from.x, from.y);
      }
    }
    for (const [chunk, picture] of before) if (enlarged.get(chunk) !== picture) picture.close();
    context.restore();
    for (const key of this.#chunks.keys()) {
      if (this.#chunks.size <= shown + SPARE_CHUNKS) break;
      this.#chunks.delete(key);
    }
  }

  /** Has all that touches a box painted again, when it is next shown. @param {Box} box */
  forget(box) {
    for (const [key, chunk] of this.#chunks) if (overlap(chunk.box, box)) this.#chunks.delete(key);
  }

  /** @param {Chunk} chunk @param {number} now */
  #repaint(chunk, now) {
    const { box } = chunk;
    const scale = CHUNK_PIXELS / (box.right - box.left);
    chunk.context?.clearRect(box.left, box.top, box.right - box.left, box.bottom - box.top);
    const context = () => {
      if (!chunk.context) {
        chunk.context = surface(CHUNK_PIXELS, CHUNK_PIXELS);
        chunk.context.setTransform(scale, 0, 0, scale, -box.left * scale, -box.top * scale);
        chunk.context.imageSmoothingEnabled = scale < 1;
      }
      return chunk.context;
    };
    chunk.stale = this.#paint(context, box, now);
  }
}
