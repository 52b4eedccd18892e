// The parts of the library that need a clock or bytes which a real server cannot be made to give.
import assert from "node:assert/strict";
import { test } from "node:test";
import { BinaryDecoder } from "../../web/client/binary.js";
import { Glide } from "../../web/client/glide.js";
import { Link } from "../../web/client/link.js";

const bytes = (hex) => Buffer.from(hex.replaceAll(" ", ""), "hex");

test("the decoder keeps its slots from frame to frame", () => {
  const decoder = new BinaryDecoder();
  const move = (x, y, ms) => ({ type: "move", id: "1-7", x, y, ms });
  assert.deepEqual(decoder.decode(bytes("09 03 31 2d 37 0a 0d 09 ac 02 0b ac 02 a8 03")), [move(13, 9, 300)]);
  assert.deepEqual(decoder.decode(bytes("02 07 28 7b 7d")), [move(14, 9, 300), move(13, 8, 424), {}]);
  assert.deepEqual(decoder.decode(bytes("0a 00 00 80 80 80 80 80 01")), [move(0, 0, 2 ** 35)]);
});

test("a track fills any slot, and yields nothing", () => {
  const decoder = new BinaryDecoder();
  assert.deepEqual(decoder.decode(bytes("8c 7d 0c 09 ac 02 a8 03 03 31 2d 37")), []);
  assert.deepEqual(decoder.decode(bytes("83 7d")), [{ type: "move", id: "1-7", x: 13, y: 10, ms: 424 }]);
  assert.throws(() => decoder.decode(bytes("03")));
});

test("the decoder refuses a broken stream", () => {
  for (const hex of ["02", "0c", "0d", "19 01 41", "09 05 41", "80", "38 7b 7d", "09 01 41 0a 01"]) {
    assert.throws(() => new BinaryDecoder().decode(bytes(hex)), Error, hex);
  }
});

test("a step that comes early carries on from where the last had got to", () => {
  const glide = new Glide({ x: 0, y: 0 });
  glide.head({ x: 1, y: 0 }, 100, 0);
  glide.head({ x: 2, y: 0 }, 100, 50);
  assert.deepEqual(
    [50, 100, 150].map((now) => glide.at(now).x),
    [0.5, 1.25, 2],
  );
  glide.head({ x: 9, y: 0 }, 0, 150);
  assert.deepEqual([glide.at(150).x, glide.isMoving(150)], [9, false]);
});

/** A welcomed link over sockets that do only what the test tells them, on a clock that it turns. */
function scriptedLink(t) {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const sockets = [];
  class Socket {
    sent = [];
    constructor(url) {
      this.url = url;
      sockets.push(this);
    }
    send(text) {
      this.sent.push(JSON.parse(text).type);
    }
    close() {
      this.closed = true;
    }
    say(...messages) {
      this.onmessage({ data: JSON.stringify(messages) });
    }
  }
  const owner = { hello: () => ({ type: "hello" }), receive() {}, lost: t.mock.fn(), ended: t.mock.fn() };
  owner.isIdle = () => true;
  const link = new Link(new URL("ws://127.0.0.1/ws"), { Socket, binary: false }, owner);
  link.open();
  sockets[0].say({ type: "welcome" });
  const timeUntil = (done) => {
    let ms = 0;
    for (; !done() && ms < 60_000; ms += 10) t.mock.timers.tick(10);
    return ms;
  };
  return { link, owner, sockets, timeUntil };
}

test("each failed reconnection waits longer, up to a limit", (t) => {
  const { sockets, timeUntil } = scriptedLink(t);
  for (const most of [250, 500, 1000, 2000, 4000, 8000, 8000]) {
    const { length } = sockets;
    sockets.at(-1).onclose();
    const waited = timeUntil(() => sockets.length > length);
    assert.ok(waited >= most / 2 - 10 && waited <= most + 10, `${waited} ms, for at most ${most}`);
  }
});

test("a silent connection is tested, and replaced only if it stays silent", (t) => {
  const { owner, sockets, timeUntil } = scriptedLink(t);
  timeUntil(() => sockets[0].sent.length === 1);
  sockets[0].say({ type: "refused", req: "ping", reason: "bad_request" });
  timeUntil(() => sockets[0].sent.length === 2);
  assert.deepEqual([sockets[0].sent, owner.lost.mock.callCount()], [["ping", "ping"], 0]);
  timeUntil(() => sockets.length === 2);
  assert.deepEqual([sockets.length, owner.lost.mock.callCount()], [2, 1]);
});

test("closing while away ends the retries", (t) => {
  const { link, owner, sockets, timeUntil } = scriptedLink(t);
  sockets[0].onclose();
  link.close();
  timeUntil(() => sockets.length > 1);
  assert.deepEqual([sockets.length, owner.ended.mock.calls.map((call) => call.arguments)], [1, [[null]]]);
});

test("it moves to its zone's node at a quiet moment, and stays if that cannot be reached", (t) => {
  const { link, owner, sockets, timeUntil } = scriptedLink(t);
  const zone = { type: "zone", socket_url: "ws://127.0.0.2/ws" };
  sockets[0].say(zone);
  timeUntil(() => sockets.length === 2);
  sockets[1].onerror();
  void link.request({ type: "set" });
  sockets[0].say(zone);
  t.mock.timers.tick(5000);
  assert.deepEqual([sockets.length, sockets[0].sent], [2, ["set"]]);

  sockets[0].say({ type: "accepted", req: 1 });
  timeUntil(() => sockets.length === 3);
  sockets[2].onopen();
  link.send({ type: "cancel" });
  assert.deepEqual([sockets[2].url, sockets[2].sent, sockets[0].closed], [zone.socket_url, ["hello", "cancel"], undefined]);
  // A URL that leads to a proxy may give the same advice again.
  sockets[2].say({ type: "welcome" }, zone);
  t.mock.timers.tick(5000);
  assert.deepEqual([sockets.length, sockets[0].closed, owner.lost.mock.callCount()], [3, true, 0]);

  sockets[2].onclose();
  timeUntil(() => sockets.length === 4);
  assert.equal(sockets[3].url, "ws://127.0.0.1/ws");
});
