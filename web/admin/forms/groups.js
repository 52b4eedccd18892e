// The fields of a template's properties, and of a behavior's settings.
import { Field } from "./field.js";
import { describeProperty, settingSpec } from "./specs.js";

/** @import { Desk } from "../desk.js" */
/** @import { Values } from "../shapes.js" */
/** @typedef {(path: string, value: unknown) => unknown} Commit */

/** @type {Record<string, string>} For settings that could be taken for what an entity holds now. */
const NOTES = { "inventories.start": "given once, as it is made", "inventories.equip": "worn as it is made" };

/**
 * @param {Desk} desk @param {string} template @param {Commit} commit
 * @param {boolean} [unborn] Only then can a const be given.
 * @returns {Map<string, Field>} By name.
 */
export function propertyFields(desk, template, commit, unborn = false) {
  const fields = new Map();
  for (const [label, property] of Object.entries(desk.world.template(template).properties)) {
    const readOnly = property.sync === "client" || (property.const && !unborn) || !desk.world.may("edit");
    const options = { label, spec: property, note: describeProperty(property), usual: property.default, readOnly };
    fields.set(label, new Field(desk, { ...options, commit: (value) => commit(label, value) }).show(property.default));
  }
  return fields;
}

/** What a behavior's settings are where an instance gives none. @param {Desk} desk @param {string} template @param {string} behavior */
export const usualSettings = ({ world }, template, behavior) =>
  world.template(template).behaviors[behavior] ?? world.definitions.behaviors[behavior] ?? {};

/**
 * @param {Desk} desk @param {string} template @param {string} behavior @param {Values} settings @param {Commit} commit
 * @returns {Map<string, Field>} By key.
 */
export function settingFields(desk, template, behavior, settings, commit) {
  const usual = usualSettings(desk, template, behavior);
  const fields = new Map();
  for (const [label, value] of Object.entries(settings)) {
    // A character's name is its account's.
    const readOnly = behavior === "player" || !desk.world.may("edit");
    const [spec, note] = [settingSpec(desk.world, behavior, label, value), NOTES[`${behavior}.${label}`]];
    const options = { label, spec, note, usual: usual[label], readOnly };
    fields.set(label, new Field(desk, { ...options, commit: (value) => commit(label, value) }).show(value));
  }
  return fields;
}

/** @param {Map<string, Field>} fields */
export const elementsOf = (fields) => [...fields.values()].map(({ element }) => element);
