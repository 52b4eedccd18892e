import { Refusal } from "../client/index.js";
import { el } from "./dom.js";
import { bagOf } from "./items.js";
import { Layout } from "./layout.js";
import { Window } from "./window.js";
import { title } from "./words.js";

/** @import { Panel } from "../client/index.js" */
/** @import { Table } from "./play.js" */
/** @import { Page } from "./window.js" */

/** Past this many, the oldest closes. */
const MOST_OPEN = 8;

/** The windows that scripts show, one for each name. */
export class Panels {
  element = el("div", "panels");
  /** The oldest first. @type {Map<string, {panel: Panel, window: Window, page: Page}>} */
  #open = new Map();
  #table;

  /** @param {Table} table */
  constructor(table) {
    this.#table = table;
    table.game.on("panel", (panel) => {
      const old = this.#open.get(panel.name);
      if (panel.body && old?.panel.from === panel.from) {
        old.panel = panel;
        old.page.title = panel.title ?? title(panel.name);
        return old.window.refresh();
      }
      old?.window.close();
      if (panel.body) this.#show(panel);
    });
    table.art.addEventListener("change", () => this.#open.forEach(({ window }) => window.refresh()));
  }

  /** @returns {boolean} Whether any was open. */
  closeNewest() {
    return [...this.#open.values()].at(-1)?.window.close() ?? false;
  }

  /** Closes those of the player's own, or of every entity that is not in view, to make room for the next. */
  closeOwn() {
    for (const { page, window } of this.#open.values()) if (!page.about) window.close();
  }

  /** @param {Panel} panel */
  #show(panel) {
    const table = this.#table;
    const { game } = table;
    const from = game.entities.get(panel.from);
    const about = from?.inView && from !== game.me && !from.definition.global ? from : undefined;
    const over = new AbortController();
    const window = new Window(game, over.signal);

    /** @param {string} request @param {object} args */
    async function send(request, args) {
      if (from === game.me) return void (await game.act(request, args));
      return game.interact(panel.from, request, args).then(
        () => true,
        (error) =>
          about && error instanceof Refusal && error.reason === "too_far"
            ? game.use(about, request, args)
            : Promise.reject(error),
      );
    }

    const layout = new Layout(table, {
      redraw: () => window.refresh(),
      send: (...request) => table.attempt(send(...request)),
    });
    /** @type {Page} */
    const page = {
      title: panel.title ?? title(panel.name),
      about,
      shows: () => bagOf(game.me),
      render: () => layout.render(entry.panel.body ?? []),
      closed: () => {
        over.abort();
        window.element.remove();
        this.#open.delete(panel.name);
      },
    };
    const entry = { panel, window, page };
    if (this.#open.size >= MOST_OPEN) [...this.#open.values()][0].window.close();
    this.#open.set(panel.name, entry);
    this.element.append(window.element);
    window.open(page);
  }
}
