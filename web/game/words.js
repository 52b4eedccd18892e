import { Refusal } from "../client/index.js";

/** @import { Entity, Game } from "../client/index.js" */

/** Where the server's own sentence is for a programmer, or says too little. @type {Record<string, string>} */
const SENTENCES = {
  bad_request: "That did not work.",
  rate_limited: "Not so fast. Try again in a moment.",
  bad_token: "You have been signed out. Sign in again to play.",
  removed: "A moderator took you out of the world.",
};

/** `copper_ore` reads as "Copper ore". @param {string} name */
export const title = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** A copy's key would tell a player nothing. @param {string} zone */
export const placeName = (zone) => title(zone.split(":")[0]);

/** @param {Entity} entity @returns {string} */
export function nameOf({ state, template }) {
  if (state.player) return state.player.name;
  if (state.pickup) return title(state.pickup.item) + (state.pickup.count > 1 ? ` × ${state.pickup.count}` : "");
  return title(template);
}

/** Whether the player's `ignored` property lists a name. @param {Game} game @param {string | undefined} name */
export const isIgnored = ({ me: { state } }, name) => Array.isArray(state.ignored) && state.ignored.includes(name);

/** Such as "45 s" or "3 min", rounded up. @param {number} ms */
export function duration(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  if (seconds < 100) return `${seconds} s`;
  if (seconds < 100 * 60) return `${Math.ceil(seconds / 60)} min`;
  return seconds < 48 * 3600 ? `${Math.ceil(seconds / 3600)} h` : `${Math.ceil(seconds / 86_400)} days`;
}

/** Why something that can usually be used offers nothing now. @param {Entity} entity @param {Entity} me */
export function whyIdle(entity, me) {
  const { resource, station, plant } = entity.state;
  const name = nameOf(entity).toLowerCase();
  if (resource?.state === "engaged" || station?.state === "engaged") {
    const [across, down] = [entity.x - me.x, entity.y - me.y];
    const side = (["north", "", "south"][down + 1] ?? "?") + (["west", "", "east"][across + 1] ?? "?");
    const working = !["idle", "fighting", "dead"].includes(me.state.player?.state);
    const mine = working && (side === "" || side === me.facing);
    return `${mine ? "You are already" : "Someone else is"} working at the ${name}.`;
  }
  if (resource?.state === "depleted") return `Nothing is left of the ${name}. It will be back in a while.`;
  if (plant && entity.offers.length === 0) return `The ${name} is not ripe yet.`;
}

/** A failure in plain words, with what the target adds to the server's sentence.
 * @param {unknown} error @param {Entity} [me] @param {Entity} [target] */
export function explain(error, me, target) {
  if (!(error instanceof Refusal)) return "Something went wrong in this page.";
  const { reason, message } = error;
  const { tool, skill, level } = target?.definition.behaviors.resource ?? {};
  if (reason === "missing_tool" && tool) return `Equip your ${title(tool).toLowerCase()} first, or find one.`;
  if (reason === "level_too_low" && skill) return `You need ${title(skill).toLowerCase()} level ${level} for that.`;
  if (reason === "unavailable" && me) {
    if (me.state.player?.state === "dead") return "You cannot do that until you are back on your feet.";
    return (target && whyIdle(target, me)) ?? message;
  }
  return Object.hasOwn(SENTENCES, reason) ? SENTENCES[reason] : message;
}

/** Here the server's sentence says what is wrong with a field, or how long to wait. @param {unknown} error */
export const explainSignIn = (error) =>
  error instanceof Refusal && ["bad_request", "rate_limited"].includes(error.reason) ? error.message : explain(error);
