import { BINARY_PROTOCOLS, BinaryDecoder } from "./binary.js";
import { Refusal, cancelled, disconnected } from "./refusal.js";

/**
 * @typedef {object} LinkOwner
 * @property {() => object} hello
 * @property {(messages: any[]) => void} receive One frame, without its answers.
 * @property {() => boolean} hasNewToken Whether a token other than the last `hello`'s is, or is about to be, at hand.
 * @property {() => boolean} isIdle Whether a change of socket would interrupt nothing.
 * @property {() => void} lost The socket dropped, and the link will try again.
 * @property {(why: Refusal | null) => void} ended For good; null after `close`.
 */

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 8000;
/** A connection that lasted this long was sound, so the backoff starts over. */
const STABLE_MS = 10_000;
/** After two such spans with no frame the server is asked for a sign of life, and after a third it is given up. */
const SILENCE_MS = 8000;
const GOODBYE_MS = 2000;
/** How often it looks for a quiet moment to move to its zone's own node. */
const MOVE_AFTER_MS = 1000;
/** Errors that another try would only repeat, or where it would undo what a newer session or the staff did. */
const FINAL_ERRORS = ["bad_token", "banned", "outdated", "removed", "replaced"];

/** Node has had a WebSocket of its own only since version 22. @returns {Promise<typeof WebSocket>} */
export async function findWebSocket() {
  const fallback = "ws";
  return globalThis.WebSocket ?? (await import(/* @vite-ignore */ /* webpackIgnore: true */ fallback)).WebSocket;
}

/** The wait before a reconnection. It is spread out, so that a restarted server is not met by everyone at once.
 * @param {number} failures */
export const retryDelay = (failures) =>
  Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures) * (0.5 + Math.random() / 2);

/** @param {WebSocket | null} socket */
function hangUp(socket) {
  if (!socket) return;
  socket.onopen = socket.onclose = socket.onmessage = null;
  socket.close();
}

/** A socket that pairs requests with answers, and replaces itself when it drops. */
export class Link {
  #url;
  #connect;
  #owner;
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<number, {resolve: (value: any) => void, reject: (why: Refusal) => void}>} */
  #pending = new Map();
  #nextRequest = 1;
  #failures = 0;
  /** @type {number | null} When this socket was welcomed. */
  #since = null;
  #everWelcomed = false;
  #closing = false;
  #ended = false;
  #silences = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} The next retry, or the next check for silence. */
  #timer;
  /** @type {string | undefined} Where the socket goes, if that is a zone's own node. */
  #movedTo;
  /** Calls off a move to another node. */
  #stay = () => {};

  /** @param {URL} url @param {{Socket: typeof WebSocket, binary: boolean}} options @param {LinkOwner} owner */
  constructor(url, { Socket, binary }, owner) {
    this.#url = url.href;
    this.#connect = (/** @type {string} */ href) => new Socket(href, binary ? BINARY_PROTOCOLS : []);
    this.#owner = owner;
  }

  open() {
    this.#movedTo = undefined;
    this.#use(this.#connect(this.#url));
  }

  /** @param {WebSocket} socket */
  #use(socket) {
    this.#socket = socket;
    const decoder = new BinaryDecoder();
    socket.binaryType = "arraybuffer";
    socket.onopen = () => socket.send(JSON.stringify(this.#owner.hello()));
    // `close` follows every error; Node's sockets throw if nothing listens.
    socket.onerror = () => {};
    socket.onclose = () => this.#drop(disconnected());
    socket.onmessage = ({ data }) => {
      this.#silences = 0;
      try {
        this.#receive(typeof data === "string" ? JSON.parse(data) : decoder.decode(new Uint8Array(data)));
      } catch (error) {
        // The picture can no longer be trusted. A new connection sends it whole.
        this.#drop(disconnected(error));
      }
    };
    this.#silences = 0;
    this.#watch();
  }

  /** @param {any[]} messages */
  #receive(messages) {
    const news = [];
    let error;
    for (const message of messages) {
      const { type, req, reason } = message;
      if (type === "accepted" || type === "refused") {
        // Those who await these run after the whole frame is applied.
        if (type === "accepted") this.#pending.get(req)?.resolve(message.value);
        else this.#pending.get(req)?.reject(new Refusal(reason, message.message, { detail: message.detail }));
        this.#pending.delete(req);
      } else if (type === "error") {
        error = new Refusal(reason, message.message, { updateUrl: message.update_url });
      } else {
        if (type === "welcome") [this.#since, this.#everWelcomed] = [performance.now(), true];
        if (type === "zone") this.#planMove(message.socket_url);
        news.push(message);
      }
    }
    this.#owner.receive(news);
    if (error) this.#drop(error);
  }

  /** The socket in use is given up only once the other is open, so a node that cannot be reached costs nothing.
   * @param {string | undefined} url */
  #planMove(url) {
    this.#stay();
    if (!url || url === this.#movedTo) return;
    const isIdle = () => !this.#pending.size && !this.#closing && this.#owner.isIdle();
    const timer = setTimeout(() => {
      if (!isIdle()) return this.#planMove(url);
      let socket;
      try {
        socket = this.#connect(url);
      } catch {
        // A page served over HTTPS may not open `ws://`.
        return;
      }
      this.#stay = () => hangUp(socket);
      socket.onerror = () => {};
      socket.onopen = () => {
        if (!isIdle()) return this.#planMove(url);
        this.#movedTo = url;
        socket.send(JSON.stringify(this.#owner.hello()));
        clearTimeout(this.#timer);
        // The old one stays open until the new has its `zone`, or the player could be taken to have left.
        const old = this.#socket;
        if (old) old.onclose = old.onmessage = null;
        this.#stay = () => hangUp(old);
        this.#use(socket);
      };
    }, MOVE_AFTER_MS);
    this.#stay = () => clearTimeout(timer);
  }

  /** Browsers hide pings, so a dead connection looks just like a still world until something is asked of it. */
  #watch() {
    this.#timer = setTimeout(() => {
      this.#silences++;
      if (this.#silences > 2 || (this.#silences > 1 && this.#since === null)) return this.#drop(disconnected());
      // The server refuses a type that it does not know, and wakes no entity to do so.
      if (this.#silences === 2) this.send({ type: "ping", req: "ping" });
      this.#watch();
    }, SILENCE_MS);
  }

  /** @param {Refusal} why */
  #drop(why) {
    if (this.#ended) return;
    clearTimeout(this.#timer);
    this.#stay();
    hangUp(this.#socket);
    if (this.#since !== null && performance.now() - this.#since > STABLE_MS) this.#failures = 0;
    this.#socket = this.#since = null;
    for (const { reject } of this.#pending.values()) reject(disconnected(why));
    this.#pending.clear();

    const isFinal = FINAL_ERRORS.includes(why.reason) && !(why.reason === "bad_token" && this.#owner.hasNewToken());
    this.#ended = this.#closing || !this.#everWelcomed || isFinal;
    if (this.#ended) return this.#owner.ended(this.#closing ? null : why);
    this.#timer = setTimeout(() => this.open(), retryDelay(this.#failures++));
    this.#owner.lost();
  }

  /** @param {object} message @returns {boolean} Whether there was a connection to send it on. */
  send(message) {
    if (this.#since === null || this.#closing) return false;
    this.#socket?.send(JSON.stringify(message));
    return true;
  }

  /**
   * After `signal` it still waits for the server's answer, which may be that the request had gone through.
   * @param {object} message @param {AbortSignal} [signal] @returns {Promise<any>} The answer's value.
   */
  request(message, signal) {
    if (signal?.aborted) return Promise.reject(cancelled());
    const req = this.#nextRequest++;
    if (!this.send({ ...message, req })) return Promise.reject(disconnected());
    const cancel = () => this.#pending.has(req) && this.send({ type: "cancel", req });
    signal?.addEventListener("abort", cancel);
    const answer = new Promise((resolve, reject) => this.#pending.set(req, { resolve, reject }));
    return signal ? answer.finally(() => signal.removeEventListener("abort", cancel)) : answer;
  }

  /** Says goodbye, and gives the server a moment to close the socket. */
  close() {
    if (this.#closing || this.#ended) return;
    const said = this.send({ type: "bye" });
    this.#closing = true;
    clearTimeout(this.#timer);
    if (said) this.#timer = setTimeout(() => this.#drop(disconnected()), GOODBYE_MS);
    else this.#drop(disconnected());
  }
}
