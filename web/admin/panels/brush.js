import { elementsOf, propertyFields, settingFields } from "../forms/groups.js";
import { overridesOf } from "../forms/specs.js";
import { el, iconButton, portrait, section, specimen } from "../widgets.js";
import { behaviorCard } from "./behaviors.js";

/** @import { Brush, Desk } from "../desk.js" */

/** The values that the next entities placed will start with. @param {Desk} desk @param {Brush} brush */
export function brushForm(desk, { template, set }) {
  const { world } = desk;
  const properties = propertyFields(desk, template, (name, value) => (set[name] = value), true);
  for (const [name, field] of properties) if (Object.hasOwn(set, name)) field.show(set[name]);
  const cards = Object.entries(world.template(template).behaviors).map(([name, settings]) => {
    const given = { ...settings, ...overridesOf(set, name) };
    return behaviorCard(
      name,
      settingFields(desk, template, name, given, (key, value) => (set[`${name}.${key}`] = value)),
    );
  });
  const about = el("div", "words", el("h2", {}, `New ${template}`), el("small", {}, "Click the map to place it"));
  const stop = iconButton("cross", "Stop placing", () => desk.arm(null));
  return [
    el("header", {}, portrait(world, specimen(world, template)), about, stop),
    el("div", "scroll", section("Properties", ...elementsOf(properties)), section("Behaviors", ...cards)),
  ];
}
