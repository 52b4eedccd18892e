import { arrowKeys, button, el, fill, uniqueId } from "../widgets.js";
import { EntityList } from "./list.js";
import { palette } from "./palette.js";

/** @import { Desk } from "../desk.js" */

/** They are in no zone, so the map cannot show them. @param {Desk} desk */
function services(desk) {
  const rows = el("div", "scroll entities");
  const show = () => {
    const buttons = Object.entries(desk.world.definitions.templates).map(
      ([name, { service }]) => service && button(name, () => desk.visit(service), { className: "service" }),
    );
    fill(rows, ...buttons, !buttons.some(Boolean) && el("p", "empty", "This world has no services."));
  };
  desk.world.on("definitions", show);
  show();
  return el("div", "panel", rows);
}

/** @param {Desk} desk */
export function sidebar(desk) {
  const list = new EntityList(desk);
  const offered = {
    ...(desk.world.may("edit") && { Palette: palette(desk) }),
    Entities: list.element,
    Services: services(desk),
  };
  const panels = Object.values(offered);
  const tabs = Object.keys(offered).map((name, at) => {
    const panel = Object.assign(panels[at], { role: "tabpanel", ariaLabel: name, id: uniqueId() });
    const tab = button(name, () => open(at), { role: "tab", onfocus: () => open(at) });
    tab.setAttribute("aria-controls", panel.id);
    return tab;
  });

  /** @param {number} chosen */
  function open(chosen) {
    tabs.forEach((tab, at) => (tab.ariaSelected = String(at === chosen)));
    panels.forEach((panel, at) => (panel.hidden = at !== chosen));
    list.refresh();
  }
  open(0);
  desk.on("search", () => {
    tabs[panels.indexOf(list.element)].focus();
    list.search.select();
    list.search.focus();
  });
  const strip = arrowKeys(el("div", { className: "tabs", role: "tablist" }, ...tabs));
  return el("aside", { className: "sidebar", ariaLabel: "Library" }, strip, ...panels);
}
