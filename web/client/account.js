import { postAuth } from "./auth.js";

/** @import { ProviderSignIn } from "./auth.js" */

/** The ways in to the character that is being played. Each call rejects with a `Refusal`. */
export class Account {
  #server;
  #changes = 0;

  /** @param {URL} server @param {string} token */
  constructor(server, token) {
    this.#server = server;
    /** The latest token. */
    this.token = token;
  }

  /** Whether a token that the server has ended is one that this account has replaced, or is replacing. @param {string} token */
  replaces(token) {
    return this.#changes > 0 || token !== this.token;
  }

  /** @returns {Promise<{name: string, guest: boolean, password: boolean, providers: string[]}>} */
  describe() {
    return this.#post("account");
  }

  /** Gives a password to a character that has none. @param {string} password */
  async claim(password) {
    await this.#post("claim", { password });
  }

  /** Signs every other client out. This one reconnects with a new token. @param {string} old @param {string} password */
  async changePassword(old, password) {
    this.#changes++;
    try {
      this.token = (await this.#post("password", { old, new: password })).token;
    } finally {
      this.#changes--;
    }
  }

  /** Lets a provider's sign-in lead to this character. @param {ProviderSignIn} signIn */
  async link({ provider, idToken, nonce }) {
    await this.#post("oidc", { provider, id_token: idToken, nonce });
  }

  /** Ends the token, and with it the game. A guest has then no way back. */
  async signOut() {
    await this.#post("logout");
  }

  /** @param {string} route @param {object} [body] */
  #post(route, body) {
    return postAuth(this.#server, route, { token: this.token, ...body });
  }
}
