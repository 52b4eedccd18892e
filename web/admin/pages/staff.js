// Who may use the console, and what each of them has changed.
import { toast } from "../toasts.js";
import { button, el, labelledButton } from "../widgets.js";
import { ask, choiceField, inputField, showSecret } from "./ask.js";
import { link, moment, pagedTable } from "./table.js";

/** @import { Member, StaffEntry } from "../shapes.js" */
/** @import { World } from "../world.js" */
/** @import { Page } from "./pages.js" */

const ROLES = [
  ["viewer", "Viewer: reads"],
  ["moderator", "Moderator: also bans, mutes and moves players"],
  ["designer", "Designer: reads, edits and reloads"],
  ["owner", "Owner: does everything"],
];

/** The actions whose `id` is an account's. Any other's is an entity's. */
const ON_ACCOUNTS = ["ban", "unban", "mute", "unmute", "gift", "reset_password"];

/** @param {StaffEntry} entry */
function target({ action, target, id }) {
  if (!id || action === "erase") return target;
  return link(ON_ACCOUNTS.includes(action) ? { page: "accounts", account: id } : { entity: id }, target);
}

/** @param {World} world @param {() => Record<string, string>} filters */
export function staffLog({ api }, filters) {
  /** @type {Record<string, (entry: StaffEntry) => Node | string>} */
  const columns = {
    When: ({ at }) => moment(at),
    Who: ({ by }) => by,
    Did: ({ action }) => el("span", "chip", action.replaceAll("_", " ")),
    To: target,
    Details: ({ detail }) => el("span", "detail", detail),
  };
  return pagedTable({ label: "Staff log", columns, none: "Staff have changed nothing here." }, async (cursor) => {
    const { entries, next } = await api.query("/admin/staff-log", { ...filters(), cursor });
    return { rows: entries, next };
  });
}

/** @param {World} world @param {() => unknown} changed */
function members({ api }, changed) {
  async function add() {
    const fields = [inputField("Name", { name: "name", autofocus: true }), choiceField("Role", "role", ROLES)];
    const added = await ask({ title: "Add to the staff", verb: "Add" }, fields, (body) =>
      api.send("POST", "/admin/staff", body),
    );
    if (!added) return;
    showSecret("Their token", "Copy it now and hand it over. The server cannot show it again.", added.answer.token);
    changed();
  }

  /** @param {Member} member */
  async function remove({ name }) {
    const warning = el("p", {}, "Their token stops working at once. What they did stays in the log.");
    const send = () => api.send("DELETE", `/admin/staff/${encodeURIComponent(name)}`);
    if (!(await ask({ title: `Remove ${name}?`, verb: "Remove", danger: true }, [warning], send))) return;
    toast(`Removed ${name}.`);
    changed();
  }

  /** @type {Record<string, (member: Member) => Node | string>} */
  const columns = {
    Name: ({ name }) => name,
    Role: ({ role }) => el("span", "chip", role),
    Added: ({ added }) => (added === null ? el("span", "quiet", "by the server's settings") : moment(added)),
    "": (member) =>
      member.added === null ? "" : button("Remove", () => remove(member), { ariaLabel: `Remove ${member.name}` }),
  };
  const list = pagedTable({ label: "Members", columns, none: "Nobody." }, async () => ({
    rows: (await api.get("/admin/staff")).staff,
    next: null,
  }));
  const heading = el("header", {}, el("h2", {}, "Members"), labelledButton("plus", "Add member", add));
  return { ...list, element: el("section", {}, heading, list.element) };
}

/** @param {World} world @returns {Page} */
export function staffPage(world) {
  const by = el("input", { type: "search", ariaLabel: "Done by", placeholder: "Done by" });
  const log = staffLog(world, () => ({ by: by.value.trim() }));
  const list = world.may("own") ? members(world, open) : null;
  by.oninput = log.refresh;

  function open() {
    list?.refresh();
    log.refresh();
  }
  const logged = el("section", {}, el("header", {}, el("h2", {}, "Log"), by), log.element);
  return { element: el("div", "sheet", list?.element, logged), open };
}
