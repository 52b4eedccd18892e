// The shapes of the admin routes' JSON.

/**
 * @typedef {object} Property
 * @property {"int" | "float" | "bool" | "string" | "enum" | "ref" | "list" | "map"} type
 * @property {string[]} [values]
 * @property {string} [of]
 * @property {any} default
 * @property {number | null} min
 * @property {number | null} max
 * @property {boolean} const
 * @property {"public" | "owner" | "server" | "client"} sync
 * @property {boolean} save
 */
/** @typedef {Record<string, any>} Values */
/**
 * @typedef {object} Template
 * @property {boolean} global
 * @property {string | null} service The id of its one entity.
 * @property {Record<string, Values>} behaviors
 * @property {Record<string, Property>} properties
 * @property {string[]} tables
 */
/**
 * @typedef {object} Definitions
 * @property {string} name
 * @property {string} player
 * @property {Place} start
 * @property {import("../client/content.js").Content} client
 * @property {Record<string, Template>} templates
 * @property {Record<string, Values>} behaviors Each one's default settings.
 * @property {Problem[]} warnings
 */
/** @typedef {{zone: string, x: number, y: number}} Place */
/** @typedef {Place & {id: string, template: string, state: Values}} Listed */
/** @typedef {{entities: Listed[], total: number, next: string | null}} Page */
/** @typedef {{behavior: string, what: string, until: number | null}} Waiting */
/**
 * @typedef {{
 *   at: number, kind: "refusal" | "fault", message: string,
 *   file?: string, line?: number, player?: string
 * }} Incident
 */
/** @typedef {{place: string, item: string, count: number, unique?: {id: string, data: Values}}} Holding */
/**
 * @typedef {Listed & {
 *   behaviors: string[], settings: Record<string, Values>, set: Values, kept: Values,
 *   character: boolean, home: Place, items: Holding[],
 *   waiting: Waiting[], recent: Incident[], now: number
 * }} Inspection
 */
/** @typedef {{name: string, width: number, height: number, entities: number, players: number, chunk: number}} Zone */
/** @typedef {{file: string, line: number, message: string}} Problem */
/** @typedef {"read" | "moderate" | "move" | "edit" | "own"} Power */
/** @typedef {{name: string, role: string, added: number | null}} Member */
/** @typedef {Member & {powers: Power[]}} Me */
/** @typedef {{at: number, by: string, action: string, target: string, id: string | null, detail: string}} StaffEntry */
/** @typedef {{kind: "ban" | "mute", reason: string, by: string, at: number, until: number | null}} Sanction */
/** @typedef {{id: string, name: string, guest: boolean, online: boolean, sanctions: Sanction[]}} AccountSummary */
/** @typedef {AccountSummary & {place: Place | null, holdings: Holding[], deposits: Holding[]}} Account */
/** @typedef {{id: string, from: string | null, at: number, message: string | null, items: Holding[]}} Parcel */
/**
 * @typedef {{
 *   at: number, from: string | null, to: string | null, item: string, count: number, id: string | null, cause: string
 * }} Move
 */
/** @typedef {{at: number, item: string, cause: string, made: number, destroyed: number}} Flow */

export {};
