import { readAddress, writeAddress } from "./address.js";
import { Failure, messageOf } from "./api.js";
import { el, logo, showDialog } from "./widgets.js";

/** @import { Api } from "./api.js" */

const KEY = "dormouse.admin";

/** Where storage is forbidden, the token lasts as long as the page. @param {(storage: Storage) => string | null | void} use */
function stored(use) {
  try {
    return use(sessionStorage) ?? "";
  } catch {
    return "";
  }
}

/** Takes a token out of the address, if one is there. */
export function takeTokenFromAddress() {
  const token = readAddress("token");
  if (token === null) return false;
  stored((storage) => storage.setItem(KEY, token));
  writeAddress("token", null);
  return token;
}

/** @param {Api} api @param {string} token */
async function prove(api, token) {
  if (!/^[ -~]+$/.test(token)) throw new Failure(401, { message: "That is not the admin token." });
  api.token = token;
  api.me = await api.get("/admin/me");
  stored((storage) => storage.setItem(KEY, token));
}

/** Ends once `api` has a token that works. @param {Api} api */
export async function signIn(api) {
  const known = takeTokenFromAddress() || stored((storage) => storage.getItem(KEY));
  try {
    await (known ? prove(api, known) : askForToken(api));
  } catch (error) {
    await askForToken(api, messageOf(error));
  }
}

/** @param {Api} api @param {string} [why] @returns {Promise<void>} */
export function askForToken(api, why = "") {
  const input = el("input", { type: "password", required: true, autocomplete: "current-password", autofocus: true });
  const refusal = el("p", { className: "refusal", role: "alert" }, why);
  const form = el(
    "form",
    {},
    el("label", "stacked", "Admin token", input),
    refusal,
    el("button", "primary", "Sign in"),
    el("p", "quiet", "Use the token that an owner gave you, or the one that the server prints as it starts."),
  );
  const dialog = showDialog("Dormouse console", "signin", form);
  dialog.prepend(logo());
  dialog.oncancel = (event) => event.preventDefault();
  return new Promise((resolve) => {
    // A browser may close a dialog even though it asked to stay.
    dialog.onclose = () => resolve(dialog.returnValue ? undefined : askForToken(api, why));
    form.onsubmit = async (event) => {
      event.preventDefault();
      try {
        await prove(api, input.value.trim());
        dialog.close("signed in");
      } catch (error) {
        refusal.textContent = messageOf(error);
        input.select();
      }
    };
  });
}

export function signOut() {
  stored((storage) => storage.removeItem(KEY));
  location.reload();
}
