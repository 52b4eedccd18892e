import { Field, isBeingEdited } from "../forms/field.js";
import { elementsOf, propertyFields } from "../forms/groups.js";
import { link } from "../pages/table.js";
import { icon } from "../icons.js";
import { el, fill, iconButton, nameOf, portrait, section, setOptions, setText } from "../widgets.js";
import { behaviorsSection } from "./behaviors.js";
import { brushForm } from "./brush.js";
import { effectsSection } from "./effects.js";
import { holdingsSection } from "./holdings.js";
import { parcelsSection, tablesSection } from "./stored.js";
import { whySection } from "./why.js";

/** @import { Desk } from "../desk.js" */
/** @import { Inspection } from "../shapes.js" */
/** @typedef {{element: HTMLElement, show: (entity: Inspection) => void}} Section */

/** @param {string} title @param {string} text */
const notice = (title, text) => el("div", "empty", icon("pointer"), el("h2", {}, title), el("p", {}, text));

/** @param {Desk} desk @param {Inspection} entity @returns {Section} */
function heading(desk, { id, template, state, character }) {
  const [face, name] = [el("div"), el("h2")];
  const account = character ? [" · ", link({ page: "accounts", account: id }, "account")] : [];
  const about = el(
    "div",
    "words",
    name,
    el("small", {}, state.player && `${template} · `, el("code", {}, id), ...account),
  );
  const locate =
    !desk.world.template(template).service && iconButton("locate", "Show on the map", () => desk.visit(id));
  const remove = desk.world.mayMove({ template }) && iconButton("bin", "Delete", () => desk.deleteSelected());
  return {
    element: el("header", {}, face, about, locate, remove),
    show(entity) {
      fill(face, portrait(desk.world, entity));
      setText(name, nameOf(entity));
    },
  };
}

/** @param {Desk} desk @param {Inspection} entity @returns {Section} */
function placeSection(desk, { id, template, zone: here }) {
  const readOnly = !desk.world.mayMove({ template });
  const travel = async (/** @type {string} */ zone) => {
    const { width = 1, height = 1 } = desk.world.zones.find(({ name }) => name === zone) ?? {};
    await desk.edits.move(id, ({ x, y }) => ({ zone, x: Math.min(x, width - 1), y: Math.min(y, height - 1) }));
    await desk.visit(id);
  };
  const values = [here];
  const zone = new Field(desk, { label: "zone", spec: { type: "enum", values }, commit: travel, readOnly });
  const [x, y] = ["x", "y"].map((label) => {
    const commit = (/** @type {number} */ value) => desk.edits.move(id, () => ({ [label]: value }));
    return new Field(desk, { label, spec: { type: "int" }, commit, readOnly });
  });
  return {
    element: el("section", { className: "place", ariaLabel: "Place" }, zone.element, x.element, y.element),
    show(entity) {
      // Copies of zones come and go.
      const options = [...new Set([...desk.world.zones.map(({ name }) => name), entity.zone])].map((name) => [name]);
      for (const select of zone.element.querySelectorAll("select")) setOptions(select, options);
      zone.show(entity.zone);
      x.show(entity.x);
      y.show(entity.y);
    },
  };
}

/** @param {Desk} desk @param {Inspection} entity @returns {Section} */
function propertiesSection(desk, { id, template }) {
  const fields = propertyFields(desk, template, (name, value) => desk.edits.set(id, name, value));
  return {
    element: section("Properties", ...elementsOf(fields)),
    show({ state }) {
      for (const [name, field] of fields) if (Object.hasOwn(state, name)) field.show(state[name]);
    },
  };
}

/** @returns {Section} */
function stateSection() {
  const text = el("pre");
  return {
    element: el("details", "state", el("summary", {}, "All of its state"), text),
    show({ state }) {
      const lines = Object.entries(state).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
      setText(text, lines.join("\n") || "It shows nothing.");
    },
  };
}

/** The selected entity's forms, or those of what is about to be placed. @param {Desk} desk */
export function inspector(desk) {
  const { selection, world } = desk;
  const element = el("aside", { className: "inspector", ariaLabel: "Inspector" });
  /** @type {Section[]} */
  let sections = [];
  /** @type {unknown} What the panel was built for. */
  let subject;
  /** Whether the content has been reloaded since then. */
  let stale = false;
  /** @type {string | undefined} */
  let template;

  /** @param {Inspection} entity */
  function entityForm(entity) {
    const middle = [
      ...(world.template(entity.template).service ? [] : [placeSection(desk, entity)]),
      holdingsSection(desk),
      effectsSection(desk),
      parcelsSection(desk, entity),
      tablesSection(desk, entity),
      propertiesSection(desk, entity),
      behaviorsSection(desk),
      stateSection(),
    ];
    const [top, why] = [heading(desk, entity), whySection(world.api, selection)];
    sections = [top, ...middle, why];
    return [top.element, el("div", "scroll", ...middle.map((one) => one.element)), why.element];
  }

  function build() {
    const { entity, gone, id } = selection;
    if (desk.brush) return brushForm(desk, desk.brush);
    if (gone) return [notice("It is not in the world", `The entity ${id} was deleted, despawned or signed out.`)];
    if (entity) return entityForm(entity);
    const placing = world.may("edit") ? ", or pick a template to place one" : "";
    return id ? [] : [notice("Nothing is selected", `Click an entity to inspect it${placing}.`)];
  }

  function update() {
    const { entity, gone, id } = selection;
    const wanted = desk.brush ?? [id, gone, Boolean(entity)].join();
    // Leaving a field sends what was typed in it, which removing it would lose.
    if (wanted !== subject && element.contains(document.activeElement)) desk.focus("focusMap");
    // A reload may be a colleague's, so the form waits for whoever is typing in it.
    if (wanted !== subject || ((stale || entity?.template !== template) && !isBeingEdited(element))) {
      [subject, stale, template] = [wanted, false, entity?.template];
      sections = [];
      fill(element, ...build());
    }
    if (entity) for (const one of sections) one.show(entity);
  }

  selection.on("change", update);
  desk.on("brush", update);
  world.on("poll", () => stale && update());
  world.on("definitions", () => {
    stale = true;
    update();
  });
  update();
  return element;
}
