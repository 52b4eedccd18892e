import { arrowKeys, button, el, uniqueId } from "../widgets.js";
import { EntityList } from "./list.js";
import { palette } from "./palette.js";

/** @import { Desk } from "../desk.js" */

/** @param {Desk} desk */
export function sidebar(desk) {
  const list = new EntityList(desk);
  const offered = { ...(desk.world.may("edit") && { Palette: palette(desk) }), Entities: list.element };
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
    tabs.at(-1)?.focus();
    list.search.select();
    list.search.focus();
  });
  const strip = arrowKeys(el("div", { className: "tabs", role: "tablist" }, ...tabs));
  return el("aside", { className: "sidebar", ariaLabel: "Library" }, strip, ...panels);
}
