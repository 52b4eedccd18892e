import { distance } from "../client/terrain.js";
import { button } from "./dom.js";
import { isMuted, setMuted } from "./saved.js";

/** @import { Entity, Game } from "../client/index.js" */
/** @typedef {string | {file: string | string[], volume?: number}} Entry A list of files plays one of them each time. */
/** @typedef {{sounds?: Record<string, Entry>, events?: Record<string, Entry>, zones?: Record<string, Entry>}} Catalogue */

/** A sound fades with distance, to nothing at this many tiles. */
const HEARING_TILES = 16;
/** One file is not started again sooner, so that a crowd is no louder than a few. */
const REPEAT_MS = 60;
/** A sound that took longer to load would no longer belong to what is on the screen. */
const LATEST_MS = 1500;
const FADE_SECONDS = 1;

/** Plays what the world's `art/sounds.json` gives to scripts' names, to native events and to zones. */
export class Sound {
  /** Turns it off and on. It shows only in a world that has sound. */
  toggle = button("Sound", () => this.#mute(!this.#muted), { className: "sound", hidden: true });
  /** @type {Catalogue} */
  #catalogue = {};
  /** @type {AudioContext | undefined} */
  #context;
  /** @type {Map<string, Promise<AudioBuffer | null>>} */
  #buffers = new Map();
  /** @type {Map<string, number>} */
  #started = new Map();
  /** @type {{key: string, stop?: () => void}} */
  #music = { key: "" };
  #muted = false;
  #game;

  /** @param {Game} game @param {AbortSignal} signal */
  constructor(game, signal) {
    this.#game = game;
    this.#mute(isMuted());
    game.on("sound", (name, entity) => this.#play(this.#find("sounds", name), entity));
    game.on("damage", (entity) =>
      this.event(entity === game.me ? "hurt" : entity.state.resource ? "work" : "hit", entity),
    );
    game.on("die", (entity) => entity.state.resource || this.event("die", entity));
    game.on("move", (entity, ms) => entity === game.me && ms > 0 && this.event("step"));
    game.on("chat", (entity) => this.event("chat", entity));
    game.on("question", () => this.event("question"));
    game.on("zone", () => this.#playMusic());
    game.on("content", () => this.#load());
    // A browser keeps a page silent until the player has touched it.
    for (const name of ["pointerup", "keydown"]) addEventListener(name, () => this.#context?.resume(), { signal });
    signal.addEventListener("abort", () => this.#context?.close());
    this.#load();
  }

  /** @param {string} name One of the keys of `events`. @param {Entity} [entity] Where it comes from. */
  event(name, entity) {
    this.#play(this.#find("events", `${name}.${entity?.template}`) ?? this.#find("events", name), entity);
  }

  /** @param {keyof Catalogue} part @param {string} name */
  #find(part, name) {
    const entries = this.#catalogue[part] ?? {};
    return Object.hasOwn(entries, name) ? entries[name] : undefined;
  }

  async #load() {
    const response = await fetch("/assets/art/sounds.json", { cache: "no-cache" }).catch(() => null);
    this.#catalogue = (response?.ok && (await response.json().catch(() => null))) || {};
    this.#buffers.clear();
    this.toggle.hidden = Object.keys(this.#catalogue).length === 0;
    if (!this.toggle.hidden && this.#game.status !== "closed") this.#context ??= new AudioContext();
    this.#playMusic();
  }

  /** @param {boolean} muted */
  #mute(muted) {
    setMuted((this.#muted = muted));
    this.toggle.textContent = muted ? "Sound off" : "Sound on";
    this.#playMusic();
  }

  /** A source for one of an entry's files, ready to start. @param {Entry} entry */
  async #voice(entry) {
    const context = this.#context;
    if (!context) return;
    const { file, volume = 1 } = typeof entry === "string" ? { file: entry } : entry;
    const files = [file].flat();
    const path = files[Math.floor(Math.random() * files.length)];
    if (!this.#buffers.has(path)) {
      const loading = fetch(`/assets/art/${String(path).split("/").map(encodeURIComponent).join("/")}`)
        .then(async (response) => context.decodeAudioData(await response.arrayBuffer()))
        .catch((error) => (console.warn(`art/sounds.json: ${path}: ${error}`), null));
      this.#buffers.set(path, loading);
    }
    const buffer = await this.#buffers.get(path);
    if (!buffer || context.state === "closed") return;
    const [source, amplifier] = [new AudioBufferSourceNode(context, { buffer }), new GainNode(context)];
    source.connect(amplifier).connect(context.destination);
    return { path, source, volume, gain: amplifier.gain, context };
  }

  /** @param {Entry | undefined} entry @param {Entity} [entity] */
  async #play(entry, entity) {
    const far = entity && !entity.definition.global ? distance(entity, this.#game.me) / HEARING_TILES : 0;
    if (!entry || this.#muted || far >= 1) return;
    const asked = performance.now();
    const voice = await this.#voice(entry);
    const now = performance.now();
    if (voice?.context.state !== "running" || now - asked > LATEST_MS) return;
    if (now - (this.#started.get(voice.path) ?? -Infinity) < REPEAT_MS) return;
    this.#started.set(voice.path, now);
    voice.gain.value = voice.volume * (1 - far);
    voice.source.start();
  }

  /** Zones that share their music play it on through a journey. A copy of a zone has that zone's. */
  async #playMusic() {
    const entry = this.#muted ? undefined : this.#find("zones", this.#game.zone.name.split(":")[0]);
    const key = JSON.stringify(entry ?? null);
    if (key === this.#music.key) return;
    this.#music.stop?.();
    const music = (this.#music = { key });
    const voice = entry && (await this.#voice(entry));
    if (!voice || music !== this.#music) return;
    const { source, gain, volume, context } = voice;
    // Decoded music is large, and is not needed again until the player comes back.
    this.#buffers.delete(voice.path);
    gain.value = 0;
    gain.setTargetAtTime(volume, context.currentTime, FADE_SECONDS / 4);
    source.loop = true;
    source.start();
    this.#music.stop = () => {
      gain.setTargetAtTime(0, context.currentTime, FADE_SECONDS / 4);
      source.stop(context.currentTime + FADE_SECONDS);
    };
  }
}
