import { button, el, fill } from "./dom.js";
import { requestChoice } from "./forms.js";

/** @import { Table } from "./play.js" */
/** @import { Choice } from "./popup.js" */

/** @param {Table} table @param {HTMLElement} opener @returns {Choice[]} */
function ownActions(table, opener) {
  const { me } = table.game;
  const actions = Object.entries(me.definition.requests ?? {}).filter(([, request]) => !request.public);
  return actions
    .flatMap(([name]) => requestChoice(table, me, name))
    .map(({ label, run }) => ({
      label,
      run() {
        table.panels.closeOwn();
        // On a small screen, it would cover what the action shows.
        if (opener.checkVisibility()) table.window.close();
        run();
      },
    }));
}

/** The player's own scripted actions: a column of buttons on a large screen, and one that opens a menu on a small one.
 * @param {Table} table */
export function actionButtons(table) {
  const { game, popup } = table;
  const column = el("nav", { className: "actions", ariaLabel: "Actions" });
  /** @type {HTMLButtonElement} */
  const opener = button(
    "Actions",
    () => {
      const { left, top } = opener.getBoundingClientRect();
      popup.open({ clientX: left, clientY: top }, [{ choices: ownActions(table, opener) }]);
    },
    { className: "opener" },
  );
  function render() {
    const actions = ownActions(table, opener);
    opener.hidden = actions.length === 0;
    fill(column, ...actions.map(({ label, run }) => button(label, run)));
  }
  game.on("appear", (entity) => entity === game.me && render());
  game.on("content", render);
  render();
  return { column, opener };
}
