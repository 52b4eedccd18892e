/** @typedef {HTMLImageElement | HTMLCanvasElement} Picture */

/** A blank canvas, as its 2D context, set up for pixel art. @param {number} width @param {number} height */
export function surface(width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.imageSmoothingEnabled = false;
  return context;
}

/** A picture that never changes, which is the cheapest kind to draw.
 * @param {number} width @param {number} height @param {(context: OffscreenCanvasRenderingContext2D) => void} paint */
export function bitmap(width, height, paint) {
  const canvas = new OffscreenCanvas(width, height);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.imageSmoothingEnabled = false;
  paint(context);
  return canvas.transferToImageBitmap();
}

/**
 * @param {string | URL} url
 * @param {string} [transparent] A colour to cut out, as Tiled writes it: `#ff00ff`.
 * @returns {Promise<Picture | null>} Null when the image is missing or broken.
 */
export async function loadImage(url, transparent) {
  const image = new Image();
  const loaded = await new Promise((resolve) => {
    image.onload = () => resolve(true);
    image.onerror = () => resolve(false);
    image.src = String(url);
  });
  if (!loaded || !image.width || !image.height) return null;
  return transparent ? withoutColour(image, parseInt(transparent.slice(-6), 16)) : image;
}

/** @param {HTMLImageElement} image @param {number} colour */
function withoutColour(image, colour) {
  const context = surface(image.width, image.height);
  context.drawImage(image, 0, 0);
  const pixels = context.getImageData(0, 0, image.width, image.height);
  const { data } = pixels;
  for (let at = 0; at < data.length; at += 4) {
    if (((data[at] << 16) | (data[at + 1] << 8) | data[at + 2]) === colour) data[at + 3] = 0;
  }
  context.putImageData(pixels, 0, 0);
  return context.canvas;
}

/** Tiled writes `#AARRGGBB`; CSS wants the alpha last. @param {string} colour */
export const cssColour = (colour) => (colour.length === 9 ? `#${colour.slice(3)}${colour.slice(1, 3)}` : colour);

/** @type {WeakMap<Picture, Map<string, Picture>>} */
const tints = new WeakMap();

/** A copy with every pixel multiplied by a colour, made once. @param {Picture} image @param {string} tint As Tiled writes it. */
export function tinted(image, tint) {
  const copies = tints.get(image) ?? new Map();
  tints.set(image, copies);
  if (!copies.has(tint)) {
    const context = surface(image.width, image.height);
    context.drawImage(image, 0, 0);
    Object.assign(context, { globalCompositeOperation: "multiply", fillStyle: `#${tint.slice(-6)}` });
    context.fillRect(0, 0, image.width, image.height);
    // That made it opaque, so give it back its own alpha, times the tint's.
    context.globalCompositeOperation = "destination-in";
    context.globalAlpha = tint.length === 9 ? parseInt(tint.slice(1, 3), 16) / 255 : 1;
    context.drawImage(image, 0, 0);
    copies.set(tint, context.canvas);
  }
  return /** @type {Picture} */ (copies.get(tint));
}
