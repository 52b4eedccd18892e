import { Emitter } from "../client/emitter.js";

/** @import { Inspection, Me, Page, Problem } from "./shapes.js" */
/** @typedef {{locked: []}} Events */

/** A read that takes this long is given up. A write never is: it might still happen. */
const READ_MS = 15_000;
const MOST_NAMES = 200;

/** Why a call failed. */
export class Failure extends Error {
  /** @param {number} status 0 if no answer came. @param {{reason?: string, message: string, problems?: Problem[]}} body */
  constructor(status, { reason = "", message, problems = [] }) {
    super(message);
    this.status = status;
    this.reason = reason;
    this.problems = problems;
  }

  /** Whether the same call may work later. */
  get passing() {
    return [0, 401, 429].includes(this.status) || this.status >= 500;
  }
}

/** @param {unknown} error */
export const isMissing = (error) => error instanceof Failure && error.status === 404;

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {string} id @param {string} [behavior] */
export const entityRoute = (id, behavior) =>
  `/admin/entities/${encodeURIComponent(id)}${behavior ? `/behaviors/${encodeURIComponent(behavior)}` : ""}`;

const unreachable = () => new Failure(0, { message: "The server cannot be reached." });

/**
 * The admin routes. It tells `locked` when the server turns its token down.
 * @extends {Emitter<Events>}
 */
export class Api extends Emitter {
  token = "";
  /** Whose it is. @type {Me} */
  me = { name: "", role: "viewer", added: null, powers: [] };

  /** @param {string} route @param {RequestInit} [options] */
  async open(route, options = {}) {
    const { token } = this;
    // The server counts wrong tokens against this address, so one that has failed is not sent again.
    if (!token) throw new Failure(401, { message: "Sign in first." });
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const response = await fetch(route, { ...options, headers, cache: "no-store" }).catch(() => null);
    if (!response) throw unreachable();
    if (response.ok) return response;
    if (response.status === 401 && token === this.token) {
      this.token = "";
      this.emit("locked");
    }
    const body = await response.json().catch(() => null);
    throw new Failure(response.status, { message: `The server answered ${response.status}.`, ...body });
  }

  /** @param {string} route @param {RequestInit} [options] */
  async text(route, options = { signal: AbortSignal.timeout(READ_MS) }) {
    return (await this.open(route, options)).text().catch(() => Promise.reject(unreachable()));
  }

  /** @param {string} route @returns {Promise<any>} */
  async get(route) {
    return JSON.parse(await this.text(route));
  }

  /** @param {string} method @param {string} route @param {unknown} [body] @returns {Promise<any>} */
  async send(method, route, body) {
    return JSON.parse((await this.text(route, { method, body: JSON.stringify(body) })) || "null");
  }

  /** @param {string} id @returns {Promise<Inspection>} */
  inspect(id) {
    return this.get(entityRoute(id));
  }

  /** What to call each of these entities, or nothing if that cannot be found. @param {string[]} ids @returns {Promise<Record<string, string>>} */
  async names(ids) {
    const wanted = [...new Set(ids)].slice(0, MOST_NAMES);
    return wanted.length ? this.get(`/admin/names?ids=${wanted}`).catch(() => ({})) : {};
  }

  /** @param {string} route @param {Record<string, string | number | null>} query Empty values are left out. */
  query(route, query) {
    const given = Object.entries(query).flatMap(([key, value]) => (value ? [[key, String(value)]] : []));
    return this.get(`${route}?${new URLSearchParams(given)}`);
  }

  /** @param {Record<string, string | number | null>} query @returns {Promise<Page>} */
  list(query) {
    return this.query("/admin/entities", query);
  }
}
