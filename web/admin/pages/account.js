// One account: its character's goods, its sanctions, and what staff can do about it.
import { writeAddress } from "../address.js";
import { holdingsList } from "../panels/holdings.js";
import { parcelsTable } from "../panels/stored.js";
import { toast } from "../toasts.js";
import { button, el, labelledButton } from "../widgets.js";
import { ask, choiceField, inputField, showSecret } from "./ask.js";
import { staffLog } from "./staff.js";
import { link, moment, table } from "./table.js";

/** @import { Account, AccountSummary, Sanction } from "../shapes.js" */
/** @import { World } from "../world.js" */

const HOUR_MS = 3_600_000;
const TERMS = Object.entries({ "1 hour": 1, "1 day": 24, "1 week": 168, "30 days": 720, "Until lifted": 0 }).map(
  ([text, hours]) => [String(hours * HOUR_MS), text],
);
const WORDS = { ban: { verb: "Ban", done: "banned" }, mute: { verb: "Mute", done: "muted" } };

/** By id, since a browser cannot put every name in a path. @param {string} id */
const route = (id, more = "") => `/admin/accounts/${encodeURIComponent(id)}${more}?by=id`;

/** @param {AccountSummary} account */
export const standing = ({ online, guest, sanctions }) =>
  el(
    "span",
    "chips",
    online && el("span", "chip good", "online"),
    guest && el("span", "chip", "guest"),
    ...sanctions.map(({ kind }) => el("span", "chip bad", WORDS[kind].done)),
  );

/** Each gives whether it did anything. @param {World} world @param {Account} account */
function commands({ api, definitions }, { id, name }) {
  return {
    /** @param {Sanction["kind"]} kind */
    sanction(kind) {
      const { verb } = WORDS[kind];
      const reason = inputField("Reason, which the player is told", { name: "reason", autofocus: true });
      return ask({ title: `${verb} ${name}`, verb, danger: true }, [reason, choiceField("For", "ms", TERMS)], (form) =>
        api.send("PUT", route(id, `/${kind}`), { reason: form.reason, ms: Number(form.ms) || undefined }),
      );
    },
    /** @param {Sanction["kind"]} kind */
    lift: (kind) =>
      ask({ title: `Lift the ${kind} on ${name}?`, verb: "Lift" }, [], () => api.send("DELETE", route(id, `/${kind}`))),
    give() {
      const items = Object.keys(definitions.client.items).map((item) => [item]);
      const count = inputField("Count", { name: "count", type: "number", min: "1", value: "1" });
      return ask({ title: `Give to ${name}`, verb: "Give" }, [choiceField("Item", "item", items), count], (form) =>
        api.send("POST", "/admin/parcels", { to: name, items: { [form.item]: Number(form.count) } }),
      );
    },
    async resetPassword() {
      const password = btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(12))));
      const warning = el("p", {}, "They are signed out everywhere, and get a new password that you hand over.");
      const done = await ask({ title: `Reset the password of ${name}?`, verb: "Reset" }, [warning], () =>
        api.send("PUT", route(id, "/password"), { password }),
      );
      if (done) showSecret("The new password", `Give it to ${name}, who can then change it.`, password);
      return done;
    },
    async erase() {
      const text = "The name, the credentials, the character and all that it holds or has banked are gone for good.";
      const fields = [el("p", {}, text), inputField("Type the name to confirm", { name: "name" })];
      const done = await ask({ title: `Erase ${name}?`, verb: "Erase", danger: true }, fields, async (form) => {
        if (form.name.trim() !== name) throw new Error("That is not this account's name.");
        await api.send("DELETE", route(id));
      });
      if (!done) return null;
      writeAddress("account", null);
      toast(`Erased ${name}.`);
      return done;
    },
  };
}

/** @param {World} world @param {string} id @param {() => unknown} changed */
export async function accountSheet(world, id, changed) {
  /** @type {Account} */
  const account = await world.api.get(route(id));
  const { name, online, place, holdings, deposits, sanctions } = account;
  const { sanction, lift, give, resetPassword, erase } = commands(world, account);
  const run = (/** @type {() => Promise<unknown>} */ command) => async () => (await command()) && changed();
  const [moderates, owns] = [world.may("moderate"), world.may("own")];
  const kinds = /** @type {const} */ (["mute", "ban"]).filter((kind) => !sanctions.some((one) => one.kind === kind));
  const tools = el(
    "div",
    "tools",
    ...kinds.map((kind) => moderates && button(`${WORDS[kind].verb}…`, run(sanction.bind(null, kind)))),
    owns && button("Give…", run(give)),
    owns && button("Reset password…", run(resetPassword)),
    owns && labelledButton("bin", "Erase…", run(erase)),
  );
  const where = place ? `${place.zone} · ${place.x}, ${place.y}` : "Has never entered the world";
  const about = el("small", {}, el("code", {}, id), " · ", online ? link({ entity: id }, where) : where);

  /** @type {Record<string, (sanction: Sanction) => Node | string | false>} */
  const columns = {
    Kind: ({ kind }) => el("span", "chip bad", kind),
    Reason: ({ reason }) => reason,
    By: ({ by }) => by,
    Since: ({ at }) => moment(at),
    Until: ({ until }) => (until === null ? "no end" : moment(until)),
    "": ({ kind }) => moderates && button(`Lift ${kind}`, run(lift.bind(null, kind))),
  };
  const banks = await world.api.names(deposits.map(({ place }) => place));
  const [bag, worn] = [true, false].map((inBag) => holdings.filter(({ place }) => (place === "bag") === inBag));
  const goods = [
    holdingsList(world, "Bag", bag),
    worn.length > 0 && holdingsList(world, "Equipped", worn),
    ...[...Map.groupBy(deposits, ({ place }) => place)].map(([bank, held]) =>
      holdingsList(world, `In the ${banks[bank] ?? "bank"} ${bank}`, held),
    ),
  ];
  const [log, parcels] = [staffLog(world, () => ({ id })), parcelsTable(world, id)];
  await Promise.all([log.refresh(), parcels.refresh()]);
  const history = link({ page: "economy", owner: id }, "Follow these goods");
  return [
    el("header", {}, el("div", "words", el("h2", {}, name, " ", standing(account)), about), tools),
    el("section", {}, el("h3", {}, "Sanctions"), table({ label: "Sanctions", columns, none: "None." }, sanctions)),
    el("section", {}, el("header", {}, el("h3", {}, "Goods"), history), el("div", "columns", ...goods)),
    el("section", {}, el("h3", {}, "Waiting parcels"), parcels.element),
    el("section", {}, el("h3", {}, "What staff have done"), log.element),
  ];
}
