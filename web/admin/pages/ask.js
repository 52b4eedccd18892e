import { messageOf } from "../api.js";
import { button, el, fill, prose, setOptions, showDialog } from "../widgets.js";

/** @import { Child } from "../../game/dom.js" */

/** @param {string} label @param {Partial<HTMLInputElement>} properties */
export const inputField = (label, properties) =>
  el("label", "stacked", label, el("input", { autocomplete: "off", required: true, ...properties }));

/** @param {string} label @param {string} name @param {string[][]} options `[value, text?]` */
export const choiceField = (label, name, options) =>
  el("label", "stacked", label, setOptions(el("select", { name, ariaLabel: label }), options));

/**
 * A dialog that stays open, with the reason, until `send` succeeds. A second click sends nothing more.
 * @template T
 * @param {{title: string, verb: string, danger?: boolean}} words
 * @param {Child[]} fields
 * @param {(values: Record<string, string>) => Promise<T>} send
 * @returns {Promise<{answer: T} | null>} Null if it was cancelled.
 */
export function ask({ title, verb, danger }, fields, send) {
  const refusal = el("p", { className: "refusal", role: "alert" });
  const submit = el("button", danger ? "danger" : "primary", verb);
  const cancel = button("Cancel", () => dialog.close());
  const form = el("form", {}, ...fields, refusal, el("footer", {}, cancel, submit));
  const dialog = showDialog(title, "", form);
  return new Promise((resolve) => {
    /** @type {Promise<{answer: T} | null>} */
    let outcome = Promise.resolve(null);
    dialog.addEventListener("close", () => resolve(outcome));
    form.onsubmit = async (event) => {
      event.preventDefault();
      submit.disabled = true;
      outcome = send(/** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)))).then(
        (answer) => ({ answer }),
        (error) => (fill(refusal, ...prose(messageOf(error))), null),
      );
      if (await outcome) dialog.close();
      submit.disabled = false;
    };
  });
}

/** Shows a secret that the server will not give again. @param {string} title @param {string} text @param {string} secret */
export function showSecret(title, text, secret) {
  const value = el("input", { value: secret, readOnly: true, ariaLabel: "Secret", className: "secret" });
  const done = button("Done", () => dialog.close(), { className: "primary" });
  const dialog = showDialog(title, "", el("p", {}, text), value, el("footer", {}, done));
  value.select();
}
