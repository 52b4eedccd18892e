import { signIn } from "./auth.js";
import * as session from "./game.js";
import { findWebSocket } from "./link.js";

export { Refusal } from "./refusal.js";

/** @typedef {import("./game.js").Game} Game */
/** @typedef {import("./game.js").Panel} Panel */
/** @typedef {import("./entity.js").Entity} Entity */
/** @typedef {import("./question.js").Question} Question */
/** @typedef {import("./content.js").Content} Content */
/** @typedef {import("./content.js").Stack} Stack */
/** @typedef {import("./auth.js").Credentials & import("./game.js").Options} ConnectOptions */

/**
 * Signs in and enters the world. Rejects with a `Refusal` if this first try fails; later drops are mended unasked.
 * @param {string | URL} url The server's address, such as `http://127.0.0.1:8080`.
 * @param {ConnectOptions} options
 * @returns {Promise<Game>}
 */
export async function connect(url, options) {
  const server = new URL(String(url).replace(/^ws/i, "http"), globalThis.location?.href);
  if (!/^https?:$/.test(server.protocol))
    throw new TypeError(`The address ${url} must start with http:// or https://.`);
  server.search = server.hash = "";
  if (!server.pathname.endsWith("/")) server.pathname += "/";
  const WebSocket = options.WebSocket ?? (await findWebSocket());
  const game = new session.Game(server, await signIn(server, options), { ...options, WebSocket });
  await session.enter(game);
  return game;
}
