// The effects on an entity, and the values that its modifiers have changed.
import { el, fill, section } from "../widgets.js";

/** @import { Desk } from "../desk.js" */
/** @import { Section } from "./inspector.js" */

/** @param {string} name @param {string} text */
const line = (name, text) => el("li", {}, el("span", "words", name), el("b", {}, text));

/** @param {Desk} desk @returns {Section} */
export function effectsSection({ world }) {
  const list = el("ul");
  const element = section("In effect", el("div", "holdings", list));
  return {
    element,
    show({ template, state, settings, now }) {
      // A world may have a property or a script of its own by either name.
      const entries = (/** @type {string} */ name) =>
        name in settings || name in world.template(template).properties ? [] : Object.entries(state[name] ?? {});
      const effects = entries("effects").map(([name, effect]) => {
        const left = effect.until ? `${Math.ceil(Math.max(0, effect.until - now) / 1000)} s left` : "";
        return line(effect.stacks > 1 ? `${name} × ${effect.stacks}` : name, left);
      });
      const stats = entries("stats").map(([path, value]) => {
        const [name, key] = path.split(".");
        return line(path, `${key === undefined ? state[name] : settings[name]?.[key]} → ${value}`);
      });
      element.hidden = !fill(list, ...effects, ...stats).hasChildNodes();
    },
  };
}
