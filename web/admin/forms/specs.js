// What kind of control each property and each setting gets.

/** @import { Property, Values } from "../shapes.js" */
/** @import { World } from "../world.js" */
/**
 * @typedef {object} Spec
 * @property {Property["type"] | "loose"} type
 * @property {string[]} [values] An enum's.
 * @property {string} [of] The template that a ref is to.
 * @property {string[]} [suggestions] For text, for a list's items, or for a map's keys.
 */

/** @param {World} world @returns {Record<string, string[]>} */
function namesBySetting({ zones, definitions: { client, templates } }) {
  const items = Object.keys(client.items);
  const tools = [...new Set(Object.values(client.items).flatMap(({ tool }) => tool ?? []))];
  return {
    ...{ item: items, equip: items, start: items, drops: items, tool: tools, weapons: tools },
    ...{ zone: zones.map(({ name }) => name), recipes: Object.keys(client.recipes), of: Object.keys(templates) },
  };
}

/**
 * Settings declare no types, so a value stands for one. One whose default is null may be left empty.
 * @param {World} world @param {string} behavior @param {string} key @param {unknown} value @returns {Spec}
 */
export function settingSpec(world, behavior, key, value) {
  const defaults = world.definitions.behaviors[behavior] ?? {};
  const example = Object.hasOwn(defaults, key) ? defaults[key] : value;
  const suggestions = new Map(Object.entries(namesBySetting(world))).get(key);
  if (example === null) return { type: "loose", suggestions };
  if (Array.isArray(example)) return { type: "list", suggestions };
  /** @type {Record<string, Spec["type"]>} */
  const types = { boolean: "bool", number: "float", string: "string", object: "map" };
  return { type: types[typeof example] ?? "loose", suggestions };
}

/** The few words under a property's name. @param {Property} property */
export function describeProperty({ type, of, min, max, const: fixed, sync, save }) {
  const [low, high] = [min ?? "", max ?? ""];
  const range = low !== "" && high !== "" ? `${low}–${high}` : low !== "" ? `≥ ${low}` : high !== "" ? `≤ ${high}` : "";
  const kind = [of ? `ref to ${of}` : type, range].filter(Boolean).join(" ");
  return [kind, fixed && "const", sync !== "public" && sync, save && "saved"].filter(Boolean).join(" · ");
}

/** The settings that an instance gives one behavior. @param {Values} set @param {string} behavior @returns {Values} */
export function overridesOf(set, behavior) {
  const own = Object.entries(set).filter(([path]) => path.startsWith(`${behavior}.`));
  return Object.fromEntries(own.map(([path, value]) => [path.slice(behavior.length + 1), value]));
}
