// Painted tiles and four-way walking, as the client library keeps and predicts them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Ground } from "../../web/client/ground.js";
import { MEADOW, startMeadow } from "./meadow.js";
import { until } from "./support.js";

const withWalker = (lines) => ({
  "templates/all.toml": MEADOW["templates/all.toml"].replace("behaviors.move = { step_ms = 60 }", lines),
});
const MASON = {
  "world.toml": `edition = 2\n${MEADOW["world.toml"]}`,
  "scripts/mason.py":
    'def perform_build(self, player, x, y, gid):\n    return commit(paint("collision", x, y, gid)).reason\n',
  ...withWalker("behaviors.move = { step_ms = 60 }\nbehaviors.mason = {}"),
};

test("tiles that come before their map wait for it, and a reset gives the map back", () => {
  const tile = (layer, gid, blocked) => ({ layer, x: 1, y: 0, gid, blocked, level: 1 });
  const layers = [
    { name: "walls", data: [] },
    { name: "walls", data: [0, 0] },
    { name: "floor", data: [3, 3] },
  ];
  const ground = new Ground();
  assert.deepEqual(ground.paint([tile("walls", 5, true)]), []);
  ground.open({ width: 2, height: 1, layers, dormouse: { blocked: [0, 2], levels: [0, 2], slopes: [0, 2] } });
  ground.paint([tile("floor", 4, true), tile("walls", 6, true), tile("gone", 1, false)]);
  const seen = () => [layers[1].data[1], layers[2].data[1], ground.terrain.isOpen(1, 0), ground.terrain.level(1, 0)];
  assert.deepEqual(seen(), [6, 4, false, 1]);
  assert.equal(ground.reset().length, 2);
  assert.deepEqual(seen(), [0, 3, true, 0]);
});

for (const binary of [true, false]) {
  test(`a step through a painted gap is predicted, in ${binary ? "binary" : "JSON"} and after a crash`, async (t) => {
    const server = await startMeadow(t, MASON);
    const game = await server.join({ guest: "ann", binary });
    await game.walk(19, 5);
    const heard = [];
    game.on("tiles", (tiles) => heard.push(...tiles));
    await game.act("build", { x: 20, y: 5, gid: 0 });
    assert.deepEqual(heard, [{ layer: "collision", x: 20, y: 5, gid: 0, blocked: false, level: 0, slope: false }]);
    const walking = game.walk(21, 5);
    await null;
    assert.deepEqual([game.me.x, game.me.position(Infinity)], [19, { x: 20, y: 5 }]);
    assert.ok(await walking);

    await server.stop("SIGKILL");
    await until(() => game.status !== "online");
    await server.start();
    await until(() => game.status === "online" && game.terrain.isOpen(20, 5));
    assert.equal(game.map.layers[0].data[5 * game.map.width + 20], 0);
  });
}

test("a four-way walker's steps are straight, whether asked for, predicted or steered", async (t) => {
  const server = await startMeadow(t, withWalker("behaviors.move = { step_ms = 60, diagonal = false }"));
  const game = await server.join("ann");
  const steps = [];
  game.on("move", (_, ms) => steps.push(ms));
  const walking = game.walk(8, 7);
  await null;
  const { x, y } = game.me.position(Infinity);
  assert.equal(x + y, 11);
  assert.ok(await walking);
  assert.deepEqual(steps, [60, 60, 60, 60, 60]);
  game.steer(1, 1);
  await until(() => game.me.x > 10);
  assert.equal(game.me.y, 7);
});
