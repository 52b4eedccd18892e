// Finding an account, whether or not its player is online.
import { readAddress } from "../address.js";
import { messageOf } from "../api.js";
import { coalesced } from "../timing.js";
import { el, fill, prose } from "../widgets.js";
import { accountSheet, standing } from "./account.js";
import { link, pagedTable } from "./table.js";

/** @import { AccountSummary } from "../shapes.js" */
/** @import { World } from "../world.js" */
/** @import { Page } from "./pages.js" */

const REST_MS = 150;

/** @param {World} world @returns {Page} */
export function accountsPage(world) {
  const search = el("input", { type: "search", ariaLabel: "Search accounts", placeholder: "Part of a name, or an id" });
  /** @type {Record<string, (account: AccountSummary) => Node>} */
  const columns = {
    Name: ({ id, name }) => link({ page: "accounts", account: id }, name),
    Standing: standing,
  };
  const list = pagedTable({ label: "Accounts found", columns, none: "No account matches." }, async (cursor) => {
    const { accounts, next } = await world.api.query("/admin/accounts", { search: search.value.trim(), cursor });
    return { rows: accounts, next };
  });
  search.oninput = coalesced(list.refresh, REST_MS);
  const sheet = el("div", { className: "sheet", role: "region", ariaLabel: "Account" });

  async function showAccount() {
    const id = readAddress("account");
    const shown = id
      ? await accountSheet(world, id, open).catch((error) => [el("p", "empty", ...prose(messageOf(error)))])
      : [el("p", "empty", "Pick an account to see its character, its goods and its sanctions.")];
    if (id === readAddress("account")) fill(sheet, ...shown);
  }

  function open() {
    list.refresh();
    showAccount();
  }
  const finder = el("div", "finder", el("div", "filters", search), el("div", "scroll", list.element));
  return { element: el("div", "split", finder, sheet), open };
}
