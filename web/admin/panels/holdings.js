// What an entity or a character holds: its bag, what it wears, and in a bank each player's deposits.
import { spriteIcon } from "../../render/index.js";
import { link } from "../pages/table.js";
import { el, fill, section } from "../widgets.js";

/** @import { Desk } from "../desk.js" */
/** @import { Holding } from "../shapes.js" */
/** @import { World } from "../world.js" */
/** @import { Section } from "./inspector.js" */

/** A bank may have thousands of depositors. The rest are found under their accounts. */
const MOST_PLACES = 50;

/** @type {Record<string, string>} */
const PLACES = { bag: "Bag", equipped: "Equipped" };

/** @param {World} world @param {string} item */
export const itemIcon = (world, item) =>
  el("span", { className: "portrait", ariaHidden: "true" }, spriteIcon(world.sprites.ofItem(item)));

/** @param {World} world @param {string} title @param {Holding[]} holdings */
export function holdingsList(world, title, holdings) {
  const rows = holdings.map(({ place, item, count, unique }) => {
    const slot = place === "equipped" && world.definitions.client.items[item]?.slot;
    const data = unique && Object.entries(unique.data).map(([name, value]) => `${name} ${JSON.stringify(value)}`);
    const about = [slot, ...(data ?? [])].filter(Boolean).join(" · ");
    const words = el("span", "words", el("span", {}, item), about && el("small", { title: about }, about));
    const amount = unique
      ? link({ page: "economy", id: unique.id }, unique.id)
      : el("b", {}, count.toLocaleString("en"));
    return el("li", {}, itemIcon(world, item), words, amount);
  });
  const list = rows.length ? el("ul", { ariaLabel: title }, ...rows) : el("p", "quiet", "Empty");
  return el("div", "holdings", el("h4", {}, title), list);
}

/** @param {Desk} desk @returns {Section} */
export function holdingsSection({ world }) {
  const body = el("div");
  const element = section("Holds", body);
  let shown = "";
  return {
    element,
    async show({ items, settings }) {
      const wanted = JSON.stringify([items, settings.inventories?.per_player]);
      if (shown === wanted) return;
      shown = wanted;
      /** @type {Map<string, Holding[]>} */
      const byPlace = new Map(settings.inventories && !settings.inventories.per_player ? [["bag", []]] : []);
      for (const [place, held] of Map.groupBy(items, ({ place }) => place)) byPlace.set(place, held);
      element.hidden = !byPlace.size && !settings.inventories;
      const places = [...byPlace.keys()].slice(0, MOST_PLACES);
      const names = await world.api.names(places.filter((place) => /^\d+-\d+$/.test(place)));
      if (shown !== wanted) return;
      const title = (/** @type {string} */ place) =>
        PLACES[place] ?? (place in names ? `Deposited by ${names[place]}` : place);
      fill(
        body,
        ...places.map((place) => holdingsList(world, title(place), byPlace.get(place) ?? [])),
        !byPlace.size && el("p", "quiet", "No deposits."),
        byPlace.size > MOST_PLACES && el("p", "quiet", `And ${byPlace.size - MOST_PLACES} more depositors.`),
      );
    },
  };
}
