import { button, el, fill } from "./dom.js";
import { title } from "./words.js";

/** @import { Table } from "./play.js" */
/** @import { Choice } from "./popup.js" */

/** What a player offers others. The rest of its offers come from scripts, and are also its own actions. */
const NATIVE_OFFERS = ["attack", "give", "take", "trade"];

/** @param {Table} table @returns {Choice[]} */
function ownActions(table) {
  const { game } = table;
  const names = game.me.offers.filter((offer) => !NATIVE_OFFERS.includes(offer));
  return names.map((name) => ({ label: title(name), run: () => table.attempt(game.act(name)) }));
}

/** The player's own scripted actions: a column of buttons on a large screen, and one that opens a menu on a small one.
 * @param {Table} table */
export function actionButtons(table) {
  const { game, popup } = table;
  const column = el("nav", { className: "actions", ariaLabel: "Actions" });
  const opener = button(
    "Actions",
    () => {
      const { left, top } = opener.getBoundingClientRect();
      popup.open({ clientX: left, clientY: top }, [{ choices: ownActions(table) }]);
    },
    { className: "opener" },
  );
  function render() {
    const actions = ownActions(table);
    opener.hidden = actions.length === 0;
    fill(column, ...actions.map(({ label, run }) => button(label, run)));
  }
  game.on("update", (entity, changed) => entity === game.me && "interaction" in changed && render());
  game.on("appear", (entity) => entity === game.me && render());
  game.on("content", render);
  render();
  return { column, opener };
}
