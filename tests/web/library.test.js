import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { Refusal, connect } from "../../web/client/index.js";
import { findPath } from "../../web/client/path.js";
import { MEADOW, countOf, seeded, startMeadow } from "./meadow.js";
import { startRelay } from "./relay.js";
import { startServer, until, writeFiles } from "./support.js";

const place = ({ x, y }) => ({ x, y });
const seen = (game, id) => until(() => game.entities.get(id), `${id} to be seen`);
const next = (game, event) => new Promise((resolve) => game.on(event, resolve));

/** Waits for the client's picture of the meadow to be the server's. Only its own entity has private entries. */
async function assertTruePicture(server, game) {
  const shape = ({ id, template, x, y, state }) => [
    id,
    { template, x, y, state: id === game.me.id ? state.move : state },
  ];
  const compare = async () => {
    const { entities } = await server.admin("GET", "/entities?zone=meadow&limit=1000");
    assert.deepEqual(
      Object.fromEntries([...game.entities.values()].map(shape)),
      Object.fromEntries(entities.map(shape)),
    );
    return true;
  };
  await until(() => compare().catch(() => false)).catch(compare);
}

for (const protocol of ["dormouse.binary.2", "dormouse.binary.1", ""]) {
  test(`the mirror ends as the server's picture, in ${protocol || "JSON"}`, async (t) => {
    const server = await startMeadow(t);
    const [protocols, binary] = [[], protocol !== ""];
    class Spy extends WebSocket {
      constructor(url, offers) {
        super(url, offers.slice(offers.indexOf(protocol)));
        this.on("open", () => protocols.push(this.protocol));
      }
    }
    const ann = await server.join({ guest: "ann", binary, WebSocket: Spy });
    const bob = await server.join("bob");
    // Enough of them to be told together.
    for (const name of ["cy", "di", "ed"]) await server.join(name);
    const random = seeded(7);
    const things = [];
    const tile = () => ({ x: random(15), y: random(15) });
    const deeds = [
      () => void [ann, bob][random(2)].walk(random(15), random(15)).catch(assertRefusal),
      () => bob.set("mood", `mood ${random(100)}`),
      async () => things.push(await server.spawn(["birch", "dummy"][random(2)], random(15), random(15))),
      () => things.length && server.admin("DELETE", `/entities/${things.pop()}`),
      () =>
        server
          .admin("PATCH", `/entities/${bob.me.id}`, tile())
          .catch((error) => assert.match(error.message, /: 4\d\d/)),
    ];
    const assertRefusal = (error) => assert.equal(error.reason, "unreachable");
    for (let round = 0; round < 60; round++) await Promise.all([deeds[random(deeds.length)](), sleep(random(40))]);

    await assertTruePicture(server, ann);
    assert.deepEqual(protocols, [protocol]);
  });
}

test("a walk goes round a wall, and is shown between tiles", async (t) => {
  const server = await startMeadow(t);
  const [ann, bob] = [await server.join("ann"), await server.join("bob")];
  const annToBob = await seen(bob, ann.me.id);
  const halfway = new Promise((resolve) =>
    bob.on("move", (entity, ms) => resolve([place(entity), entity.position(performance.now() + ms / 2)])),
  );

  assert.equal(await ann.walk(8, 5), true);
  const [tile, shown] = await halfway;
  assert.deepEqual(tile, { x: 6, y: 5 });
  assert.ok(shown.x > 5 && shown.y === 5);
  assert.equal(annToBob.facing, "east");

  assert.equal(await ann.walk(22, 5), true);
  assert.deepEqual(ann.me.position(performance.now() + 5), { x: 22, y: 5 });
  await assert.rejects(ann.walk(20, 5), { name: "Refusal", reason: "unreachable" });
});

test("`walkTowards` gets as near as it can, and refuses only when it can get no nearer", async (t) => {
  const server = await startMeadow(t);
  const ann = await server.join("ann");
  assert.equal(await ann.walkTowards(20, 5), true);
  assert.deepEqual(place(ann.me), { x: 19, y: 5 });
  assert.equal(await ann.walkTowards(20, 5), true);

  for (let x = 9; x <= 11; x++) for (let y = 4; y <= 6; y++) await seen(ann, await server.spawn("boulder", x, y));
  await ann.walkTowards(10, 5);
  assert.deepEqual(place(ann.me), { x: 12, y: 5 });
  await assert.rejects(ann.walkTowards(10, 5), { reason: "unreachable" });
});

test("a later walk takes over from an earlier one", async (t) => {
  const ann = await (await startMeadow(t)).join("ann");
  const first = ann.walk(100, 5);
  await next(ann, "move");
  assert.deepEqual(await Promise.all([first, ann.walk(2, 2)]), [false, true]);
  assert.deepEqual(place(ann.me), { x: 2, y: 2 });
});

test("the player's step shows before the server answers, and the server takes the same one", async (t) => {
  const server = await startMeadow(t);
  const relay = await startRelay(t, server);
  const ann = await server.join("ann", relay.url);
  const random = seeded(3);
  for (let round = 0; round < 5; round++) {
    const start = place(ann.me);
    relay.hold(true);
    const walk = ann.walk(start.x + 1 + random(2), start.y + (round % 2 ? -3 : 3));
    const guess = ann.me.position(Infinity);
    assert.notDeepEqual(guess, start);
    assert.deepEqual(place(ann.me), start);
    const first = new Promise((resolve) => ann.on("move", (entity) => resolve(place(entity))));
    relay.hold(false);
    assert.deepEqual(await first, guess);
    await walk;
    await until(() => !ann.me.isMoving());
  }
});

test("a step that the server refuses is taken back", async (t) => {
  const server = await startMeadow(t);
  const relay = await startRelay(t, server);
  const ann = await server.join("ann", relay.url);
  relay.hold(true);
  await server.spawn("boulder", 6, 5);
  const walk = ann.walk(6, 5);
  assert.deepEqual(ann.me.position(Infinity), { x: 6, y: 5 });
  relay.hold(false);
  await assert.rejects(walk, { reason: "unreachable" });
  assert.deepEqual(ann.me.position(Infinity), { x: 5, y: 5 });
});

test("a held direction slides along a wall, and stops when let go", async (t) => {
  const ann = await (await startMeadow(t)).join("ann");
  await ann.walk(18, 12);
  ann.steer(1, -1);
  await until(() => ann.me.y === 0);
  assert.equal(ann.me.x, 19);
  ann.steer(0, 0);
  assert.equal(await ann.walk(19, 1), true);
  await sleep(300);
  assert.deepEqual(place(ann.me), { x: 19, y: 1 });
});

test("`use` walks up to its target, and a refusal gives its reason", async (t) => {
  const server = await startMeadow(t);
  const ann = await server.join("ann");
  const birch = await seen(ann, await server.spawn("birch", 12, 9));
  await assert.rejects(ann.interact(birch, "chop"), (error) => error instanceof Refusal && error.reason === "too_far");

  assert.equal(await ann.use(birch, "chop"), true);
  await until(() => birch.get("resource.state") === "depleted" && countOf(ann.me, "log") === 2);
  await assert.rejects(ann.use(birch, "chop"), { reason: "unavailable" });
  await assert.rejects(ann.set("motto", "Back"), { name: "Refusal" });
  assert.equal(ann.me.get("motto"), "Onward");
});

test("`use` follows a target that moves, and a fight is told as events", async (t) => {
  const server = await startMeadow(t);
  const ann = await server.join("ann");
  const dummy = await seen(ann, await server.spawn("dummy", 18, 5));
  const story = [];
  ann.on("damage", (entity, amount, by) => story.push([entity.get("health.current"), amount, by === ann.me]));
  ann.on("die", (entity) => story.push(entity === dummy));
  ann.on("disappear", (_, why) => story.push(why));

  const attack = ann.use(dummy, "attack");
  await server.admin("PATCH", `/entities/${dummy.id}`, { x: 3, y: 15 });
  await attack;
  await until(() => !dummy.inView);
  assert.deepEqual(story, [[3, 3, true], [0, 3, true], true, "despawn"]);
});

test("travel forgets local entities, and keeps global ones and the player", async (t) => {
  const server = await startMeadow(t);
  const ann = await server.join("ann");
  const { me } = ann;
  const weather = await server.spawn("weather", 100, 1);
  await seen(ann, await server.spawn("hatch", 7, 5));
  await ann.walk(7, 5);
  await until(() => ann.zone.name === "cellar" && ann.terrain?.width === 8 && me.inView && ann.entities.has(weather));
  assert.equal(ann.me, me);
  assert.deepEqual([...ann.entities.keys()].sort(), [me.id, weather].sort());
});

test("an entity out of view is kept for as long as one in view refers to it", async (t) => {
  const server = await startMeadow(t);
  const ann = await server.join("ann");
  const patch = (id, change) => server.admin("PATCH", `/entities/${id}`, change);
  const [loner, last] = [await server.spawn("marker", 5, 9), await server.spawn("marker", 6, 9)];
  const middle = await server.spawn("marker", 7, 9, { next: last });
  const first = await server.spawn("marker", 8, 9, { next: middle });
  await patch(last, { set: { next: middle } });
  const kept = await seen(ann, middle);

  for (const id of [last, middle, loner]) await patch(id, { x: 115, y: 9 });
  await until(() => !ann.entities.has(loner));
  assert.deepEqual(
    [middle, last].map((id) => ann.entities.get(id)?.inView),
    [false, false],
  );

  await patch(middle, { x: 9, y: 9 });
  await until(() => kept.inView && kept.x === 9, "the same object to come back into view");
  await patch(middle, { x: 115, y: 9 });
  await until(() => !kept.inView);

  // The two still refer to each other, which must not keep them.
  await patch(first, { set: { next: null } });
  await until(() => !ann.entities.has(middle) && !ann.entities.has(last));
});

test("after a dropped connection the picture is true again", async (t) => {
  const server = await startMeadow(t);
  const relay = await startRelay(t, server);
  const ann = await server.join("ann", relay.url);
  const [stays, goes] = [await server.spawn("dummy", 3, 3), await server.spawn("boulder", 4, 3)];
  await seen(ann, goes);
  const statuses = [];
  ann.on("status", (status) => statuses.push(status));

  relay.hold(true);
  const unanswered = ann.act("say", { text: "Anyone?" });
  relay.down = true;
  relay.cut();
  await assert.rejects(unanswered, { reason: "disconnected" });
  await assert.rejects(ann.walk(9, 9), { reason: "disconnected" });
  await server.admin("DELETE", `/entities/${goes}`);
  await server.admin("PATCH", `/entities/${stays}`, { x: 9 });
  await server.spawn("birch", 2, 2);
  relay.hold((relay.down = false));

  await assertTruePicture(server, ann);
  assert.deepEqual(statuses, ["reconnecting", "online"]);
  assert.deepEqual(ann.me.position(), { x: 5, y: 5 });
});

test("a client rides out a restart, and a crash", async (t) => {
  const server = await startMeadow(t);
  const ann = await server.join("ann");
  for (const [signal, x] of [
    ["SIGTERM", 8],
    ["SIGKILL", 3],
  ]) {
    await ann.walk(x, 7);
    await server.admin("POST", "/save");
    await server.stop(signal);
    await until(() => ann.status === "reconnecting");
    await server.start();
    await until(() => ann.status === "online");
    assert.deepEqual(place(ann.me), { x, y: 7 });
  }
  assert.equal(await ann.walk(1, 1), true);
});

test("a client that was replaced, is outdated or has a bad token does not try again", async (t) => {
  const world = `${MEADOW["world.toml"]}\n[client]\nmin_version = "1.2.0"\nupdate_url = "https://example.com/get"\n`;
  const server = await startMeadow(t, { "world.toml": world });
  const relay = await startRelay(t, server);
  const first = await server.join({ guest: "ann", version: "1.2.0" }, relay.url);
  const closed = next(first, "close");
  const second = await server.join({ token: first.token, version: "1.2.0" });
  assert.equal((await closed).reason, "replaced");

  const outdated = { reason: "outdated", updateUrl: "https://example.com/get" };
  await assert.rejects(connect(relay.url, { token: first.token, version: "1.1.0" }), outdated);
  await assert.rejects(connect(relay.url, { token: "nonsense", version: "1.2.0" }), { reason: "bad_token" });
  await sleep(800);
  assert.deepEqual([relay.sockets, first.status, second.status], [3, "closed", "online"]);
});

test("a player whom an admin removes stays out", async (t) => {
  const server = await startMeadow(t);
  const ann = await server.join("ann");
  const closed = next(ann, "close");
  await server.admin("DELETE", `/entities/${ann.me.id}`);
  assert.deepEqual([(await closed).reason, ann.status], ["removed", "closed"]);
});

test("accounts register and log in, and closing leaves the world at once", async (t) => {
  const server = await startMeadow(t);
  const account = { name: "ann", password: "a long password" };
  const ann = await server.join({ ...account, register: true });
  const bob = await server.join("bob");
  await seen(bob, ann.me.id);
  const gone = next(bob, "disappear");
  await ann.close();
  assert.equal((await gone).id, ann.me.id);

  await assert.rejects(server.join({ ...account, password: "not her password" }), { reason: "bad_credentials" });
  assert.equal((await server.join(account)).me.id, ann.me.id);
  await server.stop();
  await assert.rejects(server.join(account), { reason: "disconnected" });
});

test("definitions are cached by hash, and follow a reload", async (t) => {
  const server = await startMeadow(t);
  const stored = new Map();
  let downloads = 0;
  const storage = {
    getItem: (key) => stored.get(key) ?? null,
    setItem: (key, value) => stored.set(key, value) && downloads++,
  };
  await server.join({ guest: "ann", storage });
  const bob = await server.join({ guest: "bob", storage });
  assert.deepEqual([downloads, bob.content.items.log.stack], [1, 100]);

  for (const [key, value] of stored) stored.set(key, JSON.stringify({ ...JSON.parse(value), templates: null }));
  assert.ok(
    (await server.join({ guest: "cy", storage })).content.templates.birch,
    "a damaged cache is downloaded again",
  );

  writeFiles(server.world, {
    "world.toml": MEADOW["world.toml"].replace("log = { stack = 100 }", "log = { stack = 200 }"),
  });
  await server.admin("POST", "/reload");
  await until(() => bob.content.items.log.stack === 200);
});

test("the server's question goes to a listener, and is refused when there is none", async (t) => {
  const server = await startMeadow(t);
  const ann = await server.join("ann");
  const sage = await seen(ann, await server.spawn("sage", 6, 5));
  await ann.use(sage, "talk");
  await until(() => sage.state.heard === "None");
  ann.on("question", (question) => question.accept(question.from === sage && question.args.choices[1]));
  await ann.use(sage, "talk");
  await until(() => sage.state.heard === "right");
});

test("a question that the server stops waiting for is withdrawn", async (t) => {
  const server = await startMeadow(t, {}, "answer_ms = 2000");
  const ann = await server.join("ann");
  const sage = await seen(ann, await server.spawn("sage", 6, 5));
  const withdrawn = [];
  ann.on("question", () => {});
  ann.on("withdrawn", (question) => withdrawn.push(question));
  await ann.use(sage, "talk");
  await until(() => sage.state.heard === "None");
  assert.deepEqual(
    withdrawn.map(({ from, closed }) => [from.id, closed]),
    [[sage.id, true]],
  );
});

test("client scripts run when allowed, are swapped by a reload, and fail alone", async (t) => {
  const script = `
    export const onAppear = (entity) => (entity.log = ["appear"]);
    export const onUpdate = (entity, changed) => entity.log.push(changed.heard);
    export const onInteract = (entity, game) => game.use(entity, "talk");
    export const onAction = (request) => request.accept("left");`;
  const server = await startMeadow(t, { "client/sage.js": script });
  const id = await server.spawn("sage", 6, 5);
  const [ann, bob] = [await server.join({ guest: "ann", scripts: true }), await server.join("bob")];
  const sage = await seen(ann, id);
  ann.on("question", () => assert.fail("the script had answered"));

  assert.equal(ann.activate(sage), true);
  await until(() => sage.state.heard === "left");
  assert.deepEqual(sage.log.filter(Boolean), ["appear", "left"]);
  assert.equal(bob.activate(await seen(bob, id)), false, "Node runs a server's code only when told to");

  const failures = [];
  ann.on("scriptError", (name, error) => failures.push(`${name}: ${error.name}`));
  for (const [count, source] of ["export const onAppear = (entity) => entity.no.such;", "export const ="].entries()) {
    writeFiles(server.world, { "client/sage.js": source });
    await server.admin("POST", "/reload");
    await until(() => failures.length > count);
  }
  assert.deepEqual([...new Set(failures)], ["sage: TypeError", "sage: SyntaxError"]);
  assert.equal(await ann.walk(2, 2), true);
});

test("the library's paths over the demo's levels and slopes are as short as the server's", async (t) => {
  const server = await startServer(t);
  const game = await connect(server.url, { guest: "ann" });
  await game.close();
  const { entities } = await server.admin("GET", `/entities?zone=${game.zone.name}&limit=1000`);
  const solid = (x, y) => entities.some((one) => one.x === x && one.y === y && one.state.solid?.on);
  const random = seeded(11);
  const open = () => {
    const tile = { x: random(game.terrain.width), y: random(game.terrain.height) };
    return game.terrain.isOpen(tile.x, tile.y) && !solid(tile.x, tile.y) ? tile : open();
  };
  for (let round = 0; round < 40; round++) {
    const [from, to] = [open(), open()];
    const route = `/zones/${game.zone.name}/path?from=${from.x},${from.y}&to=${to.x},${to.y}`;
    const theirs = await server.admin("GET", route).catch((error) => assert.match(error.message, /unreachable/));
    const path = findPath(game.terrain, from, to, { solid });
    const length = path?.reduce(
      (sum, { x, y }, at) => sum + Math.hypot(x - (path[at - 1] ?? from).x, y - (path[at - 1] ?? from).y),
      0,
    );
    assert.equal(length?.toFixed(3), theirs?.length.toFixed(3), route);
  }
});
