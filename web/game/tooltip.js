import { el, fill } from "./dom.js";

const MARGIN = 6;

/** The note beside whatever is hovered or focused. */
export class Tooltip {
  element = el("div", { className: "tooltip panel", role: "tooltip", id: "tooltip", hidden: true });
  /** @type {HTMLElement | null} */
  #anchor = null;
  /** An anchor that is removed sends no event. */
  #observer = new MutationObserver(() => this.#anchor?.checkVisibility() || this.hide());

  /** @template {HTMLElement} T @param {T} anchor @param {string} heading @param {string[]} lines */
  attach(anchor, heading, lines) {
    const show = () => this.#show(anchor, heading, lines);
    anchor.onpointerenter = ({ pointerType }) => pointerType === "mouse" && show();
    anchor.onpointerleave = ({ pointerType }) => pointerType === "mouse" && this.hide();
    anchor.onfocus = show;
    anchor.onblur = () => this.hide();
    return anchor;
  }

  hide() {
    this.#observer.disconnect();
    this.#anchor?.removeAttribute("aria-describedby");
    this.#anchor = null;
    this.element.hidden = true;
  }

  /** @param {HTMLElement} anchor @param {string} heading @param {string[]} lines */
  #show(anchor, heading, lines) {
    this.hide();
    const { element } = this;
    fill(element, el("h2", {}, heading), ...lines.map((line) => el("p", {}, line))).hidden = false;
    const { left, top, bottom } = anchor.getBoundingClientRect();
    element.style.left = "0";
    const above = top - element.offsetHeight - MARGIN;
    element.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - element.offsetWidth - MARGIN))}px`;
    element.style.top = `${above < MARGIN ? bottom + MARGIN : above}px`;
    (this.#anchor = anchor).setAttribute("aria-describedby", element.id);
    this.#observer.observe(document.body, { childList: true, subtree: true, attributeFilter: ["hidden"] });
  }
}
