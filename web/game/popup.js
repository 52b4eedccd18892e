import { button, el, fill } from "./dom.js";

/** @typedef {{label: string, run: () => unknown}} Choice */

const MARGIN = 8;

/** The menu that opens at the pointer. */
export class Popup {
  element = el("div", { className: "popup panel stack", role: "menu", hidden: true });

  constructor() {
    this.element.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.stopPropagation();
      const items = [...this.element.querySelectorAll("button")];
      items.at((items.findIndex((item) => item === event.target) + step) % items.length)?.focus();
    };
  }

  /** @param {{clientX: number, clientY: number}} at @param {{heading?: string, lines?: string[], choices: Choice[]}[]} groups */
  open({ clientX, clientY }, groups) {
    const { element } = this;
    const item = (/** @type {Choice} */ { label, run }) => {
      const choose = () => {
        this.close();
        run();
      };
      return button(label, choose, { role: "menuitem" });
    };
    fill(
      element,
      ...groups.flatMap(({ heading, lines = [], choices }) => [
        heading && el("h2", {}, heading),
        ...lines.map((line) => el("p", "dim", line)),
        ...choices.map(item),
      ]),
    );
    element.hidden = false;
    element.style.left = element.style.top = "0";
    element.style.left = `${Math.max(MARGIN, Math.min(clientX + MARGIN, innerWidth - element.offsetWidth - MARGIN))}px`;
    element.style.top = `${Math.max(MARGIN, Math.min(clientY, innerHeight - element.offsetHeight - MARGIN))}px`;
    element.querySelector("button")?.focus();
  }

  /** @returns {boolean} Whether it was open. */
  close() {
    const wasOpen = !this.element.hidden;
    this.element.hidden = true;
    return wasOpen;
  }
}
