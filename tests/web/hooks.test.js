// A script's `notify`, received by a real HTTP server on loopback.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import crypto from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { MEADOW, startMeadow } from "./meadow.js";
import { ADMIN_TOKEN, BINARY, until } from "./support.js";

const KEY = crypto.randomBytes(24);

const FILES = {
  "world.toml": `edition = 2\n${MEADOW["world.toml"]}`,
  "templates/all.toml": MEADOW["templates/all.toml"].replace("[walker]", "[walker]\nbehaviors.bard = {}"),
  "scripts/bard.py": `
def perform_boast(self, player, hook="news", count=1, text="The boss fell"):
    for n in range(count):
        notify(hook, content=text, n=n)
`,
  "tests/bard.py": `
def test_a_boast_is_announced(world):
    world.join("ann").act("boast", count=2, text="Hi")
    assert world.notified("news") == [{"content": "Hi", "n": 0}, {"content": "Hi", "n": 1}]
    assert world.notified("other") == []
`,
};

/** It answers each call as `receiver.answer` says: a status with any headers, or nothing to leave it hanging. */
async function startReceiver(t) {
  const receiver = { calls: [], answer: () => [204] };
  const server = http.createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    const call = { path: request.url, headers: request.headers, text, body: JSON.parse(text) };
    receiver.calls.push(call);
    const answer = receiver.answer(call);
    if (answer) response.writeHead(...answer).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return Object.assign(receiver, { url: `http://127.0.0.1:${server.address().port}/sesame` });
}

async function start(t, more = "") {
  const receiver = await startReceiver(t);
  const server = await startMeadow(t, FILES, `[hooks.news]\nurl = "${receiver.url}"\n${more}`);
  async function metric(name) {
    const page = await fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } });
    const line = (await page.text()).split("\n").find((one) => one.includes(name) && one.includes('hook="news"'));
    return Number(line.split(" ").at(-1));
  }
  return { receiver, server, metric, ann: await server.join("ann") };
}

test("notifications come in order and signed, and only to a URL in the settings", async (t) => {
  const { receiver, server, ann } = await start(t, `secret = "whsec_${KEY.toString("base64")}"`);
  for (const wrong of [{ hook: receiver.url }, { text: "x".repeat(17_000) }]) {
    await assert.rejects(ann.act("boast", wrong), { reason: "script_error" });
  }
  await ann.act("boast", { hook: "nwes" });
  await ann.act("boast", { count: 12, text: 'Åsa "won" 🐭' });
  await until(() => receiver.calls.length >= 12);
  receiver.calls.forEach(({ headers, text, body }, n) => {
    assert.deepEqual(body, { content: 'Åsa "won" 🐭', n });
    const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${text}`;
    assert.equal(headers["webhook-signature"], `v1,${crypto.createHmac("sha256", KEY).update(signed).digest("base64")}`);
  });
  assert.equal(new Set(receiver.calls.map(({ headers }) => headers["webhook-id"])).size, 12);
  assert.match(server.log, /the hook "nwes", which the settings do not name/);
});

test("a world's test sees what is sent, and sends nothing", async (t) => {
  const { receiver, server } = await start(t);
  const env = { ...process.env, DORMOUSE_HOOKS_NEWS_URL: receiver.url };
  assert.match(execFileSync(BINARY, ["test", server.world], { env, encoding: "utf8" }), /Passed tests.bard/);
  assert.deepEqual(receiver.calls, []);
});

test("one is tried again under the same id, through a redirect and a crash", async (t) => {
  const { receiver, server, ann, metric } = await start(t);
  const answers = [[307, { location: "/elsewhere" }], null, [200]];
  receiver.answer = () => answers.shift();
  await ann.act("boast");
  await until(() => receiver.calls.length === 2);
  await server.stop("SIGKILL");
  await server.start();
  await until(async () => (await metric("sent")) === 1 && (await metric("waiting")) === 0);
  const [first, ...rest] = receiver.calls.map(({ path, headers }) => [path, headers["webhook-id"]]);
  assert.deepEqual(rest, [first, first]);
  assert.doesNotMatch(server.log, /sesame/);
});

test("one that is never taken expires, and holds up no other", async (t) => {
  const { receiver, ann, metric } = await start(t, "expire_ms = 6000");
  receiver.answer = ({ body }) => [body.n === 0 ? 400 : 204];
  await ann.act("boast", { count: 3 });
  await until(async () => (await metric("expired")) === 1 && (await metric("waiting")) === 0);
  assert.equal(await metric("sent"), 2);
});

test("a receiver that asks for a pause gets one, and its queue is bounded", async (t) => {
  const { receiver, server, ann, metric } = await start(t);
  receiver.answer = () => [429, { "retry-after": "200" }];
  await ann.act("boast");
  await until(() => server.log.includes("429"));
  for (let sent = 0; sent < 10_500;) {
    // A script may make only so many calls in a second.
    await until(() => ann.act("boast", { count: 500 }).then(() => (sent += 500), () => false));
  }
  assert.deepEqual([await metric("waiting"), await metric("dropped"), receiver.calls.length], [10_000, 501, 1]);
});
