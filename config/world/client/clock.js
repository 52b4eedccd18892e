// Tints the world by the hour. A global entity draws last, with the origin on the player.

/** @import { Entity, Game } from "dormouse-client" */

/** The light's red, green and blue, which multiply the scene's. */
const NIGHT = [84, 92, 190];
const DAWN = [255, 214, 196];
const DAY = [255, 255, 255];
const DUSK = [250, 186, 164];
const UNDERGROUND = [128, 120, 176];
const LANTERN = [255, 240, 205];
/** How quickly the light follows the hour. */
const FADE_MS = 4000;

/** @param {number} hour */
function skyAt(hour) {
  if (hour < 5 || hour >= 21) return NIGHT;
  if (hour < 7) return DAWN;
  return hour < 18 ? DAY : DUSK;
}

let shown = { zone: "", tint: DAY, at: 0 };

/** @param {Entity} clock @param {CanvasRenderingContext2D} canvas @param {number} now @param {Game} game */
export function draw(clock, canvas, now, game) {
  const zone = game.zone.name;
  const wanted = /^(cave|crypt)\b/.test(zone) ? UNDERGROUND : skyAt(clock.get("hour"));
  const part = zone === shown.zone ? Math.min(1, (now - shown.at) / FADE_MS) : 1;
  shown = { zone, at: now, tint: shown.tint.map((value, channel) => value + (wanted[channel] - value) * part) };
  if (shown.tint.every((value) => value > 253)) return;

  const nearby = shown.tint.map((value, channel) => Math.max(value, LANTERN[channel]));
  const light = canvas.createRadialGradient(0, -4, 20, 0, -4, 120 + 3 * Math.sin(now / 240));
  light.addColorStop(0, `rgb(${nearby})`);
  light.addColorStop(1, `rgb(${shown.tint})`);
  canvas.globalCompositeOperation = "multiply";
  canvas.fillStyle = light;
  canvas.fillRect(-1e4, -1e4, 2e4, 2e4);
}
