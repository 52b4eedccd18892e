// What the game page tells a player when something cannot be done.
import assert from "node:assert/strict";
import { test } from "node:test";
import { MEADOW, startMeadow } from "./meadow.js";
import { SCREENS, clickTile, idOf, notice, place, press, useBrowser, waitAt } from "./player.js";
import { until } from "./support.js";

const { open, play } = useBrowser();

const SLOW_WORK = {
  "world.toml": MEADOW["world.toml"].replace("work_ms = 100", "work_ms = 600000"),
  "templates/slow.toml": `[elm]\nextends = "birch"\nbehaviors.resource.work_ms = 600000\n`,
};

for (const [screen, options] of Object.entries(SCREENS)) {
  test(`a busy bench, a tree being felled and a stump say so, and a wall is walked up to: ${screen}`, async (t) => {
    const server = await startMeadow(t, SLOW_WORK);
    const [ann, bob] = [await play(t, server, "ann", options), await server.join("bob")];
    const bench = await place(server, ann, "bench", 3, 7);
    await bob.use(await until(() => bob.entities.get(bench)), "craft", { recipe: "plank" });
    await ann.waitForFunction((id) => window.game.entities.get(id).offers.length === 0, bench);
    await clickTile(ann, 3, 7);
    await notice(ann, "Someone else is working at the bench.");

    const elm = await place(server, ann, "elm", 6, 5);
    await clickTile(ann, 6, 5);
    await ann.waitForFunction(() => window.game.me.state.player.state === "woodcutting");
    await clickTile(ann, 6, 5);
    await notice(ann, "You are already working at the elm.");
    assert.equal((await server.admin("GET", `/entities/${elm}`)).state.resource.state, "engaged");

    const birch = await place(server, ann, "birch", 5, 3);
    await clickTile(ann, 5, 3);
    await ann.waitForFunction((id) => window.game.entities.get(id).state.resource.state === "depleted", birch);
    await clickTile(ann, 5, 3);
    await notice(ann, "Nothing is left of the birch.");

    await server.admin("PATCH", `/entities/${await idOf(ann)}`, { x: 16, y: 5 });
    await waitAt(ann, 16, 5);
    await clickTile(ann, 20, 5);
    await waitAt(ann, 19, 5);
    assert.equal(await ann.getByText("no way there").count(), 0);
  });

  test(`a long line is kept to be shortened, and a removed player is told: ${screen}`, async (t) => {
    const server = await startMeadow(t);
    const ann = await play(t, server, "ann", options);
    const say = ann.getByLabel("Say");
    await say.fill("🙂".repeat(283));
    await say.press("Enter");
    await ann.getByText("That is 3 characters too long to say.").waitFor();
    assert.equal(await say.inputValue(), "🙂".repeat(283));
    await say.fill("🙂".repeat(280));
    await say.press("Enter");
    await ann.getByRole("log").getByText("🙂".repeat(280)).waitFor();

    await server.admin("DELETE", `/entities/${await idOf(ann)}`);
    await ann.getByRole("alert").getByText("A moderator took you out of the world.").waitFor();
    assert.deepEqual((await server.admin("GET", "/entities?template=walker")).entities, []);
  });
}

test("every guest of this browser stays on the menu", async (t) => {
  const page = await open(t, await startMeadow(t), SCREENS.phone);
  for (const name of ["ann", "bob", "cy", "dee"]) {
    await page.getByLabel("Name").fill(name);
    await press(page, "Play");
    await press(page, "Leave");
  }
  await press(page, "Continue as ann");
  await page.getByRole("heading", { name: "ann" }).waitFor();
});
