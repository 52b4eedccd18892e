import { Refusal } from "../client/index.js";
import { Sprites } from "../render/index.js";
import { actionButtons } from "./actions.js";
import { Aim } from "./aim.js";
import { chat } from "./chat.js";
import { listenToKeys, listenToPointer } from "./controls.js";
import { Dialogue } from "./dialogue.js";
import { el, fill } from "./dom.js";
import { announceGains } from "./gains.js";
import { toolbar, vitals } from "./hud.js";
import { minimap } from "./minimap.js";
import { Notices } from "./notices.js";
import { Panels } from "./panels.js";
import { Popup } from "./popup.js";
import { Scene } from "./scene.js";
import { Sound } from "./sound.js";
import { statusEffects } from "./status.js";
import { Tooltip } from "./tooltip.js";
import { announceTrades } from "./trade.js";
import { Window } from "./window.js";
import { explain } from "./words.js";

/** @import { Entity, Game } from "../client/index.js" */
/** @import { World } from "./menu.js" */

/** What the parts of the playing screen share. */
export class Table {
  sprites = new Sprites();
  popup = new Popup();
  tooltip = new Tooltip();
  /** Tells of new pictures with a `change` event. */
  art = new EventTarget();

  /** @param {Game} game @param {World} world */
  constructor(game, world) {
    this.game = game;
    this.world = world;
    const over = new AbortController();
    game.on("close", () => over.abort());
    /** Ends when the player leaves. */
    this.signal = over.signal;
    this.notices = new Notices(game);
    this.window = new Window(game, this.signal);
    this.panels = new Panels(this);
    this.aim = new Aim(game);
    this.sound = new Sound(game, this.signal);
    this.dialogue = new Dialogue(this);
    this.scene = new Scene(this);
  }

  async loadSprites() {
    this.sprites = Object.assign(await Sprites.load(), { templates: this.game.content.templates });
    this.art.dispatchEvent(new Event("change"));
  }

  /** @param {{x: number, y: number}} tile */
  async walk(tile) {
    this.scene.goal = tile;
    await this.attempt(this.game.walkTowards(tile.x, tile.y));
    if (this.scene.goal === tile) this.scene.goal = null;
  }

  /** Shows a request's refusal. @param {Promise<unknown>} request @param {Entity} [target]
   * @returns {Promise<boolean>} Whether it went through. */
  attempt(request, target) {
    return request.then(
      (outcome) => outcome !== false,
      (error) => {
        this.notices.show(explain(error, this.game.me, target), "bad");
        this.sound.event("refused");
        if (!(error instanceof Refusal)) reportError(error);
        else if (error.reason === "bad_request") console.warn(error.message);
        return false;
      },
    );
  }
}

/** Shows the world until the game closes. @param {Game} game @param {World} world */
export function play(game, world) {
  const table = new Table(game, world);
  const { scene, sound, window, panels, aim, dialogue, popup, tooltip, notices } = table;
  const actions = actionButtons(table);
  const corner = el("div", "corner", vitals(table), statusEffects(table), actions.column);
  const parts = [
    corner,
    el("div", "far corner", minimap(table), sound.toggle),
    chat(table),
    toolbar(table, actions.opener),
  ];
  const above = [panels, aim, window, dialogue, tooltip, popup, notices].map(({ element }) => element);
  fill(document.body, el("main", "play", scene.canvas, ...parts, ...above));
  listenToPointer(table);
  listenToKeys(table);
  announceGains(table);
  announceTrades(table);
  game.on("scriptError", (name, error) => {
    // A script that hands back its request has that request's refusal shown.
    if (error instanceof Refusal) notices.show(explain(error, game.me), "bad");
    else console.error(`client/${name}.js:`, error);
  });
  game.on("content", () => table.loadSprites());
  table.loadSprites().then(() => scene.start());
  return table;
}
