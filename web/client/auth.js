import { Refusal, disconnected } from "./refusal.js";

/** @typedef {{provider: string, idToken: string, nonce?: string}} ProviderSignIn From an OpenID Connect provider. */
/**
 * One of: `token`; `guest`; `name` and `password`, with `register` to make the account; `provider` and `idToken`, with a
 * `name` the first time.
 * @typedef {object} Credentials
 * @property {string} [token] From an earlier sign-in.
 * @property {string} [guest] The name of a new guest character.
 * @property {string} [name]
 * @property {string} [password]
 * @property {boolean} [register]
 * @property {string} [provider]
 * @property {string} [idToken]
 * @property {string} [nonce]
 */

/** @param {URL} url @param {RequestInit} [init] @returns {Promise<any>} */
export async function fetchJson(url, init) {
  const response = await fetch(url, init).catch((cause) => Promise.reject(disconnected(cause)));
  if (response.status === 204) return null;
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  throw new Refusal(
    body?.reason ?? "unavailable",
    body?.message ?? `The server answered with status ${response.status}.`,
  );
}

/** @param {URL} server @param {string} route @param {object} body @returns {Promise<any>} */
export function postAuth(server, route, body) {
  const headers = { "content-type": "application/json" };
  return fetchJson(new URL(`auth/${route}`, server), { method: "POST", headers, body: JSON.stringify(body) });
}

/** @param {URL} server @param {Credentials} credentials @returns {Promise<string>} A token. */
export async function signIn(server, { token, guest, name, password, register, provider, idToken, nonce }) {
  const ask = async (/** @type {string} */ route, /** @type {object} */ body) =>
    (await postAuth(server, route, body)).token;
  if (provider !== undefined) return ask("oidc", { provider, id_token: idToken, nonce, name, token });
  if (token !== undefined) return token;
  if (guest !== undefined) return ask("guest", { name: guest });
  if (name !== undefined) return ask(register ? "register" : "login", { name, password });
  throw new TypeError("Give a token, a guest's name, a name and password, or a provider and its ID token.");
}
