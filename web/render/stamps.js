import { bitmap } from "./images.js";
import { drawSprite, frameOf } from "./sprites.js";

/** @import { Pose, Sprite } from "./sprites.js" */

/** Along a side. A browser refuses a canvas much larger. */
const MOST_PIXELS = 8192;

/** Draws sprites from copies that are already their size on the screen, since copying is far cheaper than scaling. */
export class Stamps {
  /** @type {WeakMap<Sprite, ImageBitmap[]>} */
  #made = new WeakMap();
  #tilePixels = 0;

  /** Screen pixels to a tile. @param {number} pixels */
  set scale(pixels) {
    if (pixels !== this.#tilePixels) [this.#tilePixels, this.#made] = [pixels, new WeakMap()];
  }

  /** Stands a sprite on a point. @param {CanvasRenderingContext2D} context In screen pixels.
   * @param {Sprite} sprite @param {Pose} pose @param {number} x @param {number} y */
  draw(context, sprite, pose, x, y) {
    let pictures = this.#made.get(sprite);
    if (!pictures) this.#made.set(sprite, (pictures = []));
    const { column, row, flipped } = frameOf(sprite, pose);
    const picture = (pictures[(row * sprite.frames + column) * 2 + Number(flipped)] ??= this.#make(sprite, pose));
    context.drawImage(picture, Math.round(x - picture.width / 2), Math.round(y - picture.height));
  }

  /** @param {Sprite} sprite @param {Pose} pose */
  #make(sprite, pose) {
    const scale = this.#tilePixels * sprite.unit;
    const [right, bottom] = sprite.rect
      .slice(2)
      .map((side) => Math.min(MOST_PIXELS, Math.max(1, Math.round(side * scale))));
    return bitmap(right, bottom, (context) => {
      context.imageSmoothingEnabled = scale < 1;
      drawSprite(context, sprite, { left: 0, top: 0, right, bottom }, pose);
    });
  }
}
