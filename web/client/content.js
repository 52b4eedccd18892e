/**
 * @typedef {object} Template
 * @property {boolean} global
 * @property {string[]} extends Its ancestors.
 * @property {Record<string, Record<string, any>>} behaviors The settings that a client may know.
 * @property {Record<string, {type: string, default?: any, sync?: string, authority?: string}>} properties
 * @property {Record<string, Request>} [requests] What its scripts can be asked, by name.
 */
/** @typedef {{name: string, type?: string | null, required: boolean}} Parameter */
/** @typedef {{parameters: Parameter[], label?: string, hidden?: boolean, public?: boolean}} Request */
/** @typedef {Record<string, {add?: number | string | null, times?: number | string | null}>} Modifiers By the path that each changes. */
/**
 * @typedef {object} Item
 * @property {number} stack
 * @property {string | null} [tool]
 * @property {string | null} [slot]
 * @property {boolean} [bound]
 * @property {boolean} [usable] Whether it takes the action `use`.
 * @property {Modifiers} [modifiers] While it is equipped.
 */
/** @typedef {{item: string, count: number, id?: string, data?: Record<string, any>}} Stack A unique item has `id` and `data`. */
/**
 * @typedef {object} Content A world's definitions.
 * @property {string} content Their hash.
 * @property {string} name The world's name.
 * @property {Record<string, Template>} templates
 * @property {Record<string, Item>} items
 * @property {Record<string, {ms?: number, modifiers?: Modifiers}>} [effects]
 * @property {Record<string, {needs: Record<string, number>, makes: Record<string, number>, work_ms: number}>} recipes
 * @property {Record<string, string>} scripts
 */
/** @typedef {{getItem(key: string): string | null, setItem(key: string, value: string): void}} Store */

/** @type {Content} */
export const NO_CONTENT = { content: "", name: "", templates: {}, items: {}, recipes: {}, scripts: {} };

/** @type {Map<string, string>} */
const memory = new Map();
/** @type {Store} */
const inMemory = { getItem: (key) => memory.get(key) ?? null, setItem: (key, value) => void memory.set(key, value) };

/** Keeps one server's latest definitions. Storage that is full, forbidden or damaged only costs a download. */
export class ContentCache {
  #key;
  #store;

  /** @param {URL} server @param {Store} [store] */
  constructor(server, store) {
    this.#key = `dormouse.content ${server.href}`;
    this.#store = () => store ?? (globalThis.document ? localStorage : inMemory);
  }

  /** @returns {Content} */
  read() {
    try {
      const content = JSON.parse(this.#store().getItem(this.#key) ?? "");
      const whole = Object.entries(NO_CONTENT).every(
        ([key, blank]) => typeof (content[key] ?? undefined) === typeof blank,
      );
      return whole ? content : NO_CONTENT;
    } catch {
      return NO_CONTENT;
    }
  }

  /** @param {Content} content */
  write(content) {
    try {
      this.#store().setItem(this.#key, JSON.stringify(content));
    } catch {
      // The next visit downloads them again.
    }
  }
}
