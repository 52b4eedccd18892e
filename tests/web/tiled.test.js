// Maps that use each of Tiled's ways of drawing, against what Tiled itself makes of them.
import assert from "node:assert/strict";
import path from "node:path";
import { after, before, test } from "node:test";
import { ROOT, openPage, startBrowser, startServer } from "./support.js";
import { compareWithTiled } from "./tiled.js";

const [FLIP_X, FLIP_Y, FLIP_DIAGONAL] = [0x80000000, 0x40000000, 0x20000000];
const IMAGE = '<image source="../art/tiles.png" width="64" height="32"/>';
/** One sheet three times: gids from 1 are 16 px, from 11 are 32 x 16 and offset, and from 21 are centred as objects. */
const TILESETS = `<tileset firstgid="1" name="a" tilewidth="16" tileheight="16">${IMAGE}</tileset>
  <tileset firstgid="11" name="b" tilewidth="32" tileheight="16"><tileoffset x="-5" y="3"/>${IMAGE}</tileset>
  <tileset firstgid="21" name="c" tilewidth="32" tileheight="32" objectalignment="center">${IMAGE}</tileset>`;

const map = (layers, attributes = 'orientation="orthogonal" tilewidth="16"') =>
  `<map ${attributes} width="10" height="10" tileheight="16">${TILESETS}${layers.join("")}</map>`;
const tiles = (cellAt, attributes = "") => {
  const cells = Array.from({ length: 100 }, (_, at) => cellAt(at % 10, Math.floor(at / 10)));
  return `<layer name="tiles" width="10" height="10" ${attributes}><data encoding="csv">${cells}</data></layer>`;
};
const objects = (list, attributes = "") => {
  const object = ([gid, x, y, more = ""]) => `<object gid="${gid}" x="${x}" y="${y}" ${more}/>`;
  return `<objectgroup name="things" ${attributes}>${list.map(object).join("")}</objectgroup>`;
};
const floor = tiles((x, y) => 1 + ((x + y) % 4));
const large = tiles((x, y) => [21, 22, 0, 11 + FLIP_DIAGONAL, 13 + FLIP_X, 22 + FLIP_Y][(x * 7 + y * 3 + x * y) % 6]);
const furniture = [
  [5, 20, 40],
  [7 + FLIP_X, 28, 36],
  [8, 60, 70, 'width="32" height="48"'],
  [12, 100, 40, 'width="64" height="32"'],
  [21, 128, 128],
  [13 + FLIP_Y, 40, 100, 'rotation="90"'],
  [22, 120, 120, 'visible="0"'],
];

/** Each map, and how many of its objects stand among the entities. */
const MAPS = {
  ...Object.fromEntries(
    ["right-down", "right-up", "left-down", "left-up"].map((order) => [
      order,
      [map([large], `orientation="orthogonal" tilewidth="16" renderorder="${order}"`), 0],
    ]),
  ),
  objects: [map([floor, objects(furniture)]), 6],
  "objects-by-index": [map([floor, objects(furniture, 'draworder="index" offsetx="3" opacity="0.5"')]), 4],
  "objects-under-tiles": [map([objects(furniture), tiles((x) => (x < 3 ? 6 : 0))]), 3],
  "a-rug-and-a-chair": [map([floor, objects([[2, 32, 128, 'width="96" height="96"']]), objects([[7, 64, 64]])]), 1],
  images: [
    map([
      `<imagelayer name="sky" offsetx="5" offsety="7" repeatx="1">${IMAGE}</imagelayer>`,
      tiles((x, y) => (x === y ? 3 : 0)),
      `<imagelayer name="sign" offsetx="70" offsety="110" opacity="0.5" tintcolor="#ff8080">${IMAGE}</imagelayer>`,
    ]),
    0,
  ],
  tints: [
    map([
      floor,
      '<group tintcolor="#80c0ff">',
      tiles((x) => x % 9, 'tintcolor="#ff8040"'),
      objects(furniture),
      "</group>",
    ]),
    6,
  ],
  isometric: [map([large, objects(furniture)], 'orientation="isometric" tilewidth="32"'), 6],
};

let server, browser, page;
before(async () => {
  const zones = Object.keys(MAPS).map((name) => `zones.${name}.map = "maps/${name}.tmx"`);
  const files = Object.fromEntries(Object.entries(MAPS).map(([name, [text]]) => [`maps/${name}.tmx`, text]));
  files["world.toml"] = `edition = 2\nname = "Maps"\nplayer = "hero"\nstart = { zone = "objects", x = 0, y = 0 }
    items = { axe.tool = "axe", log = {}, coin = {} }\n${zones.join("\n")}`;
  server = await startServer(null, { world: path.join(ROOT, "config/starter"), files });
  browser = await startBrowser();
  page = await openPage(browser, server.url);
});
after(() => Promise.all([browser?.close(), server?.close()]));

for (const [name, [, standing]] of Object.entries(MAPS)) {
  test(`the map "${name}" is drawn as Tiled draws it`, async () => {
    const found = await compareWithTiled(server, page, name, `maps/${name}.tmx`);
    assert.deepEqual([found.different, found.standing], [0, standing]);
  });
}
