import { button, el, showDialog } from "./widgets.js";

/** @import { Desk } from "./desk.js" */

const KEYS = [
  ["Ctrl+Z", "Undo"],
  ["Ctrl+Shift+Z", "Redo"],
  ["Delete", "Delete the selected entity"],
  ["F", "Show the selected entity on the map"],
  ["M", "Go to the map"],
  ["/", "Search the entities"],
  ["Esc", "Stop placing or dragging, or deselect"],
  ["Arrows", "On the map: move the cursor"],
  ["Enter", "On the map: select or place at the cursor"],
  ["Shift+Arrows", "On the map: move the selected entity"],
  ["+ − 0", "On the map: zoom in, out, or to fit"],
];

export function showShortcuts() {
  const rows = KEYS.flatMap(([keys, does]) => [el("dt", {}, el("kbd", {}, keys)), el("dd", {}, does)]);
  const close = button("Close", () => dialog.close());
  const dialog = showDialog("Keyboard", "", el("dl", "keys", ...rows), el("footer", {}, close));
}

/** @param {Desk} desk */
export function listenForShortcuts(desk) {
  /** @type {Record<string, () => unknown>} */
  const commands = {
    "ctrl+z": () => desk.step("undo"),
    "ctrl+shift+z": () => desk.step("redo"),
    "ctrl+y": () => desk.step("redo"),
    delete: () => desk.deleteSelected(),
    // A Mac's delete key. Off the map, it was meant for some text.
    backspace: () => document.activeElement?.matches("canvas") && desk.deleteSelected(),
    escape: () => (desk.brush ? desk.arm(null) : desk.selection.choose(null)),
    f: () => desk.selection.entity && desk.visit(desk.selection.entity.id),
    m: () => desk.focus("focusMap"),
    "/": () => desk.focus("search"),
    "?": showShortcuts,
  };
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.altKey || document.querySelector("dialog[open], main[inert]")) return;
    const held = event.ctrlKey || event.metaKey ? (event.shiftKey ? "ctrl+shift+" : "ctrl+") : "";
    const target = /** @type {Element} */ (event.target);
    // A field keeps its keys. Its own undo is only wanted while it holds text that has not been sent.
    const inField = target.matches("input:not([type=checkbox]), textarea, select");
    if (inField && !(held && target.matches(".field:not(.edited) *"))) return;
    const command = commands[held + event.key?.toLowerCase()];
    if (!command) return;
    event.preventDefault();
    command();
  });
}
