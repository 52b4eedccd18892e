import { button, el } from "./dom.js";
import { bagOf, chip, totals } from "./items.js";
import { nameOf, title, whyIdle } from "./words.js";

/** @import { Entity } from "../client/index.js" */
/** @import { Table } from "./play.js" */
/** @import { Page } from "./window.js" */

/** @param {Table} table @param {Entity} station @returns {Page} */
export function craftPage(table, station) {
  const { game } = table;
  const busy = () => whyIdle(station, game.me);

  /** @param {string} recipe */
  function card(recipe) {
    const { needs, makes } = game.content.recipes[recipe];
    const held = totals(bagOf(game.me));
    const costs = Object.entries(needs).map(([item, count]) => ({ item, count, has: held.get(item) ?? 0 }));
    const craft = button("Craft", () => table.attempt(game.use(station, "craft", { recipe }), station), {
      className: "main",
      ariaLabel: `Craft ${title(recipe).toLowerCase()}`,
      disabled: Boolean(busy()) || costs.some(({ count, has }) => has < count),
    });
    const products = Object.entries(makes).map(([item, count]) => chip(table, { item }, count > 1 ? count : ""));
    const prices = costs.map(({ item, count, has }) =>
      el("span", has < count ? "lacking" : "dim", chip(table, { item }, `${has}/${count}`)),
    );
    return el("div", "card", el("div", "row", el("b", "grow", ...products), craft), el("div", "row wrap", ...prices));
  }

  return {
    title: nameOf(station),
    about: station,
    shows: () => [bagOf(game.me), busy()],
    footer: () => [busy() && el("p", "dim", busy())],
    render() {
      /** @type {string[]} */
      const recipes = station.get("station.recipes") ?? Object.keys(game.content.recipes);
      return recipes.filter((recipe) => Object.hasOwn(game.content.recipes, recipe)).map(card);
    },
  };
}
