import { title } from "./words.js";

/** @import { Content, Modifiers, Stack } from "../client/content.js" */

/** The native settings whose own names would not tell a player enough. @type {Record<string, string>} */
const STAT_NAMES = {
  "health.max": "Max health",
  "health.regen_ms": "Healing time",
  "move.step_ms": "Step time",
  "ability.cooldown_ms": "Attack time",
  "inventories.slots": "Bag space",
};

const plain = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

/** @param {string} path */
export const statName = (path) =>
  Object.hasOwn(STAT_NAMES, path) ? STAT_NAMES[path] : title(path.slice(path.lastIndexOf(".") + 1).replace(/_ms$/, ""));

/** @param {string} path @param {number} value */
export const statValue = (path, value) =>
  path.endsWith("_ms") ? `${plain.format(value / 1000)} s` : plain.format(value);

/** Such as "Damage +5". @param {Modifiers} [modifiers] @param {Record<string, any>} [data] The item's, which a modifier may name. */
export function describeModifiers(modifiers = {}, data = {}) {
  return Object.entries(modifiers).flatMap(([path, { add, times }]) => {
    const [added, factor] = [add ?? 0, times ?? 1].map((given) => (typeof given === "string" ? data[given] : given));
    const signed = (/** @type {number} */ value) => (value < 0 ? "−" : "+");
    const parts = [
      (added === undefined || factor === undefined) && "varies",
      added && signed(added) + statValue(path, Math.abs(added)),
      (factor ?? 1) !== 1 && `${signed(factor - 1)}${plain.format(Math.abs(factor - 1) * 100)}%`,
    ].filter(Boolean);
    return parts.length ? [`${statName(path)} ${parts.join(", ")}`] : [];
  });
}

/** An item's numbers, a line for each. @param {Content} content @param {Omit<Stack, "count">} stack @returns {string[]} */
export function describeItem(content, { item, data = {} }) {
  const { modifiers = {}, bound } = content.items[item] ?? {};
  const inModifiers = Object.values(modifiers).flatMap(({ add, times }) => [add, times]);
  const shown = (/** @type {unknown} */ value) =>
    typeof value === "boolean" ? (value ? "yes" : "no") : typeof value === "object" ? JSON.stringify(value) : value;
  const own = Object.entries(data).filter(([name, value]) => !inModifiers.includes(name) && (value ?? "") !== "");
  return [
    ...describeModifiers(modifiers, data),
    ...own.map(([name, value]) => `${title(name)}: ${shown(value)}`),
    ...(bound ? ["Cannot be dropped or traded"] : []),
  ];
}
