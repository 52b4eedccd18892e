import { button, el } from "./dom.js";

/** @import { Game } from "../client/index.js" */
/** @typedef {{x: number, y: number}} Tile */

/** Lets the player choose tiles for a panel's button, one after another. The panels step aside meanwhile. */
export class Aim {
  #prompt = el("p", "grow");
  element = el(
    "div",
    { className: "aim panel row", role: "group", ariaLabel: "Choosing a tile", hidden: true },
    this.#prompt,
    button("Done", () => this.end()),
  );
  /** @type {((tile: Tile) => unknown) | null} */
  #use = null;
  #game;

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
    game.on("zone", () => this.end());
    game.on("panel", () => this.end());
  }

  /** @param {string} prompt @param {(tile: Tile) => unknown} use */
  begin(prompt, use) {
    this.#prompt.textContent = prompt;
    this.#use = use;
    this.element.hidden = false;
  }

  /** @returns {boolean} Whether the player was choosing. */
  end() {
    const was = this.#use !== null;
    this.#use = null;
    this.element.hidden = true;
    return was;
  }

  /** @param {Tile | undefined} tile @returns {boolean} Whether the player is choosing. */
  choose(tile) {
    if (tile) this.#use?.({ x: tile.x, y: tile.y });
    return this.#use !== null;
  }

  chooseAhead() {
    const { x, y, facing = "south" } = this.#game.me;
    const step = (/** @type {string} */ less, /** @type {string} */ more) =>
      Number(facing.includes(more)) - Number(facing.includes(less));
    return this.choose({ x: x + step("west", "east"), y: y + step("north", "south") });
  }
}
