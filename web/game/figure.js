import { facingOf } from "../client/glide.js";
import { attackFrame, drawSprite, sideOf } from "../render/sprites.js";
import { Stamps } from "../render/stamps.js";

/** @import { Entity, Game } from "../client/index.js" */
/** @import { Box } from "../render/grid.js" */
/** @import { Pose, Sprite } from "../render/sprites.js" */
/** @import { Effects } from "./effects.js" */
/** @import { Figure, Frame } from "./scene.js" */

const SWING_MS = 520;
const RESTING_STATES = [undefined, "idle", "dead"];
/** What stands in front of the player lets it show through. */
export const FADED = 0.6;

/** Whether something that stands here covers the player. @param {Frame} frame @param {{box: Box, depth: number}} thing */
export function hidesPlayer({ own }, { box, depth }) {
  if (!own || depth <= own.depth) return false;
  const middle = (own.box.top + own.box.bottom) / 2;
  return own.centre.x > box.left && own.centre.x < box.right && middle > box.top && middle < box.bottom;
}

/** Draws entities' pictures, with what they wear and hold. */
export class Figures {
  #effects;
  #stamps = new Stamps();
  /** Each one's latest blow. @type {WeakMap<Entity, {start: number, facing?: string}>} */
  #blows = new WeakMap();
  /** The resources that are being worked in this frame, by tile. @type {Map<string, Figure>} */
  #worked = new Map();

  /** @param {Game} game @param {Effects} effects */
  constructor(game, effects) {
    this.#effects = effects;
    game.on("damage", (victim, _, by) => {
      if (by && by !== victim && !victim.state.resource)
        this.#blows.set(by, { start: performance.now(), facing: facingOf(by, victim) });
    });
  }

  /** @param {Frame} frame */
  begin({ camera, grid, figures }) {
    this.#stamps.scale = camera.zoom * grid.size;
    const worked = figures.filter(({ entity }) => entity.state.resource?.state === "engaged");
    this.#worked = new Map(worked.map((figure) => [`${figure.entity.x},${figure.entity.y}`, figure]));
  }

  /** The context is in screen pixels. @param {Frame} frame @param {Figure} figure */
  draw(frame, figure) {
    const { context, camera, grid, now } = frame;
    const { entity, look, foot } = figure;
    const { state } = entity;
    if (state.health?.current === 0 && !state.resource) {
      context.save();
      context.globalAlpha = 0.4;
      context.transform(1, 0, 0, 0.4, 0, foot.y * 0.6);
      this.#dressed(context, figure, { facing: entity.facing }, foot.x, foot.y);
      return context.restore();
    }
    const blow = look.sprite.attack && this.#blows.get(entity);
    const struck = blow && look.sprite.attack && attackFrame(look.sprite.attack, now - blow.start);
    /** @type {Pose} */
    const pose =
      blow && struck !== undefined
        ? { facing: blow.facing ?? entity.facing, frame: struck }
        : { now, facing: entity.facing, walking: entity.isMoving(now) };
    // An attack of its own takes the place of the lunge.
    const nudge = pose.frame === undefined ? this.#effects.nudgeOf(entity, grid, now) : null;
    const fades = !state.move && hidesPlayer(frame, figure);
    if (fades) context.globalAlpha = FADED;
    const [x, y] = nudge ? [foot.x + nudge.x * camera.zoom, foot.y + nudge.y * camera.zoom] : [foot.x, foot.y];
    this.#dressed(context, figure, pose, x, y);
    if (fades) context.globalAlpha = 1;
    if (this.#worked.size && !RESTING_STATES.includes(state.player?.state)) this.#drawTool(frame, figure);
  }

  /** @param {CanvasRenderingContext2D} context @param {Figure} figure @param {Pose} pose @param {number} x @param {number} y */
  #dressed(context, { look: { sprite, worn } }, pose, x, y) {
    const posed = (/** @type {Sprite} */ part) => (pose.frame !== undefined && part.attack) || part;
    if (!worn.length) return this.#stamps.draw(context, posed(sprite), pose, x, y);
    const isBehind = (/** @type {Sprite} */ gear) => gear.behind.includes(sideOf(gear, pose.facing ?? "south"));
    const gear = worn.map(posed);
    for (const part of [...gear.filter(isBehind), posed(sprite), ...gear.filter((part) => !isBehind(part))]) {
      // Gear with no attack of its own stands still through its wearer's.
      this.#stamps.draw(
        context,
        part,
        pose.frame !== undefined && worn.includes(part) ? { ...pose, frame: 0 } : pose,
        x,
        y,
      );
    }
  }

  /** A worker swings the tool that the resource beside it asks for. @param {Frame} frame @param {Figure} figure */
  #drawTool({ table, context, camera, grid, now }, { entity, centre }) {
    const beside = [-1, 0, 1].flatMap((dy) => [-1, 0, 1].map((dx) => `${entity.x + dx},${entity.y + dy}`));
    const work = beside.map((tile) => this.#worked.get(tile)).find(Boolean);
    const tool = work?.entity.get("resource.tool");
    const { items } = table.game.content;
    const item = tool && Object.keys(items).find((name) => items[name].tool === tool && table.sprites.hasItem(name));
    if (!work || !item) return;
    const phase = (now % SWING_MS) / SWING_MS;
    // Drawn back slowly, and brought down fast.
    const angle = phase < 0.75 ? 0.6 - (phase / 0.75) * 1.7 : -1.1 + ((phase - 0.75) / 0.25) * 1.7;
    const side = work.centre.x < centre.x ? -1 : 1;
    const size = grid.size * 0.8;
    context.save();
    camera.apply(context);
    context.translate(centre.x + side * size * 0.25, centre.y);
    context.scale(side, 1);
    context.rotate(angle);
    drawSprite(context, table.sprites.ofItem(item), {
      left: -size * 0.2,
      top: -size * 0.8,
      right: size * 0.8,
      bottom: size * 0.2,
    });
    context.restore();
  }
}
