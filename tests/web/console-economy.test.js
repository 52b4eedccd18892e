// Following the gold in the console.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { connect } from "../../web/client/index.js";
import { openConsole, rows, settles, turnTo } from "./designer.js";
import { countOf } from "./meadow.js";
import { press } from "./player.js";
import { DEMO, startBrowser, startServer } from "./support.js";

let browser;
before(async () => (browser = await startBrowser()));
after(() => browser.close());

/** It pays for the coins that it is shown, and forgets to take them. */
const SLIP = `

def perform_change(self, player):
    exchange(player, give={"coin": 500})
`;

test("a duplication bug in the demo is seen in the plots, traced to its line, and undone", async (t) => {
  const script = fs.readFileSync(path.join(DEMO, "scripts/sign.py"), "utf8") + SLIP;
  const cause = `scripts/sign.py:${script.trimEnd().split("\n").length}`;
  const server = await startServer(t, { files: { "scripts/sign.py": script } });
  const [ann, bob] = [await connect(server.url, { guest: "ann" }), await connect(server.url, { guest: "bob" })];
  t.after(() => Promise.all([ann.close(), bob.close()]));
  const start = countOf(ann.me, "coin");
  const sign = { template: "sign", zone: ann.zone.name, x: ann.me.x, y: ann.me.y };
  const { id } = await server.admin("POST", "/entities", sign);
  for (let round = 0; round < 3; round++) await ann.interact(id, "change");
  await ann.interact(bob.me.id, "give", { item: "coin", count: 1200 });
  await server.admin("POST", "/parcels", { to: "bob", items: { coin: 7 } });

  const page = await openConsole(t, browser, server);
  await turnTo(page, "Economy");
  const plot = page.getByRole("figure").first();
  await plot
    .locator("rect", { hasText: `${cause} made` })
    .first()
    .waitFor();
  await plot.getByRole("link", { name: "coin" }).click();
  await rows(page, "Causes")
    .first()
    .filter({ hasText: `${cause}1,500` })
    .waitFor();
  await rows(page, "Causes").getByRole("link", { name: cause }).click();
  await settles(() => rows(page, "Moves").locator("td:nth-child(5)").allTextContents(), ["ann", "ann", "ann"]);
  await rows(page, "Moves").getByRole("link", { name: "ann" }).first().click();
  await rows(page, "Moves").first().filter({ hasText: "1,200annbob" }).waitFor();

  await press(page, `Undo ${cause}`);
  const dialog = page.getByRole("dialog");
  await dialog.getByText(`To take back: ${300 + start} coin`).waitFor();
  await dialog.getByText(`Already spent or handed on: ${(1200 - start).toLocaleString("en")} coin`).waitFor();
  await press(dialog, "Take it back");
  await dialog.getByText(`Taken back: ${300 + start} coin`).waitFor();
  await settles(() => [countOf(ann.me, "coin"), countOf(bob.me, "coin")], [0, start + 1207]);
  await press(dialog, "Plan again");
  await dialog.getByText("There is nothing to take back.").waitFor();
  assert.equal((await server.admin("GET", "/staff-log?limit=1")).entries[0].target, cause);
});
