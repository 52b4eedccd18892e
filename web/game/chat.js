import { el } from "./dom.js";
import { isIgnored, nameOf, title } from "./words.js";

/** @import { Table } from "./play.js" */

const LINES_KEPT = 100;
/** The server's limit, in characters. */
const LONGEST_LINE = 280;

/** @param {Table} table */
export function chat(table) {
  const { game } = table;
  const log = el("div", { role: "log", ariaLabel: "Chat" });
  const input = el("input", {
    id: "say",
    placeholder: "Say something…",
    ariaLabel: "Say",
    autocomplete: "off",
    enterKeyHint: "send",
  });
  const warning = el("p", { className: "warning", ariaLive: "polite" });
  const form = el("form", "chat stack", log, warning, input);
  const excess = () => [...input.value.trim()].length - LONGEST_LINE;

  input.oninput = () => {
    const over = excess();
    warning.textContent = over > 0 ? `That is ${over} ${over === 1 ? "character" : "characters"} too long to say.` : "";
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (excess() > 0) return;
    const text = input.value.trim();
    input.value = "";
    input.blur();
    const action = text.startsWith("/") && game.me.definition.requests?.command ? "command" : "say";
    if (text && !(await table.attempt(game.act(action, { text })))) input.value ||= text;
  };
  game.on("chat", (speaker, text, { channel, name }) => {
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 8;
    // A line on a channel is its sender's, whichever entity passed it on.
    const who = name ?? (speaker && !channel ? nameOf(speaker) : "");
    if (isIgnored(game, who)) return;
    // `bdi` keeps right-to-left text from reordering its neighbours.
    const parts = [
      channel && el("span", "channel", `[${title(channel)}] `),
      who && el("bdi", "name", who),
      who && ": ",
    ];
    log.append(el("p", {}, ...parts, el("bdi", {}, text)));
    if (log.childElementCount > LINES_KEPT) log.firstElementChild?.remove();
    if (following) log.scrollTop = log.scrollHeight;
    // On a phone a panel can cover the log, and what its buttons do is told there.
    const { left, bottom } = log.getBoundingClientRect();
    if (channel && !who && document.elementFromPoint(left + 8, bottom - 8)?.closest(".window"))
      table.notices.show(text);
  });
  return form;
}
