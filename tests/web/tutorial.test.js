// Plays docs/tutorial.md as its reader does, with the page open while the world's files are written.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { clickTile, useBrowser, waitAt, waitToSee } from "./player.js";
import { ROOT, startServer } from "./support.js";

const { play } = useBrowser();

test("the tutorial's world does what its text says, step by step", async (t) => {
  const text = fs.readFileSync(path.join(ROOT, "docs/tutorial.md"), "utf8").replaceAll("\r", "");
  const blocks = [...text.matchAll(/```(?:xml|toml|python)\n(?:# |<!-- )(\S+).*\n([^`]*)```/g)];
  const server = await startServer(t, { world: path.join(ROOT, "config/starter") });
  const page = await play(t, server, "ann");
  const save = async (...files) => {
    for (const expected of files) {
      const [, file, content] = blocks.shift();
      assert.equal(file, expected);
      fs.appendFileSync(path.join(server.world, file), content);
      assert.deepEqual((await server.admin("POST", "/reload")).warnings, []);
    }
  };
  const find = async (template) => {
    const look = (template) => {
      const { id, x, y, offers } =
        [...window.game.entities.values()].find((it) => it.template === template && it.inView) ?? {};
      return id && { id, x, y, offers };
    };
    return (await page.waitForFunction(look, template)).jsonValue();
  };
  const click = async (template) => {
    const { x, y } = await find(template);
    await clickTile(page, x, y);
  };
  const holds = (item) =>
    page.waitForFunction((item) => window.game.me.state.inventories.bag.some((it) => it.item === item), item);
  const arrive = async (zone, x, y) => {
    await page.waitForFunction((zone) => window.game.zone.name === zone && window.game.map, zone);
    await waitAt(page, x, y);
  };
  const isBitten = () =>
    page.evaluate(() => new Promise((resolve) => window.game.on("damage", (it) => it === window.game.me && resolve())));

  await click("oak");
  await holds("log");

  await save("maps/cellar.tmx", "world.toml", "templates/cellar.toml");
  const trapdoor = await server.admin("POST", "/entities", { template: "trapdoor", zone: "meadow", x: 8, y: 7 });
  await waitToSee(page, trapdoor.id);
  await click("trapdoor");
  await arrive("cellar", 1, 2);
  await isBitten();
  await click("ladder");
  await arrive("meadow", 9, 8);

  await save("templates/people.toml");
  await click("trapdoor");
  await arrive("cellar", 1, 2);
  await isBitten();
  await click("rat");
  await click("ground_item");
  await holds("key");

  await save("scripts/door.py", "templates/cellar.toml");
  assert.deepEqual((await find("door")).offers, ["unlock"]);
  await click("door");
  await page.waitForFunction((id) => window.game.entities.get(id).state.state === "open", (await find("door")).id);
  assert.deepEqual((await find("door")).offers, []);
  await click("purse");
  await holds("coin");

  await server.stop();
  await server.start();
  const [door] = (await server.admin("GET", "/entities?template=door")).entities;
  assert.deepEqual([door.state.state, door.state.interaction.offers], ["open", []]);
});
