// What the game page's canvas shows: scenery among entities, poses, gear, and client scripts that misbehave.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openConsole, settles } from "./designer.js";
import { clickTile, place, spotOf, useBrowser, waitAt } from "./player.js";
import { startServer, until } from "./support.js";

const { play } = useBrowser();

/** A strip of 16 px squares. One of two colours has the first on its left half. */
const strip = (...squares) => {
  const halves = squares.flatMap((square) => (Array.isArray(square) ? square : [square, square]));
  const rects = halves.map((fill, at) => `<rect x="${at * 8}" width="8" height="16" fill="${fill}"/>`);
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${squares.length * 16}" height="16">${rects.join("")}</svg>`;
};
const COLOURS = {
  "0,0,0": "black",
  "255,0,0": "red",
  "0,255,0": "lime",
  "0,0,255": "blue",
  "255,255,0": "yellow",
  "255,255,255": "white",
};

const FILES = {
  "world.toml": `edition = 2\nname = "Stage"\nplayer = "hero"\nstart = { zone = "stage", x = 5, y = 5 }
    zones.stage.map = "maps/stage.tmx"\nitems.cape.slot = "back"`,
  "templates/all.toml": `[hero]
    behaviors = { player = {}, mason = {}, variant.gear = true, move.step_ms = 50, ability = { damage = 1, cooldown_ms = 60000 }, inventories.start.cape = 1 }
    [dummy]\nbehaviors.health = { max = 9, attackable = true }
    [lamp]\nbehaviors.glow = {}`,
  "maps/stage.tmx": `<map orientation="orthogonal" width="12" height="12" tilewidth="16" tileheight="16">
    <tileset firstgid="1" tilewidth="16" tileheight="16"><image source="../art/tiles.svg"/></tileset>
    <layer name="floor"><data encoding="csv">${Array(144).fill(1)}</data></layer>
    <objectgroup name="furniture"><object id="1" gid="2" x="128" y="96" width="16" height="32"/></objectgroup></map>`,
  "scripts/mason.py": 'def perform_lay(self, player, x, y, gid=2):\n    commit(paint("floor", x, y, gid))\n',
  "art/tiles.svg": strip("black", "yellow"),
  "art/hero.svg": strip(["red", "blue"]),
  "art/blow.svg": strip(["white", "red"]),
  "art/cape.svg": strip(["lime", "none"]),
  "art/dummy.svg": strip("lime"),
  "art/sprites.json": JSON.stringify({
    entities: {
      hero: {
        image: "hero.svg",
        facings: ["east"],
        mirror: { west: "east" },
        attack: { image: "blow.svg", frame_ms: 60000 },
      },
      dummy: { image: "dummy.svg" },
    },
    worn: { cape: { image: "cape.svg", facings: ["east"], mirror: { west: "east" }, behind: ["north"] } },
  }),
  "client/glow.js": `export function draw(entity, canvas) {
    canvas.save();
    canvas.clip(new Path2D("M0 0h1v1z"));
    canvas.globalAlpha = 0;
    canvas.save();
    throw new Error("a slip");
  }`,
};

async function stage(t) {
  const server = await startServer(t, { world: null, files: FILES });
  server.spawn = async (template, x, y) =>
    (await server.admin("POST", "/entities", { template, zone: "stage", x, y })).id;
  return { server, page: await play(t, server, "ann") };
}

/** Waits until the left and right halves of a tile have these colours. */
async function shows(page, x, y, expected) {
  let found;
  const read = ({ x, y }) => {
    const context = document.querySelector(".scene").getContext("2d");
    return [-12, 12].map((dx) =>
      context
        .getImageData(x + dx, y, 1, 1)
        .data.slice(0, 3)
        .join(),
    );
  };
  await until(async () => {
    found = (await page.evaluate(read, await spotOf(page, x, y))).map((rgb) => COLOURS[rgb] ?? rgb).join(" ");
    return found === expected;
  }).catch(() => assert.equal(found, expected));
}

async function walk(page, x, y) {
  await clickTile(page, x, y);
  await waitAt(page, x, y);
}

test("a tile object covers those behind it, and is covered by those before it", async (t) => {
  const { server, page } = await stage(t);
  await place(server, page, "dummy", 8, 4);
  await place(server, page, "dummy", 8, 5);
  await shows(page, 8, 5, "lime lime");
  await shows(page, 8, 4, "yellow yellow");
});

test("a painted tile shows at once, to one who comes later, and in the console", async (t) => {
  const { server, page } = await stage(t);
  await shows(page, 6, 6, "black black");
  await page.evaluate(() => window.game.act("lay", { x: 6, y: 6 }));
  await shows(page, 6, 6, "yellow yellow");
  await shows(page, 7, 6, "black black");
  await shows(await play(t, server, "bob"), 6, 6, "yellow yellow");

  const desk = await openConsole(t, page.context().browser(), server);
  await desk.getByRole("button", { name: "Fit the zone" }).click();
  const middle = (canvas) =>
    canvas
      .getContext("2d")
      .getImageData(canvas.width / 2 + 12, canvas.height / 2 + 12, 1, 1)
      .data.slice(0, 3)
      .join();
  const shown = () => desk.locator("canvas[aria-busy=false]").evaluate(middle);
  await settles(shown, "255,255,0");
  await page.evaluate(() => window.game.act("lay", { x: 6, y: 6, gid: 1 }));
  await settles(shown, "0,0,0");
});

test("a sprite is mirrored, wears its gear, and plays its attack at its victim", async (t) => {
  const { server, page } = await stage(t);
  await shows(page, 5, 5, "red blue");
  await walk(page, 4, 5);
  await shows(page, 4, 5, "blue red");
  await page.evaluate(() => window.game.act("equip", { item: "cape" }));
  await shows(page, 4, 5, "blue lime");
  const watcher = await play(t, server, "bob");
  await shows(watcher, 4, 5, "blue lime");
  await walk(page, 4, 4);
  await shows(page, 4, 4, "red blue");
  await place(server, page, "dummy", 3, 4);
  await clickTile(page, 3, 4);
  await shows(page, 4, 4, "red lime");
  await page.evaluate(() => window.game.act("unequip", { item: "cape" }));
  await shows(page, 4, 4, "red white");
});

test("a client script that throws in the middle of drawing hides nothing", async (t) => {
  const { server, page } = await stage(t);
  const failed = page.waitForEvent("console", (line) => line.text().includes("client/glow.js"));
  await place(server, page, "lamp", 3, 3);
  await failed;
  await place(server, page, "dummy", 3, 6);
  await shows(page, 3, 6, "lime lime");
  await walk(page, 4, 5);
  await shows(page, 4, 5, "blue red");
});

test("a crowd costs one unscaled copy and two rectangles an entity", async (t) => {
  const { server, page } = await stage(t);
  const crowd = Array.from({ length: 1000 }, (_, at) => ({
    template: "dummy",
    zone: "stage",
    x: at % 12,
    y: 2 + (at % 7),
  }));
  await server.admin("POST", "/entities", crowd);
  await page.waitForFunction(() => window.game.entities.size > 1000);
  const calls = await page.evaluate(async () => {
    const context = document.querySelector(".scene").getContext("2d");
    const frame = () => new Promise(requestAnimationFrame);
    const calls = { copies: 0, scaled: 0, fillRect: 0, save: 0 };
    await frame();
    for (const name of ["drawImage", "fillRect", "save"]) {
      const original = context[name].bind(context);
      context[name] = (...args) => {
        calls[
          name !== "drawImage" ? name : args.length === 3 && context.getTransform().isIdentity ? "copies" : "scaled"
        ]++;
        original(...args);
      };
    }
    await frame();
    return { ...calls };
  });
  assert.ok(calls.copies > 1000 && calls.copies < 1030 && calls.fillRect < 2010, JSON.stringify(calls));
  assert.ok(calls.scaled <= 1 && calls.save < 10, JSON.stringify(calls));
});
