import { distance } from "../client/terrain.js";
import { spriteIcon } from "../render/index.js";
import { button, el, fill } from "./dom.js";
import { bagOf, goodsCard, stacksOf } from "./items.js";
import { duration, nameOf, title } from "./words.js";

/** @import { Question, Stack } from "../client/index.js" */
/** @import { Table } from "./play.js" */

/** Walking further than this from a speaker who was near declines its question. */
const EARSHOT_TILES = 4;
/** A trade's buttons wait this long, and a little more for each line of its terms. */
const READING_MS = 1000;
const READING_MS_PER_LINE = 150;
/** The time left is shown once it is less than this. */
const HURRY_MS = 15_000;

const isTrade = (/** @type {Question} */ { action, args }) => action === "trade" && Boolean(args.give && args.want);

/** The server's questions, one at a time: a script's words and choices, or another player's trade. */
export class Dialogue {
  element = el("section", { className: "dialogue panel stack", role: "alertdialog", hidden: true });
  #clock = el("span", { className: "lacking", role: "timer" });
  /** @type {Question[]} */
  #queue = [];
  /** @type {WeakSet<Question>} */
  #askedNearby = new WeakSet();
  /** @type {Question | undefined} */
  #shown;
  /** The player's side of the trade that is shown. */
  #terms = "";
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #ticking;
  #table;

  /** @param {Table} table */
  constructor(table) {
    const { game, signal } = (this.#table = table);
    game.on("question", (question) => {
      // Speaking to someone again starts over. Trades queue, so that terms never change under the pointer.
      const stale = this.#queue.filter((old) => old.from === question.from && !isTrade(old));
      if (question.from !== game.me) for (const old of stale) old.refuse();
      if (question.from && distance(question.from, game.me) <= EARSHOT_TILES) this.#askedNearby.add(question);
      this.#queue.push(question);
      this.#showNext();
    });
    game.on("move", (entity) => {
      if (entity !== game.me) return;
      const isLeft = (/** @type {Question} */ one) => distance(one.from ?? entity, entity) > EARSHOT_TILES;
      for (const question of this.#queue) if (this.#askedNearby.has(question) && isLeft(question)) question.refuse();
      this.#showNext();
    });
    game.on("update", (entity) => entity === game.me && this.#showNext());
    game.on("status", () => this.#showNext());
    game.on("withdrawn", (question) => {
      if (this.#queue.includes(question)) this.#tellWhyGone(question);
      this.#showNext();
    });
    signal.addEventListener("abort", () => clearInterval(this.#ticking));
  }

  /** For the Esc key. It leaves a trade alone, which comes unbidden. @returns {boolean} Whether it closed anything. */
  dismiss() {
    if (!this.#shown || isTrade(this.#shown)) return false;
    this.#shown.refuse();
    this.#showNext();
    return true;
  }

  /** @param {Question} question */
  #tellWhyGone(question) {
    const { from, reason } = question;
    const name = from && from !== this.#table.game.me ? nameOf(from) : "";
    const offer = name ? `${name}'s offer` : "The offer";
    const words = isTrade(question)
      ? `${offer} ${reason === "timed_out" ? "has run out" : "was withdrawn"}.`
      : reason === "timed_out"
        ? `${name ? `${name} got tired of waiting for` : "The time ran out for"} your answer.`
        : "The conversation is over.";
    this.#table.notices.show(words, "bad");
  }

  #showNext() {
    this.#queue = this.#queue.filter((question) => !question.closed);
    const [question] = this.#queue;
    const terms = JSON.stringify(question && isTrade(question) && this.#wanted(question));
    if (question === this.#shown && terms === this.#terms) return;
    [this.#shown, this.#terms] = [question, terms];
    clearInterval(this.#ticking);
    const { element } = this;
    element.hidden = !question;
    if (!question) return;
    const { game, sprites } = this.#table;
    const from = question.from === game.me ? undefined : question.from;
    element.ariaLabel = from ? nameOf(from) : title(question.action);
    const portrait = from && el("div", "portrait", spriteIcon(sprites.of(from)));
    const close = this.#button("×", () => question.refuse(), { ariaLabel: "Close" });
    const header = el("header", "row", portrait, el("h2", "grow", element.ariaLabel), this.#clock, close);
    fill(element, header, ...(isTrade(question) ? this.#offer(question) : this.#speech(question))).scrollTop = 0;
    const tick = () => {
      const left = question.deadline - performance.now();
      this.#clock.textContent = left < HURRY_MS ? duration(left) : "";
    };
    tick();
    this.#ticking = setInterval(tick, 250);
    // What comes unbidden must not take a key that was meant for something else.
    if (!isTrade(question) && from && !(document.activeElement instanceof HTMLInputElement)) {
      /** @type {HTMLElement | null} */ (element.querySelector(".wrap button"))?.focus();
    }
  }

  /** The next question's buttons may lie where this one's did, so only the first click of a run counts.
   * @param {string} label @param {() => void} reply @param {Partial<HTMLButtonElement>} [properties] */
  #button(label, reply, properties) {
    const answer = (/** @type {MouseEvent} */ { detail }) => {
      if (detail > 1) return;
      reply();
      this.#showNext();
    };
    return button(label, answer, properties);
  }

  /** @param {Question} question */
  #speech(question) {
    const { text, choices } = question.args;
    const options =
      Array.isArray(choices) && choices.length > 0
        ? choices.map((choice) => this.#button(String(choice), () => question.accept(choice)))
        : [
            this.#button(question.from === this.#table.game.me ? "Accept" : "Continue", () => question.accept(), {
              className: "main",
            }),
          ];
    return [el("p", {}, String(text ?? `${title(question.action)}?`)), el("div", "row wrap", ...options)];
  }

  /** A name that is asked for takes the oldest, so those are the unique items to show. @param {Question} question @returns {Stack[]} */
  #wanted({ args: { want, unique } }) {
    const own = bagOf(this.#table.game.me).filter(({ id }) => id);
    const byId = Object.fromEntries(own.map((stack) => [stack.id, stack]));
    return stacksOf(want, { ...unique, ...byId }).flatMap((stack) => {
      const oldest = own.filter(({ item, id = "" }) => item === stack.item && !(id in want)).slice(0, stack.count);
      return !stack.id && oldest.length === stack.count ? oldest : [stack];
    });
  }

  /** @param {Question} question */
  #offer(question) {
    const [got, given] = [stacksOf(question.args.give, question.args.unique), this.#wanted(question)];
    const buttons = [
      this.#button("Accept", () => question.accept(), { className: "main", disabled: true }),
      this.#button("Decline", () => question.refuse(), { disabled: true }),
    ];
    const enable = () => buttons.forEach((one) => (one.disabled = false));
    // A hidden tab draws no frame, so the time starts when the terms can be seen.
    requestAnimationFrame(() =>
      setTimeout(enable, READING_MS + READING_MS_PER_LINE * Math.min(10, got.length + given.length)),
    );
    return [
      goodsCard(this.#table, "You get", got),
      goodsCard(this.#table, "You give", given),
      el("div", "row", ...buttons),
    ];
  }
}
