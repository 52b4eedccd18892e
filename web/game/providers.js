// Sign-in with an OpenID Connect provider: the page goes there, and comes back with an ID token after its `#`.
import { Refusal } from "../client/index.js";
import { button } from "./dom.js";
import { saveVisit, takeVisit } from "./saved.js";

/** @import { ProviderSignIn } from "../client/auth.js" */
/** @typedef {{name: string, label: string, client_id: string, authorization_endpoint: string | null}} Provider */

const secret = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** @param {string} label @param {Provider} provider @param {boolean} links Whether it is for the character being played. */
export function providerButton(label, { name, client_id, authorization_endpoint: endpoint }, links) {
  function visit() {
    const [state, nonce] = [secret(), secret()];
    saveVisit({ provider: name, state, nonce, links });
    const url = new URL(endpoint ?? "");
    const redirect_uri = location.origin + location.pathname;
    const query = { response_type: "id_token", scope: "openid", client_id, redirect_uri, state, nonce };
    for (const [key, value] of Object.entries(query)) url.searchParams.set(key, value);
    location.assign(url);
  }
  const reachable = /^https?:/i.test(endpoint ?? "");
  return button(reachable ? label : `${label} (not available now)`, visit, { disabled: !reachable });
}

/** What a provider sent the page back with, if one did. @returns {{links: boolean, signIn: ProviderSignIn} | Refusal | null} */
export function backFromProvider() {
  const answer = new URLSearchParams(location.hash.slice(1));
  const [idToken, visit] = [answer.get("id_token"), takeVisit()];
  if (!idToken && !answer.has("error")) return null;
  history.replaceState(null, "", location.pathname + location.search);
  // Otherwise a link could sign the player in to someone else's character.
  if (!visit || answer.get("state") !== visit.state)
    return new Refusal("bad_credentials", "That sign-in did not start here. Try again.");
  if (!idToken) return new Refusal("bad_credentials", "The sign-in was not completed.");
  return { links: visit.links, signIn: { provider: visit.provider, idToken, nonce: visit.nonce } };
}
