import { Refusal } from "../client/index.js";
import { button, el, fill } from "./dom.js";
import { providerButton } from "./providers.js";
import { savedGuests } from "./saved.js";
import { explainSignIn } from "./words.js";

/** @import { ConnectOptions } from "../client/index.js" */
/** @import { Provider } from "./providers.js" */
/** @typedef {{name: string, guests: boolean, providers: Provider[]}} World From `/info`. */

const MODES = {
  guest: { tab: "Guest", submit: "Play" },
  login: { tab: "Account", submit: "Log in" },
  register: { tab: "Register", submit: "Create account" },
};

/**
 * @param {World} world
 * @param {(credentials: ConnectOptions) => Promise<unknown>} start
 * @param {unknown} [why] What ended the last game.
 * @param {ConnectOptions} [signIn] A provider's sign-in that was tried, and may only lack a name.
 * @returns {(error: unknown) => void} Shows a later failure.
 */
export function showMenu(world, start, why, signIn) {
  const naming = signIn && why instanceof Refusal && why.reason === "name_needed";
  const name = el("input", { required: true, autocomplete: "username", autocapitalize: "off", spellcheck: false });
  const password = el("input", { type: "password" });
  const passwordLabel = el("label", {}, "Password", password);
  const submit = el("button", "main");
  const tabs = el("div", "row");
  const problem = el("p", { className: "problem", role: "alert" });
  const modes = /** @type {(keyof typeof MODES)[]} */ (Object.keys(MODES)).filter(
    (mode) => world.guests || mode !== "guest",
  );
  let mode = modes[0];

  /** @param {typeof mode} chosen */
  function choose(chosen) {
    mode = chosen;
    const tab = (/** @type {typeof mode} */ one) =>
      button(MODES[one].tab, () => choose(one), { className: "grow", ariaPressed: String(one === mode) });
    fill(tabs, ...modes.map(tab));
    passwordLabel.hidden = mode === "guest";
    password.required = mode !== "guest";
    password.autocomplete = mode === "register" ? "new-password" : "current-password";
    submit.textContent = MODES[mode].submit;
    name.focus();
  }

  /** @param {unknown} error */
  function report(error) {
    const url = error instanceof Refusal ? error.updateUrl : undefined;
    fill(problem, explainSignIn(error), url && /^https?:/i.test(url) && el("a", { href: url }, " Get the update."));
    if (!(error instanceof Refusal)) reportError(error);
  }

  /** @param {ConnectOptions} credentials */
  async function enter(credentials) {
    fill(problem);
    form.inert = submit.disabled = true;
    await start(credentials).catch(report);
    form.inert = submit.disabled = false;
    name.focus();
  }

  const returning = [...savedGuests()].map(([guest, token]) => button(`Continue as ${guest}`, () => enter({ token })));
  const form = el(
    "form",
    "panel stack",
    !naming && returning.length > 0 && el("div", "guests stack", ...returning.reverse()),
    naming ? el("p", {}, "Welcome! Choose a name for your character.") : tabs,
    el("label", {}, "Name", name),
    passwordLabel,
    problem,
    submit,
    ...(naming
      ? []
      : world.providers.map((provider) => providerButton(`Sign in with ${provider.label}`, provider, false))),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    const typed = name.value.trim();
    const token = savedGuests().get(typed);
    if (naming) enter({ ...signIn, name: typed });
    else if (mode === "guest") enter(token ? { token } : { guest: typed });
    else enter({ name: typed, password: password.value, register: mode === "register" });
  };

  const mascot = el("img", { src: "/web/game/icon.svg", alt: "", width: 80, height: 80 });
  fill(document.body, el("main", "menu", mascot, el("h1", {}, world.name), form));
  choose(naming ? "guest" : mode);
  if (why && !naming) report(why);
  return report;
}
