// The account routes, over real sockets and against a real provider.
import assert from "node:assert/strict";
import crypto from "node:crypto";
import { once } from "node:events";
import { test } from "node:test";
import WebSocket from "ws";
import { CLIENT, encode, newKey, startProvider } from "./provider.js";
import { startServer, until } from "./support.js";

const PASSWORD = "a long passphrase";

async function auth(server, route, body) {
  const response = await fetch(`${server.url}/auth/${route}`, { method: "POST", body: JSON.stringify(body) });
  return { status: response.status, ...JSON.parse((await response.text()) || "{}") };
}

/** Gives the player's id, and `ended`: the reason for which the socket closes. */
async function join(server, token) {
  const [socket, heard] = [new WebSocket(`${server.url}/ws`), []];
  socket.on("message", (frame) => heard.push(...JSON.parse(frame))).on("error", () => {});
  const ended = once(socket, "close").then(() => heard.at(-1).reason);
  await once(socket, "open");
  socket.send(JSON.stringify({ type: "hello", protocol: 1, token }));
  await until(() => heard.some(({ type }) => type === "spawn" || type === "error"));
  return { id: heard[0].id, ended };
}

test("a guest takes a password, changes it and signs out, and each ended token loses its socket", async (t) => {
  const server = await startServer(t);
  const { token } = await auth(server, "guest", { name: "ann" });
  const first = await join(server, token);
  assert.equal((await auth(server, "account", { token })).guest, true);
  assert.equal((await auth(server, "claim", { token, password: PASSWORD })).token, token);

  const login = await auth(server, "login", { name: "ann", password: PASSWORD });
  const changed = await auth(server, "password", { token: login.token, old: PASSWORD, new: "another passphrase" });
  assert.equal(await first.ended, "bad_token");
  const second = await join(server, changed.token);
  assert.equal(second.id, first.id);

  assert.equal((await auth(server, "logout", { token: changed.token })).status, 204);
  assert.equal(await second.ended, "bad_token");
  await server.stop("SIGKILL");
  await server.start();
  for (const ended of [token, login.token, changed.token]) {
    assert.equal(await (await join(server, ended)).ended, "bad_token");
  }
});

test("a token with a lifetime stops letting one in", async (t) => {
  const server = await startServer(t, { config: "token_lifetime_ms = 1" });
  const { token } = await auth(server, "register", { name: "ann", password: PASSWORD });
  await until(async () => /expired/.test((await auth(server, "account", { token })).message));
  assert.equal(await (await join(server, token)).ended, "bad_token");
});

test("a provider's sign-in makes a character or links one, and finds it again", async (t) => {
  const provider = await startProvider(t);
  provider.keys.push(newKey("ES256", "curve"), newKey("EdDSA", "edwards"));
  const server = await startServer(t, { config: `${provider.config}other_client_ids = ["on-phones"]` });
  const oidc = (id_token, more) => auth(server, "oidc", { provider: "studio", id_token, ...more });
  const whose = async ({ token }) => (await auth(server, "account", { token })).name;

  assert.equal((await oidc(provider.sign())).reason, "name_needed");
  assert.equal(await whose(await oidc(provider.sign({ nonce: "n" }), { name: "ann", nonce: "n" })), "ann");
  for (const key of provider.keys) assert.equal(await whose(await oidc(provider.sign({}, key))), "ann");
  assert.equal(await whose(await oidc(provider.sign({ aud: ["on-phones", "an-api"], azp: "on-phones" }))), "ann");

  const { token } = await auth(server, "guest", { name: "bob" });
  assert.equal((await oidc(provider.sign(), { token })).reason, "already_linked");
  await oidc(provider.sign({ sub: "b" }), { token });
  const bob = await auth(server, "account", await oidc(provider.sign({ sub: "b" })));
  assert.deepEqual(bob, { status: 200, name: "bob", guest: false, password: false, providers: ["studio"] });

  const [listed] = (await (await fetch(`${server.url}/info`)).json()).providers;
  assert.deepEqual([listed.label, listed.authorization_endpoint], ["Our Studio", `${provider.issuer}/authorize`]);
  assert.equal((await oidc(provider.sign(), { provider: "other" })).status, 400);
});

test("an ID token with anything wrong lets no one in", async (t) => {
  const provider = await startProvider(t);
  const server = await startServer(t, { config: provider.config });
  const now = Math.floor(Date.now() / 1000);
  const [head, claims, signature] = provider.sign().split(".");
  const shared = `${encode({ alg: "HS256", kid: "first" })}.${claims}`;
  const publicKey = provider.keys[0].publicKey.export({ type: "pkcs1", format: "der" });
  const wrong = [
    [provider.sign({ iss: `${provider.issuer}/other` }), /issuer/],
    [provider.sign({ aud: "another-game" }), /audience/],
    [provider.sign({ aud: [CLIENT, "another-game"], azp: "another-game" }), /another application/],
    [provider.sign({ exp: now - 2 }), /expired/],
    [provider.sign({ nbf: now + 500 }), /not valid yet/],
    ...["iss", "aud", "sub", "exp"].map((claim) => [provider.sign({ [claim]: undefined }), /claims/]),
    [provider.sign({ exp: "never" }), /claims/],
    [provider.sign({ sub: "" }), /subject/],
    [provider.sign({ nonce: "another" }), /nonce/, "mine"],
    [provider.sign({}, newKey("RS256", "first")), /signature/],
    [provider.sign({}, newKey("ES256", "first")), /signature/],
    [provider.sign({}, newKey("ES256", "unknown")), /signature/],
    [`${head}.${provider.sign({ sub: "another" }).split(".")[1]}.${signature}`, /signature/],
    [`${encode({ alg: "none" })}.${claims}.`, /signed/],
    [`${shared}.${crypto.createHmac("sha256", publicKey).update(shared).digest("base64url")}`, /public key/],
    ["", /JWT/],
  ];
  for (const [id_token, why, nonce] of wrong) {
    const { status, message } = await auth(server, "oidc", { provider: "studio", id_token, nonce, name: "ann" });
    assert.equal(status, 401, String(why));
    assert.match(message, why);
  }
  assert.equal((await auth(server, "guest", { name: "ann" })).status, 200);
});

test("a provider may be down at the start and change its keys, and is not hammered", async (t) => {
  const provider = Object.assign(await startProvider(t), { down: true });
  const server = await startServer(t, { config: `limits.per_address = 0\n${provider.config}` });
  const oidc = (id_token) => auth(server, "oidc", { provider: "studio", id_token, name: "ann" });
  assert.equal((await oidc(provider.sign())).status, 503);
  assert.match(server.log, /cannot get the keys.*503/);
  provider.down = false;
  const old = provider.sign();
  await until(async () => (await oidc(old)).token);
  provider.keys = [newKey("ES256", "second")];
  await until(async () => (await oidc(provider.sign())).token);
  assert.deepEqual([(await oidc(old)).status, provider.fetches], [401, 2]);
});
