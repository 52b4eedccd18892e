import { showShortcuts } from "../shortcuts.js";
import { signOut } from "../signin.js";
import { icon } from "../icons.js";
import { toast } from "../toasts.js";
import { el, iconButton, labelledButton, logo, setText } from "../widgets.js";
import { warningsButton } from "./problems.js";
import { showReload } from "./reload.js";

/** @import { Desk } from "../desk.js" */

/** @param {Desk} desk @param {"Undo" | "Redo"} verb */
function historyButton(desk, verb) {
  const way = verb === "Undo" ? "undo" : "redo";
  const button = iconButton(way, verb, () => desk.step(way));
  const update = () => {
    const step = (way === "undo" ? desk.history.done : desk.history.undone).at(-1);
    // Not `disabled`, which would drop the focus of someone undoing from the keyboard.
    button.ariaDisabled = String(!step);
    button.title = button.ariaLabel = step ? `${verb} ${step.label}` : verb;
  };
  desk.history.on("change", update);
  update();
  return button;
}

/** @param {Desk} desk */
export const historyButtons = (desk) =>
  el("div", { hidden: !desk.world.may("move") }, historyButton(desk, "Undo"), historyButton(desk, "Redo"));

/** @param {Desk} desk @param {HTMLElement} nav @param {HTMLElement} history */
export function topBar(desk, nav, history) {
  const { world } = desk;
  const { me } = world.api;
  const name = el("h1");
  const showName = () => {
    name.textContent = world.definitions.name;
    document.title = `${world.definitions.name} · Dormouse console`;
  };
  world.on("definitions", showName);
  showName();

  const status = el("span", { className: "link-state live", role: "status", ariaLabel: "Connection" }, "Live");
  world.on("poll", (sample) => {
    const saving = sample?.totals.database_healthy !== 0;
    status.className = `link-state ${sample && saving ? "live" : "down"}`;
    setText(status, !sample ? "Reconnecting…" : saving ? "Live" : "Live, but the database is failing");
  });

  const save = () =>
    desk.attempt(() => world.api.send("POST", "/admin/save").then(() => toast("Everything is saved.")));
  return el(
    "header",
    "top",
    el(
      "div",
      "brand",
      logo(),
      name,
      el("span", { className: "chip", title: "Signed in as" }, `${me.name} · ${me.role}`),
    ),
    el("div", "cluster", nav, history, status, warningsButton(world)),
    el(
      "div",
      "cluster",
      el("a", { className: "button", href: "/", target: "_blank" }, icon("play"), "Play"),
      world.may("edit") && labelledButton("save", "Save now", save),
      world.may("edit") && labelledButton("reload", "Reload…", () => showReload(world), "primary"),
      iconButton("keyboard", "Keyboard shortcuts", showShortcuts),
      iconButton("exit", "Sign out", signOut),
    ),
  );
}
