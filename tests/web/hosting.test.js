// The compose file as Compose reads it, and real Caddy with the settings that it gives, in front of a real server.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import path from "node:path";
import { test } from "node:test";
import WebSocket from "ws";
import { BINARY, ROOT, freePort, onPath, startServer, until } from "./support.js";

function services(variables, ...flags) {
  const options = { cwd: ROOT, env: { PATH: process.env.PATH, ...variables } };
  const words = ["--env-file", "/dev/null", ...flags, "config", "--format", "json"];
  return JSON.parse(execFileSync(onPath("docker-compose"), words, options)).services;
}

/** Runs the project's Caddyfile with `server` as its only node, on loopback. */
async function startCaddy(t, server, environment) {
  const local = `admin off\ndefault_bind 127.0.0.1\nhttp_port ${await freePort()}`;
  const text = fs.readFileSync(path.join(ROOT, "config/Caddyfile"), "utf8").replace("admin off", local);
  fs.writeFileSync(path.join(server.folder, "Caddyfile"), text);
  const home = { XDG_DATA_HOME: server.folder, XDG_CONFIG_HOME: server.folder };
  const env = { ...environment, ...home, NODES: `127.0.0.1:${server.port}` };
  const caddy = spawn(onPath("caddy"), ["run"], { cwd: server.folder, env, stdio: "ignore" });
  t.after(() => caddy.kill("SIGKILL"));
}

async function status(url, options = {}, body) {
  const request = (url.startsWith("https") ? https : http).request(url, options).end(body);
  const [response] = await once(request, "response").catch(() => []);
  return response?.resume().statusCode;
}

test("only a proxy is published, and a domain claims the web's ports", () => {
  const published = (service) => (service.ports ?? []).flatMap((port) => port.published ?? []);
  const lone = services({});
  assert.deepEqual(Object.keys(lone), ["dormouse", "proxy"]);
  assert.deepEqual([published(lone.dormouse), published(lone.proxy)], [[], ["8080"]]);
  const { cluster } = services({ DOMAIN: "game.example.com" }, "--profile", "cluster");
  assert.deepEqual([cluster.environment.SITE, published(cluster)], ["game.example.com", ["8080", "80", "443"]]);
  assert.deepEqual(Object.keys(cluster.depends_on), ["node1", "node2", "node3"]);
});

for (const [whose, TRUSTED_PROXIES, expected] of [
  ["behind a trusted proxy, each player has an address of their own", "192.0.2.0/24 127.0.0.2", [200, 200, 429]],
  ["a stranger cannot name another address", "", [200, 429, 429]],
]) {
  test(whose, async (t) => {
    const { dormouse, proxy } = services({ TRUSTED_PROXIES });
    // Here Caddy calls from loopback, and not from the compose file's network.
    const trusted = dormouse.environment.DORMOUSE_TRUSTED_PROXIES.replace("10.213.0.0/24", "127.0.0.1");
    const config = `trusted_proxies = ${JSON.stringify(trusted.trim().split(" "))}\nlimits.per_address = 1`;
    const [server, port] = [await startServer(t, { config }), await freePort()];
    await startCaddy(t, server, { ...proxy.environment, SITE: proxy.environment.SITE.replace("8080", port) });
    await until(async () => (await status(`http://127.0.0.1:${port}/healthz`)) === 200);
    const statuses = [];
    for (const player of ["198.51.100.1", "198.51.100.2", "198.51.100.1"]) {
      const options = { method: "POST", localAddress: "127.0.0.2", headers: { "x-forwarded-for": player } };
      statuses.push(await status(`http://127.0.0.1:${port}/auth/guest`, options, `{"name": "p${statuses.length}"}`));
    }
    assert.deepEqual(statuses, expected);
  });
}

test("a domain is served over HTTPS, sockets too", async (t) => {
  const [server, site] = [await startServer(t), `localhost:${await freePort()}`];
  await startCaddy(t, server, services({ DOMAIN: site }).proxy.environment);
  const root = path.join(server.folder, "caddy/pki/authorities/local/root.crt");
  const trust = () => ({ ca: fs.readFileSync(root), family: 4 });
  await until(async () => fs.existsSync(root) && (await status(`https://${site}/healthz`, trust())) === 200);
  const socket = new WebSocket(`wss://${site}/ws`, trust());
  await once(socket, "open");
  socket.send(JSON.stringify({ type: "hello", protocol: 1, token: "none" }));
  assert.equal(JSON.parse(await once(socket, "message").then(([frame]) => frame))[0].reason, "bad_token");
});

test("under nohup, a closed terminal does not stop the server", async (t) => {
  const address = `127.0.0.1:${await freePort()}`;
  const server = spawn("nohup", [BINARY, "serve", "--database", "memory", "--listen", address], { stdio: "ignore" });
  t.after(() => server.kill("SIGKILL"));
  await until(async () => (await status(`http://${address}/healthz`)) === 200);
  server.kill("SIGHUP");
  for (const name of ["ann", "bob", "cid"]) {
    const account = JSON.stringify({ name, password: "hashing this takes a while" });
    assert.equal(await status(`http://${address}/auth/register`, { method: "POST" }, account), 200);
  }
});
