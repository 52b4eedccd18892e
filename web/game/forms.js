import { el } from "./dom.js";
import { Layout } from "./layout.js";
import { nameOf, title } from "./words.js";

/** @import { Parameter } from "../client/content.js" */
/** @import { Entity } from "../client/index.js" */
/** @import { Table } from "./play.js" */
/** @import { Choice } from "./popup.js" */
/** @import { Page } from "./window.js" */

const TYPED = ["int", "float", "str", "bool"];

const hasField = (/** @type {Parameter} */ { type }) => TYPED.includes(type ?? "");

/**
 * The way to make one of an entity's requests: at once, or by a form if it must be given something.
 * There is none for a request that a script marks `@hidden`, or that needs what no field can hold.
 * @param {Table} table @param {Entity} entity @param {string} request @returns {Choice[]}
 */
export function requestChoice(table, entity, request) {
  const { game } = table;
  const { parameters = [], hidden, label = title(request) } = entity.definition.requests?.[request] ?? {};
  const needed = parameters.filter(({ required }) => required);
  if (hidden || !needed.every(hasField)) return [];
  const own = entity === game.me;
  const send = (/** @type {object} */ args = {}) =>
    table.attempt(own ? game.act(request, args).then(() => true) : game.use(entity, request, args), entity);
  if (needed.length === 0) return [{ label, run: () => send() }];

  const fields = parameters
    .filter(hasField)
    .map(({ name, type, required }) => ({ input: name, type, optional: !required }));
  async function open() {
    if (!own && !(await table.attempt(game.approach(entity)))) return;
    const layout = new Layout(table, {
      redraw: () => table.window.refresh(page),
      send: async (_, args) => (await send(args)) && table.window.close(page),
    });
    /** @type {Page} */
    const page = {
      title: own ? label : `${label}: ${nameOf(entity)}`,
      about: own ? undefined : entity,
      render: () => [el("div", "form stack", ...layout.render([...fields, { button: label, request }]))],
    };
    table.window.open(page);
    table.window.element.querySelector("input")?.focus();
  }
  return [{ label: `${label}…`, run: open }];
}
