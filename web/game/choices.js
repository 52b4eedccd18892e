import { storePage } from "./bag.js";
import { craftPage } from "./craft.js";
import { requestChoice } from "./forms.js";
import { tradePage } from "./trade.js";
import { title } from "./words.js";

/** @import { Entity } from "../client/index.js" */
/** @import { Table } from "./play.js" */
/** @import { Choice } from "./popup.js" */
/** @import { Page } from "./window.js" */

const ITEM_OFFERS = ["take", "give", "trade"];

/** What the player can do with an entity now, from its behaviors and offers alone.
 * @param {Table} table @param {Entity} entity @returns {Choice[]} */
export function choicesFor(table, entity) {
  const { game } = table;
  if (entity === game.me) return [];
  /** @type {(label: string, page: () => Page) => Choice} */
  const visit = (label, page) => ({
    label,
    run: async () => (await table.attempt(game.approach(entity))) && table.window.open(page()),
  });
  const isStore = entity.get("inventories.shared") || entity.get("inventories.per_player");
  const offers = isStore ? entity.offers.filter((offer) => !ITEM_OFFERS.includes(offer)) : entity.offers;
  const choices = offers.flatMap((offer) => {
    if (offer === "craft" && entity.state.station) return visit("Craft", () => craftPage(table, entity));
    if ((offer === "trade" || offer === "give") && entity.get("inventories")) {
      return visit(title(offer), () => tradePage(table, entity, offer));
    }
    return requestChoice(table, entity, offer);
  });
  return isStore ? [visit("Open", () => storePage(table, entity)), ...choices] : choices;
}
