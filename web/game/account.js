import { el } from "./dom.js";
import { providerButton } from "./providers.js";
import { forgetGuest, setTabToken } from "./saved.js";
import { explainSignIn } from "./words.js";

/** @import { Table } from "./play.js" */
/** @import { Page } from "./window.js" */

/** The ways in to the player's character. @param {Table} table @returns {Page} */
export function accountPage({ game, world, window, notices }) {
  const { account } = game;
  /** @type {Awaited<ReturnType<typeof account.describe>> | undefined} */
  let known;
  const problem = el("p", { className: "lacking", role: "alert" });
  const report = (/** @type {unknown} */ error) => void (problem.textContent = explainSignIn(error));
  const load = () =>
    account
      .describe()
      .then((found) => void (known = found), report)
      .then(() => window.refresh(page));

  /** @param {string} name @param {boolean} hasOne */
  function passwordForm(name, hasOne) {
    /** @type {(autocomplete: AutoFill) => HTMLInputElement} */
    const secret = (autocomplete) => el("input", { type: "password", required: true, autocomplete });
    const [old, fresh, again] = [secret("current-password"), secret("new-password"), secret("new-password")];
    const field = (/** @type {string} */ label, /** @type {Node} */ input) =>
      el("label", "field", el("span", "dim", label), input);
    const submit = el("button", "main", hasOne ? "Change password" : "Set password");
    const form = el(
      "form",
      "stack",
      // For password managers.
      el("input", { value: name, autocomplete: "username", hidden: true }),
      hasOne && field("Present password", old),
      field("New password", fresh),
      field("New password again", again),
      submit,
    );
    form.onsubmit = async (event) => {
      event.preventDefault();
      problem.textContent = fresh.value === again.value ? "" : "The two new passwords differ.";
      if (problem.textContent) return;
      submit.disabled = true;
      try {
        await (hasOne ? account.changePassword(old.value, fresh.value) : account.claim(fresh.value));
        forgetGuest(account.token);
        setTabToken(account.token);
        notices.show(
          hasOne ? "Your password is changed, and all other devices are signed out." : `You can now log in as ${name}.`,
        );
        await load();
      } catch (error) {
        report(error);
      }
      submit.disabled = false;
    };
    return form;
  }

  /** @type {Page} */
  const page = {
    title: "Account",
    footer: () => (known ? [problem] : []),
    render() {
      if (!known) return [problem.textContent ? problem : el("p", "dim", "Loading…")];
      const { name, guest, password, providers } = known;
      const links = world.providers.map((provider) =>
        providers.includes(provider.name)
          ? el("p", "dim", `You can sign in with ${provider.label}.`)
          : providerButton(`Link ${provider.label}`, provider, true),
      );
      const who = guest
        ? `${name} is a guest, whom only this browser knows. Set a password to keep your character.`
        : `Signed in as ${name}.`;
      return [el("p", {}, who), passwordForm(name, password), ...links];
    },
  };
  load();
  return page;
}
