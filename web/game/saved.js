// Sign-ins and choices that the browser remembers. Where storage is forbidden, the game still plays.

const GUESTS = "dormouse.guests";
const MUTED = "dormouse.muted";
const VISIT = "dormouse.provider";
const TAB = "dormouse.token";

/** @template T @param {() => T} use */
function attempt(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** A guest has no password, so this is the only way back to the character. @returns {Map<string, string>} Tokens by name. */
export const savedGuests = () => attempt(() => new Map(JSON.parse(localStorage.getItem(GUESTS) ?? "[]"))) ?? new Map();

/** @param {string} name @param {string} token */
export const saveGuest = (name, token) =>
  attempt(() => localStorage.setItem(GUESTS, JSON.stringify([...savedGuests().set(name, token)])));

/** @param {string} token */
export const forgetGuest = (token) =>
  attempt(() => localStorage.setItem(GUESTS, JSON.stringify([...savedGuests()].filter((guest) => guest[1] !== token))));

/** Kept for each tab, so that a refresh resumes and two tabs can be two players. */
export const tabToken = () => attempt(() => sessionStorage.getItem(TAB));

/** @param {string | null} token */
export const setTabToken = (token) =>
  attempt(() => (token ? sessionStorage.setItem(TAB, token) : sessionStorage.removeItem(TAB)));

/** @typedef {{provider: string, state: string, nonce: string, links: boolean}} Visit A trip to a sign-in provider. */

/** @param {Visit} visit */
export const saveVisit = (visit) => attempt(() => sessionStorage.setItem(VISIT, JSON.stringify(visit)));

/** @returns {Visit | null | undefined} It is given once. */
export const takeVisit = () =>
  attempt(() => {
    const visit = sessionStorage.getItem(VISIT);
    sessionStorage.removeItem(VISIT);
    return JSON.parse(visit ?? "null");
  });

export const isMuted = () => attempt(() => localStorage.getItem(MUTED)) === "true";

/** @param {boolean} muted */
export const setMuted = (muted) => attempt(() => localStorage.setItem(MUTED, String(muted)));
