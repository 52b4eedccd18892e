import { arrowKeys, el, fill, portrait, specimen } from "../widgets.js";

/** @import { Desk } from "../desk.js" */
/** @import { Template } from "../shapes.js" */

const COLUMNS = 3;

/** A template goes under the first heading for which it has a behavior. */
const SHELVES = Object.entries({
  Creatures: ["enemy", "move"],
  Resources: ["resource", "plant"],
  "Stations and stores": ["station", "inventories", "pickup"],
  Fixtures: ["solid", "portal"],
  Other: [],
});

/** @param {Template} template */
const shelfOf = ({ behaviors }) => SHELVES.find(([, any]) => any.some((name) => name in behaviors))?.[0] ?? "Other";

/** The templates that can be placed. @param {Desk} desk */
export function palette(desk) {
  const { world } = desk;
  const filter = el("input", { type: "search", ariaLabel: "Filter templates", placeholder: "Filter templates" });
  const shelves = el("div", "scroll shelves");

  /** @param {string} name */
  function card(name) {
    const face = [portrait(world, specimen(world, name)), el("span", "name", name)];
    const element = el("button", { type: "button", className: "card", draggable: true, value: name }, ...face);
    element.title = `${name}\n${Object.keys(world.template(name).behaviors).join(", ")}`;
    element.ariaPressed = String(desk.brush?.template === name);
    element.onclick = () => {
      desk.arm(desk.brush?.template === name ? null : name);
      if (desk.brush) desk.focus("focusMap");
    };
    element.ondragstart = ({ dataTransfer }) => {
      dataTransfer?.setData("text/plain", name);
      desk.arm(name);
    };
    element.ondragend = ({ dataTransfer }) => dataTransfer?.dropEffect === "none" && desk.arm(null);
    return element;
  }

  function show() {
    const { templates, player } = world.definitions;
    const wanted = filter.value.trim().toLowerCase();
    const matches = (/** @type {string} */ name) =>
      [name, ...Object.keys(templates[name].behaviors)].some((word) => word.toLowerCase().includes(wanted));
    const names = Object.keys(templates).filter((name) => name !== player && !templates[name].service && matches(name));
    const groups = SHELVES.flatMap(([heading]) => {
      const cards = names.filter((name) => shelfOf(templates[name]) === heading).map(card);
      const group = el("div", { className: "cards", role: "toolbar", ariaLabel: heading }, ...cards);
      return cards.length ? [el("h3", {}, heading), arrowKeys(group, COLUMNS)] : [];
    });
    fill(shelves, ...groups, !names.length && el("p", "empty", "No template matches."));
  }

  filter.oninput = show;
  world.on("definitions", show);
  desk.on("brush", () => {
    for (const one of shelves.querySelectorAll("button")) one.ariaPressed = String(one.value === desk.brush?.template);
  });
  show();
  return el("div", "panel", el("div", "filters", filter), shelves);
}
