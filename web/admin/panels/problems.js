// Lists of what is wrong with a world's files.
import { button, counted, el, prose, setText, showDialog } from "../widgets.js";

/** @import { Problem } from "../shapes.js" */
/** @import { World } from "../world.js" */

const MOST_LINES = 200;

/** False if there is nothing to list. @template T @param {string} label @param {T[]} all @param {(one: T) => (Node | string)[]} describe */
export function listOf(label, all, describe) {
  const lines = all.slice(0, MOST_LINES).map((one) => el("li", {}, ...describe(one)));
  const rest = all.length > MOST_LINES && el("li", "quiet", `And ${all.length - MOST_LINES} more.`);
  return all.length > 0 && el("ul", { className: label.toLowerCase(), ariaLabel: label, tabIndex: 0 }, ...lines, rest);
}

/** @param {"Problems" | "Warnings"} label @param {Problem[]} problems */
export const problemList = (label, problems) =>
  listOf(label, problems, ({ file, line, message }) => [
    el("code", "where", `${file}:${line}`),
    el("span", {}, ...prose(message)),
  ]);

/** Shows only while the running world has warnings. @param {World} world */
export function warningsButton(world) {
  const open = () => {
    const note = el("p", "verdict", "The world runs in spite of these. Mend the files, and reload.");
    const report = el("div", "report", note, problemList("Warnings", world.definitions.warnings));
    const close = button("Close", () => dialog.close(), { autofocus: true });
    const dialog = showDialog("The world's warnings", "wide", report, el("footer", {}, close));
  };
  const element = button("", open, { className: "warned" });
  const update = () => {
    const { length } = world.definitions.warnings;
    element.hidden = !length;
    setText(element, counted(length, "warning"));
  };
  world.on("definitions", update);
  update();
  return element;
}
