import { messageOf } from "../api.js";
import { isBeingEdited } from "../forms/field.js";
import { elementsOf, settingFields } from "../forms/groups.js";
import { el, fill, iconButton, labelledButton, prose } from "../widgets.js";
import { showRefit } from "./refit.js";

/** @import { Desk } from "../desk.js" */
/** @import { Field } from "../forms/field.js" */
/** @import { Inspection } from "../shapes.js" */
/** @import { Section } from "./inspector.js" */

/** @type {Set<string>} Behaviors that the designer has folded away, on whichever entity. */
const folded = new Set();

/** @param {string} name @param {Map<string, Field>} fields @param {boolean} [added] It is not its template's. */
export function behaviorCard(name, fields, added = false) {
  const title = el(fields.size ? "summary" : "p", "title", el("b", {}, name), added && el("span", "chip", "added"));
  const card = el("div", { className: "behavior", role: "group", ariaLabel: name }, title);
  if (!fields.size) return card;
  const details = el("details", { open: !folded.has(name) }, title, ...elementsOf(fields));
  details.ontoggle = () => (details.open ? folded.delete(name) : folded.add(name));
  return fill(card, details);
}

/** @param {Desk} desk @param {Inspection} entity @param {string} name @returns {Section} */
function liveCard(desk, { id, template, settings, character }, name) {
  const { world, edits } = desk;
  const fields = settingFields(desk, template, name, settings[name] ?? {}, (key, value) =>
    edits.set(id, `${name}.${key}`, value),
  );
  const refusal = el("p", { className: "refusal", role: "alert" });
  const remove = iconButton("cross", `Remove ${name}`, () => {
    fill(refusal);
    edits.refit(id, { remove: name }).catch((error) => fill(refusal, ...prose(messageOf(error))));
  });
  const swap = iconButton("swap", `Swap ${name}`, () => showRefit(desk, name));
  const element = behaviorCard(name, fields, !Object.hasOwn(world.template(template).behaviors, name));
  // It holds the character's name, and makes it a player's.
  const fixed = character && name === "player";
  if (world.may("edit") && !fixed) element.prepend(el("div", "tools", swap, remove));
  element.append(refusal);
  return { element, show: (entity) => fields.forEach((field, key) => field.show(entity.settings[name]?.[key])) };
}

/** @param {Desk} desk @returns {Section} */
export function behaviorsSection(desk) {
  const list = el("div");
  const add = labelledButton("plus", "Add behavior", () => showRefit(desk), "link");
  add.hidden = !desk.world.may("edit");
  /** @type {Map<string, Section>} By the behavior's name and its settings' names. */
  let cards = new Map();
  return {
    element: el("section", { ariaLabel: "Behaviors" }, el("div", "heading", el("h3", {}, "Behaviors"), add), list),
    show(entity) {
      const old = cards;
      cards = new Map();
      for (const name of entity.behaviors) {
        // A card whose settings have changed shape stays while someone types in it.
        const [inUse] = [...old].find(([, { element }]) => element.ariaLabel === name && isBeingEdited(element)) ?? [];
        const key = inUse ?? JSON.stringify([name, ...Object.keys(entity.settings[name] ?? {})]);
        cards.set(key, old.get(key) ?? liveCard(desk, entity, name));
      }
      for (const [key, { element }] of old) {
        if (cards.has(key)) continue;
        if (element.contains(document.activeElement)) add.focus();
        element.remove();
      }
      [...cards.values()].forEach(({ element, show }, at) => {
        if (list.children[at] !== element) list.insertBefore(element, list.children[at] ?? null);
        show(entity);
      });
    },
  };
}
