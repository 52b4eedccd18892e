// The recorded streams in tests/streams, which every client library must read alike.
// `node tests/web/streams.js` records them again from a real server.
import path from "node:path";
import { fileURLToPath } from "node:url";
import WebSocket from "ws";
import { BinaryDecoder } from "../../web/client/binary.js";
import { Mirror } from "../../web/client/mirror.js";
import { seeded, startMeadow } from "./meadow.js";
import { ROOT, until, writeFiles } from "./support.js";

export const STREAMS = path.join(ROOT, "tests/streams");

/** A recording's events, and the entities in view at its end. */
export function replay({ binary, frames }) {
  const events = [];
  const log = (...parts) => events.push(JSON.parse(JSON.stringify(parts, (_, value) => value ?? null)));
  const listeners = {
    appear: (entity) => log("appear", entity.id, entity.state),
    disappear: (entity, why) => log(why, entity.id),
    move: (entity, ms) => log("move", entity.id, entity.x, entity.y, ms, entity.facing),
    update: (entity, changed) => log("update", entity.id, changed),
    damage: (entity, amount, by) => log("damage", entity.id, amount, by?.id),
    die: (entity, by) => log("die", entity.id, by?.id),
    chat: (entity, text) => log("chat", entity?.id, text),
  };
  const [mirror, decoder] = [new Mirror((name, ...args) => listeners[name](...args)), new BinaryDecoder()];
  for (const frame of frames) {
    for (const message of binary ? decoder.decode(Buffer.from(frame, "base64")) : JSON.parse(frame)) {
      if (message.type === "content") mirror.content = message;
      mirror.apply(message, 0);
    }
    mirror.sweep();
    log("known", mirror.entities.size);
  }
  const inView = [...mirror.entities.values()].filter((entity) => entity.inView);
  return { events, entities: Object.fromEntries(inView.map((it) => [it.id, [it.template, it.x, it.y, it.state]])) };
}

async function record(t, file, protocol) {
  const binary = Boolean(protocol);
  const [server, frames, chance] = [await startMeadow(t), [], seeded(7)];
  class Recorder extends WebSocket {
    constructor(url) {
      super(url, protocol);
      this.on("message", (data) => frames.push(Buffer.from(data).toString(binary ? "base64" : "utf8")));
    }
  }
  const [ann, bob] = [await server.join({ guest: "ann", binary, WebSocket: Recorder }), await server.join("bob")];
  const see = async (...where) => {
    const id = await server.spawn(...where);
    return until(() => ann.entities.get(id));
  };
  const edit = (method, { id }, route, body) => server.admin(method, `/entities/${id}${route}`, body);
  await see("weather", 1, 1);
  await see("hatch", 3, 7);
  await ann.walk(3, 7);
  await until(() => ann.zone.name === "cellar");
  await edit("PATCH", ann.me, "", { zone: "meadow", x: 9, y: 9 });
  await until(() => ann.zone.name === "meadow" && ann.terrain);
  for (let turn = 0; turn < 6; turn++) await Promise.all([ann, bob].map((it) => it.walk(9 + chance(6), chance(9))));
  await bob.act("say", { text: 'Åsa\'s "🐭" \\ <b>' });

  const [birch, dummy] = [await see("birch", 16, 3), await see("dummy", 16, 6)];
  await ann.use(birch, "chop");
  await until(() => birch.get("resource.state") === "depleted");
  await edit("DELETE", birch, "/behaviors/solid");
  await until(async () => (await ann.use(dummy, "attack").catch(() => {}), !dummy.inView || !dummy.get("health.current")));

  const far = await see("marker", 2, 2);
  const near = await see("marker", 3, 3, { next: far.id });
  await edit("PATCH", far, "", { x: 110, y: 2 });
  await until(() => !far.inView);
  await edit("DELETE", near, "");
  await ann.walk(17, 9);

  const { entities } = await server.admin("GET", "/entities");
  const places = entities.filter(({ id }) => id !== far.id).map(({ id, template, x, y }) => [id, [template, x, y]]);
  const recording = { binary, frames, places: Object.fromEntries(places) };
  writeFiles(STREAMS, { [file]: `${JSON.stringify(recording, null, 1)}\n` });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { test } = await import("node:test");
  const protocols = { "binary.json": "dormouse.binary.1", "binary2.json": "dormouse.binary.2", "text.json": undefined };
  for (const [file, protocol] of Object.entries(protocols)) test(`record ${file}`, (t) => record(t, file, protocol));
}
