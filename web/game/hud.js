import { spriteIcon } from "../render/index.js";
import { accountPage } from "./account.js";
import { bagPage } from "./bag.js";
import { button, el, fill, meter } from "./dom.js";
import { skillsPage } from "./skills.js";
import { nameOf } from "./words.js";

/** @import { Table } from "./play.js" */
/** @import { Page } from "./window.js" */

const HELP = [
  ["Walk", "Click or tap the ground, or hold the arrows or W A S D"],
  ["Use something", "Click or tap it, or press E when near"],
  ["All choices", "Right-click, or touch and hold"],
  ["Bag, skills", "B, K"],
  ["Chat", "Enter"],
  ["Close", "Esc"],
];

/** @returns {Page} */
const helpPage = () => ({
  title: "How to play",
  render: () => HELP.map(([what, how]) => el("div", {}, el("h3", {}, what), how)),
});

/** The player's portrait, name and health. @param {Table} table */
export function vitals(table) {
  const { game } = table;
  const element = el("section", "vitals panel row");
  const render = () => {
    const { health } = game.me.state;
    const bar = health && meter("Health", health.current, health.max, `${health.current} / ${health.max}`);
    const portrait = el("div", "portrait", spriteIcon(table.sprites.of(game.me)));
    fill(element, portrait, el("div", "stack grow", el("h2", {}, nameOf(game.me)), bar));
  };
  game.on("update", (entity) => entity === game.me && render());
  game.on("appear", (entity) => entity === game.me && render());
  table.art.addEventListener("change", render);
  return element;
}

/** @param {Table} table @param {HTMLElement} actions */
export function toolbar(table, actions) {
  const { game, window } = table;
  return el(
    "nav",
    "toolbar row",
    button("Bag", () => window.toggle(bagPage(table))),
    button("Skills", () => window.toggle(skillsPage(table))),
    actions,
    button("Account", () => window.toggle(accountPage(table))),
    button("Help", () => window.toggle(helpPage())),
    button("Leave", () => game.close()),
  );
}
