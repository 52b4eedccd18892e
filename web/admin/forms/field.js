import { messageOf } from "../api.js";
import { toast } from "../toasts.js";
import { el, fill, iconButton, prose, uniqueId } from "../widgets.js";
import { controlFor } from "./controls.js";
import { same } from "./loose.js";

/** @import { Desk } from "../desk.js" */
/** @import { Spec } from "./specs.js" */
/**
 * @typedef {object} FieldOptions
 * @property {string} label
 * @property {Spec} spec
 * @property {(value: any) => unknown} commit Rejects with the refusal.
 * @property {string} [note]
 * @property {unknown} [usual] The template's value. Another is marked, and can be put back.
 * @property {boolean} [readOnly]
 */

/** One labelled value. It follows the world, but never writes over what someone is typing or has had refused. */
export class Field {
  #control;
  #input;
  #options;
  #refusal = el("p", { className: "refusal", role: "alert", id: uniqueId() });
  #reset;
  /** @type {unknown} The world's. */
  #value;
  /** @type {unknown} What the control was last given, or last sent. */
  #shown;
  #sending = 0;

  /** @param {Desk} desk @param {FieldOptions} options */
  constructor(desk, options) {
    const { label, spec, note, readOnly = false } = (this.#options = options);
    const control = (this.#control = controlFor(desk, spec, label));
    const input = (this.#input = Object.assign(control.input ?? control.element, { id: uniqueId() }));
    const name = el("label", { id: uniqueId(), htmlFor: input.id, title: label }, label);
    input.setAttribute("aria-labelledby", name.id);
    input.setAttribute("aria-describedby", this.#refusal.id);
    this.#reset = iconButton("reset", `Reset ${label}`, () => {
      input.focus();
      control.write(options.usual);
      this.#commit();
    });
    this.#reset.hidden = true;
    const caption = el("div", "caption", name, note && el("small", {}, note));
    const editor = el("fieldset", { disabled: readOnly, role: "none" }, control.element);
    this.element = el("div", `field holds-${spec.type}`, caption, editor, this.#reset, this.#refusal);
    this.#listen();
  }

  #listen() {
    const { element } = this;
    // The refusal goes now, not on leaving the field, which would move the form in the middle of a click.
    element.oninput = () => this.#mark("");
    element.onchange = () => this.#commit();
    // Text that was typed and then typed back fires no `change`.
    element.addEventListener("focusout", ({ relatedTarget }) => {
      if (!element.matches(".edited") || this.refused || element.contains(/** @type {Node} */ (relatedTarget))) return;
      if (this.#isUnchanged()) this.#mark(null);
      else this.#commit();
    });
    element.onkeydown = (event) => {
      const typing = /** @type {Element} */ (event.target).matches("input, textarea:not(.json)");
      if (event.key === "Enter" && typing && !event.shiftKey && !event.isComposing) {
        event.preventDefault();
        if (element.matches(".edited")) this.#commit();
      } else if (event.key === "Escape" && element.matches(".edited")) {
        event.preventDefault();
        this.#control.write((this.#shown = this.#value));
        this.#mark(null);
      }
    };
  }

  /** Whether it holds text that could not be used. */
  get refused() {
    return this.#refusal.hasChildNodes();
  }

  /** @param {unknown} value */
  show(value) {
    const { usual, readOnly } = this.#options;
    const differs = usual !== undefined && !same(value, usual);
    this.#value = value ?? null;
    this.element.classList.toggle("differs", differs);
    this.#reset.hidden = !differs || Boolean(readOnly);
    if (this.#sending || this.element.matches(".edited")) return this;
    if (this.#shown === undefined || !same(this.#shown, value)) this.#control.write((this.#shown = this.#value));
    return this;
  }

  /** @param {string} message */
  refuse(message) {
    this.#mark(message);
  }

  /** @param {string | null} refusal Empty while it is being edited, and null once it follows the world again. */
  #mark(refusal) {
    fill(this.#refusal, ...prose(refusal ?? ""));
    this.#input.ariaInvalid = refusal ? "true" : null;
    this.element.classList.toggle("edited", refusal !== null);
  }

  #isUnchanged() {
    try {
      return same(this.#control.read(), this.#shown);
    } catch {
      return false;
    }
  }

  async #commit() {
    const before = this.#shown;
    this.#sending++;
    try {
      const value = this.#control.read();
      this.#mark(null);
      this.#shown = value;
      // Enter and then leaving the field both ask for this, perhaps before the first has been answered.
      if (!same(value, this.#sending > 1 ? before : this.#value)) await this.#options.commit(value);
      this.show(value);
    } catch (error) {
      this.#shown = before;
      if (this.element.isConnected) this.refuse(messageOf(error));
      else toast(messageOf(error), "bad");
    } finally {
      this.#sending--;
    }
  }
}

/** Whether someone is typing inside an element, or has left text there that was not sent. @param {Element} element */
export const isBeingEdited = (element) =>
  Boolean(element.querySelector(".field.edited, .field :is(input:not([type=checkbox]), textarea):focus"));
