import { distance } from "../client/terrain.js";
import { bagPage } from "./bag.js";
import { choicesFor } from "./choices.js";
import { skillsPage } from "./skills.js";
import { nameOf, whyIdle } from "./words.js";

/** @import { Entity } from "../client/index.js" */
/** @import { Table } from "./play.js" */
/** @typedef {{clientX: number, clientY: number}} Spot */

const LONG_PRESS_MS = 450;
/** A crowd on one tile gets a menu of only those in front. */
const MOST_IN_MENU = 5;
const KEY_REACH_TILES = 2;
/** By position, so that they form a cross on every keyboard layout. @type {Record<string, number[]>} */
const DIRECTIONS = {
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  KeyW: [0, -1],
  KeyS: [0, 1],
  KeyA: [-1, 0],
  KeyD: [1, 0],
};

/** Does the one thing that an entity offers, or asks which. @param {Table} table @param {Entity} entity @param {Spot} spot */
function use(table, entity, spot) {
  if (table.game.activate(entity)) return true;
  const choices = choicesFor(table, entity);
  if (choices.length === 1) choices[0].run();
  else if (choices.length > 1) table.popup.open(spot, [{ heading: nameOf(entity), choices }]);
  return choices.length > 0;
}

/** Says why none of these can be used now, if that can be told. @param {Table} table @param {Entity[]} entities */
function excuse({ game, notices }, entities) {
  const words = entities.map((entity) => whyIdle(entity, game.me)).find(Boolean);
  if (words) notices.show(words, "bad");
  return Boolean(words);
}

/** @param {Table} table */
export function listenToPointer(table) {
  const { scene, popup, signal } = table;
  const { canvas } = scene;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let holding;
  /** Whether the press under way has already done its job. */
  let spent = false;

  /** @param {Spot} spot */
  function openMenu(spot) {
    spent = true;
    const groups = scene.entitiesAt(spot).map((entity) => {
      const why = whyIdle(entity, table.game.me);
      return { heading: nameOf(entity), lines: why ? [why] : [], choices: choicesFor(table, entity) };
    });
    const tile = scene.tileAt(spot);
    const walk = { choices: [{ label: "Walk here", run: () => tile && table.walk(tile) }] };
    const telling = groups.filter(({ lines, choices }) => lines.length + choices.length > 0);
    popup.open(spot, [...telling.slice(0, MOST_IN_MENU), walk]);
  }

  canvas.onpointerdown = (event) => {
    spent = popup.close();
    clearTimeout(holding);
    // Not every phone sends `contextmenu` for a long press.
    if (event.pointerType !== "mouse") holding = setTimeout(() => openMenu(event), LONG_PRESS_MS);
  };
  canvas.onpointerup = canvas.onpointercancel = () => clearTimeout(holding);
  canvas.onpointermove = (event) => (scene.pointer = event.pointerType === "mouse" ? event : null);
  canvas.onpointerleave = () => (scene.pointer = null);
  canvas.oncontextmenu = (event) => {
    event.preventDefault();
    openMenu(event);
  };
  canvas.onclick = (event) => {
    if (spent || table.aim.choose(scene.tileAt(event))) return;
    const entities = scene.entitiesAt(event);
    if (entities.some((entity) => use(table, entity, event))) return;
    const tile = scene.tileAt(event);
    // A walk would end the player's own work there. A growing plant is ground like any other.
    if (excuse(table, entities) && entities.some(({ state }) => !state.plant)) return;
    if (tile) table.walk(tile);
  };
  const closeUnlessInside = (/** @type {Event} */ { target }) =>
    popup.element.contains(/** @type {Node} */ (target)) || popup.close();
  addEventListener("pointerdown", closeUnlessInside, { signal });
  // A clicked button that kept the focus would take the Enter that was meant for the chat.
  addEventListener(
    "mousedown",
    (event) => event.target instanceof Element && event.target.closest("button") && event.preventDefault(),
    { signal },
  );
}

/** @param {Table} table */
export function listenToKeys(table) {
  const { game, scene, popup, dialogue, window, panels, aim, signal } = table;
  /** @type {Set<string>} */
  const held = new Set();

  function steer() {
    const [x, y] = [0, 1].map((axis) => Math.sign([...held].reduce((sum, code) => sum + DIRECTIONS[code][axis], 0)));
    // On an isometric map, up on the screen is a diagonal of the grid.
    if (scene.map?.grid.isometric) game.steer(y + x, y - x);
    else game.steer(x, y);
  }

  function useNearest() {
    const { me } = game;
    const gap = (/** @type {Entity} */ { x, y }) => Math.hypot(x - me.x, y - me.y);
    const near = [...game.entities.values()].filter(
      (one) => one.inView && one !== me && distance(one, me) <= KEY_REACH_TILES,
    );
    const centre = { clientX: innerWidth / 2, clientY: innerHeight / 2 };
    near.sort((a, b) => gap(a) - gap(b));
    if (!near.some((entity) => use(table, entity, centre))) excuse(table, near);
  }

  /** @type {Record<string, () => unknown>} */
  const commands = {
    e: () => aim.chooseAhead() || useNearest(),
    b: () => window.toggle(bagPage(table)),
    k: () => window.toggle(skillsPage(table)),
    enter: () => document.getElementById("say")?.focus(),
    escape: () => popup.close() || dialogue.dismiss() || window.close() || aim.end() || panels.closeNewest(),
  };

  /** @param {KeyboardEvent} event */
  function press(event) {
    const { code, key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) {
      return void (key === "Escape" && target.blur());
    }
    if (key === "Enter" && target instanceof HTMLButtonElement && target.matches(":focus-visible")) {
      // A held key would also press whichever button takes this one's place.
      return void (event.repeat && event.preventDefault());
    }
    if (DIRECTIONS[code]) held.add(code);
    const command = DIRECTIONS[code] ? steer : commands[key.toLowerCase()];
    if (!command) return;
    event.preventDefault();
    if (!event.repeat) command();
  }

  const release = (/** @type {string} */ code) => held.delete(code) && steer();

  addEventListener("keydown", press, { signal });
  addEventListener("keyup", ({ code }) => release(code), { signal });
  // A key that is released in another window sends no `keyup`.
  addEventListener("blur", () => [...held].forEach(release), { signal });
  game.on("map", () => held.size > 0 && steer());
}
