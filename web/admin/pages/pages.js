// The console's pages. The address names the one that is open, so links and the back button work.
import { readAddress } from "../address.js";
import { el } from "../widgets.js";
import { accountsPage } from "./accounts.js";
import { economyPage } from "./economy.js";
import { staffPage } from "./staff.js";
import { link } from "./table.js";

/** @import { World } from "../world.js" */
/** @typedef {{element: HTMLElement, open: () => unknown}} Page `open` is called whenever the address changes. */

/** @type {Record<string, (world: World) => Page>} */
const PAGES = { Accounts: accountsPage, Economy: economyPage, Staff: staffPage };

/** @param {World} world @param {HTMLElement[]} editor The world's page, which the others cover. */
export function pages(world, editor) {
  const element = el("div", "page");
  const names = ["World", ...Object.keys(PAGES)];
  const links = names.map((name) => link({ page: name.toLowerCase() }, name));
  /** @type {Map<string, Page>} */
  const built = new Map();

  function turn() {
    const name = Object.keys(PAGES).find((name) => name.toLowerCase() === readAddress("page"));
    const page = name ? (built.get(name) ?? PAGES[name](world)) : null;
    links.forEach((one, at) => (one.ariaCurrent = names[at] === (name ?? "World") ? "page" : null));
    element.hidden = !page;
    for (const part of editor) part.inert = Boolean(page);
    if (!name || !page) return;
    built.set(name, page);
    if (element.firstChild !== page.element) element.replaceChildren(page.element);
    page.open();
  }
  addEventListener("hashchange", turn);
  turn();
  return { element, nav: el("nav", { ariaLabel: "Pages" }, ...links) };
}
