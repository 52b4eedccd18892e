// What the web tests share: a real server, a real browser, and waiting without fixed sleeps.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const DEMO = path.join(ROOT, "config/world");
export const ADMIN_TOKEN = "web-tests-admin-token";
export const BINARY = path.resolve(ROOT, process.env.DORMOUSE_BINARY ?? "target/debug/dormouse");
const PATIENCE_MS = 30_000;

/** Waits until `check` gives something truthy, and returns that. */
export async function until(check, what = String(check)) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const value = await check();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}`);
    await sleep(20);
  }
}

/** Writes `{relative path: content}` under `folder`. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
}

export const tempFolder = () => fs.mkdtempSync(path.join(os.tmpdir(), "dormouse-web-"));

export function onPath(program) {
  const found = process.env.PATH.split(path.delimiter)
    .map((folder) => path.join(folder, program))
    .find(fs.existsSync);
  if (!found) throw new Error(`${program} is not on PATH`);
  return found;
}

export async function freePort() {
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  return port;
}

class Server {
  log = "";
  #process;

  constructor(folder, port) {
    this.folder = folder;
    /** The server's own copy of the world, which a test may edit and reload. */
    this.world = path.join(folder, "world");
    this.port = port;
    this.url = `http://127.0.0.1:${port}`;
  }

  get #running() {
    return this.#process?.exitCode === null && this.#process.signalCode === null;
  }

  async start() {
    const flags = ["--listen", `127.0.0.1:${this.port}`, "--database", "world.db", "--config", "dormouse.toml"];
    const env = { ...process.env, DORMOUSE_ADMIN_TOKEN: ADMIN_TOKEN };
    this.#process = spawn(BINARY, ["serve", this.world, ...flags], { cwd: this.folder, env });
    await once(this.#process, "spawn");
    for (const stream of [this.#process.stdout, this.#process.stderr]) stream.on("data", (text) => (this.log += text));
    await until(async () => {
      if (!this.#running) throw new Error(`The server did not start:\n${this.log}`);
      return (await fetch(`${this.url}/healthz`).catch(() => null))?.ok;
    }, "the server to start");
  }

  async stop(signal = "SIGTERM") {
    if (!this.#running) return;
    this.#process.kill(signal);
    await once(this.#process, "exit");
  }

  /** Stops the server for good, and removes its files. */
  async close() {
    await this.stop("SIGKILL");
    fs.rmSync(this.folder, { recursive: true, force: true });
  }

  /** Calls an admin route, such as `admin("GET", "/entities")`, and returns its JSON. */
  async admin(method, route, body) {
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, "content-type": "application/json" };
    const response = await fetch(`${this.url}/admin${route}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${route}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : null;
  }
}

/**
 * Serves a copy of the folder `world` with `files` written over it; `world: null` serves `files` alone.
 * The server is closed when the test `t` ends. Without a `t`, call `close`.
 */
export async function startServer(t, { world = DEMO, files = {}, config = "" } = {}) {
  const server = new Server(tempFolder(), await freePort());
  t?.after(() => server.close());
  if (world) fs.cpSync(world, server.world, { recursive: true });
  writeFiles(server.world, files);
  writeFiles(server.folder, { "dormouse.toml": config });
  await server.start();
  return server;
}

/** Starts the Chromium on PATH, or the one that CHROMIUM names. It is closed when the test `t` ends. */
export async function startBrowser(t) {
  const { chromium } = await import("playwright-core");
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath("chromium"),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
  t?.after(() => browser.close());
  return browser;
}

/**
 * Opens `url` with storage of its own. `page.faults` gathers uncaught errors and breaches of the page's security policy.
 * With DORMOUSE_WEB_FROM_DISK set, pages come from web/ as it is now, which saves a rebuild after each edit.
 */
export async function openPage(browser, url, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 720 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  if (process.env.DORMOUSE_WEB_FROM_DISK) {
    const pages = { "/": "/web/game/index.html", "/admin/": "/web/admin/index.html" };
    await context.route(
      ({ pathname }) => pathname in pages || pathname.startsWith("/web/"),
      async (route) => {
        const { pathname } = new URL(route.request().url());
        const policy = (await route.fetch().catch(() => null))?.headers()["content-security-policy"];
        const headers = policy ? { "content-security-policy": policy } : {};
        await route.fulfill({ path: path.join(ROOT, pages[pathname] ?? pathname), headers });
      },
    );
    // A page that was fulfilled by a route counts as public, and may not reach loopback without this.
    await context.grantPermissions(["local-network-access"]);
  }
  const page = Object.assign(await context.newPage(), { faults: [] });
  page.on("pageerror", (error) => page.faults.push(error.stack));
  page.on("console", (line) => /Content Security Policy/i.test(line.text()) && page.faults.push(line.text()));
  await page.goto(url);
  return page;
}
