import { distance } from "../client/terrain.js";
import { button, el, fill } from "./dom.js";

/** @import { Entity, Game } from "../client/index.js" */
/** @import { Child } from "./dom.js" */
/**
 * @typedef {object} Page
 * @property {string} title
 * @property {() => Child[]} render Called again whenever what it `shows` changes.
 * @property {() => Child[]} [footer] Stays in sight while the rest scrolls.
 * @property {() => unknown} [shows] The state that it is made from.
 * @property {() => void} [closed] Called when it closes, or another page takes its place.
 * @property {Entity} [about] It closes when this entity is left behind.
 */

const LEASH_TILES = 4;

/** A window that shows one page at a time: the bag, a chest, a workbench, a script's panel. */
export class Window {
  #header = el("header", "row");
  #body = el("div", "body stack");
  #footer = el("footer", "row");
  element = el("section", { className: "window panel", role: "dialog", tabIndex: -1, hidden: true });
  /** @type {Page | null} */
  #page = null;
  #shown = "";
  /** How far off the player was when the page opened, if further than the leash. */
  #leash = LEASH_TILES;

  /** @param {Game} game @param {AbortSignal} signal Ends it for good. */
  constructor(game, signal) {
    this.game = game;
    fill(this.element, this.#header, this.#body, this.#footer);
    const checkLeash = (/** @type {Entity} */ entity) => {
      const about = this.#page?.about;
      if (!about || (entity !== about && entity !== game.me)) return;
      if (!about.inView || distance(about, game.me) > this.#leash) this.close();
    };
    // Rebuilding for nothing would take the button from under a click.
    const checkState = (/** @type {Entity} */ entity) => {
      if ((entity === game.me || entity === this.#page?.about) && this.#state !== this.#shown) this.refresh();
    };
    const stops = [
      game.on("move", checkLeash),
      game.on("disappear", checkLeash),
      game.on("update", checkState),
      game.on("appear", checkState),
      game.on("content", () => this.refresh()),
    ];
    signal.addEventListener("abort", () => stops.forEach((stop) => stop()));
  }

  get #state() {
    return JSON.stringify(this.#page?.shows?.() ?? null);
  }

  /** @param {Page} page */
  open(page) {
    this.close();
    this.#page = page;
    this.#leash = Math.max(LEASH_TILES, page.about ? distance(page.about, this.game.me) + 1 : 0);
    this.element.hidden = false;
    this.refresh();
    this.#body.scrollTop = 0;
    // So that Tab leads into the window; but not from under someone who is typing.
    if (!(document.activeElement instanceof HTMLInputElement)) this.element.focus();
  }

  /** @param {Page} page */
  toggle(page) {
    if (this.#page?.title === page.title) this.close();
    else this.open(page);
  }

  /** @param {Page | null} [page] Refreshes only if this is still the one shown. */
  refresh(page = this.#page) {
    if (!page || page !== this.#page) return;
    this.#shown = this.#state;
    const refocus = this.#keepFocus();
    const { scrollTop } = this.#body;
    this.element.ariaLabel = page.title;
    fill(
      this.#header,
      el("h2", "grow", page.title),
      button("×", () => this.close(), { ariaLabel: "Close" }),
    );
    fill(this.#body, ...page.render()).scrollTop = scrollTop;
    fill(this.#footer, ...(page.footer?.() ?? []));
    refocus();
  }

  /** @param {Page | null} [page] Closes only if this is still the one shown. @returns {boolean} Whether it was open. */
  close(page = this.#page) {
    if (!page || page !== this.#page) return false;
    this.#page = null;
    this.element.hidden = true;
    fill(this.#body);
    page.closed?.();
    return true;
  }

  /** Gives what puts the focus and the caret back, on the control of the same name, after the page is drawn again. */
  #keepFocus() {
    const old = document.activeElement;
    if (!old || old === this.element || !this.element.contains(old)) return () => {};
    const nameOf = (/** @type {Element} */ control) => control.ariaLabel?.split(" × ")[0] ?? control.textContent;
    const namesakes = () =>
      [...this.element.querySelectorAll(old.tagName)].filter((one) => nameOf(one) === nameOf(old));
    const [index, count] = [namesakes().indexOf(old), namesakes().length];
    const caret = old instanceof HTMLInputElement ? [old.selectionStart, old.selectionEnd] : [null];
    return () => {
      // With one row fewer, the next row's Buy would slide under a held Enter.
      const next = namesakes().length === count ? namesakes()[index] : null;
      (next instanceof HTMLElement ? next : this.element).focus({ preventScroll: true });
      if (next instanceof HTMLInputElement && caret[0] !== null) next.setSelectionRange(caret[0], caret[1]);
    };
  }
}
