// Small maps drawn in a real browser, and read back pixel by pixel.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { openPage, startBrowser, startServer } from "./support.js";

let server, browser, page;
before(async () => {
  const sprites = {
    entities: {
      tree: {
        image: "things.png",
        rect: [0, 0, 8, 8],
        when: { "resource.state=depleted": { image: "things.png", rect: [8, 0, 8, 8] } },
      },
      red: { image: "things.png", rect: [16, 0, 8, 8] },
      lost: { image: "gone.png" },
    },
  };
  server = await startServer(null, { files: { "art/sprites.json": JSON.stringify(sprites) } });
  browser = await startBrowser();
  page = await openPage(browser, server.url);
});
after(() => Promise.all([browser?.close(), server?.close()]));

const [FLIP_X, FLIP_Y, FLIP_DIAGONAL] = [0x80000000, 0x40000000, 0x20000000];

/**
 * Draws a map of 8 px tiles, and names the colour at each spot. Tile 1 has red, green, blue and white quarters, in
 * reading order; tile 2 is yellow, and tile 3 magenta. The sheet has a margin of 1 and a spacing of 2.
 */
function coloursAt(spots, { layers, tileset = {}, now = 0, blocked, pan = 0, ...size }) {
  const map = {
    width: layers[0].data.length,
    height: 1,
    tilewidth: 8,
    tileheight: 8,
    backgroundcolor: "#000000",
    layers,
    ...size,
  };
  const flat = [0, map.width * map.height];
  map.dormouse = { blocked: blocked ?? flat, levels: flat, slopes: flat };
  for (const layer of layers) layer.name ??= "ground";
  return page.evaluate(
    async ({ spots, map, tileset, now, pan }) => {
      const { Camera, TileMap } = await import("/web/render/index.js");
      const { surface } = await import("/web/render/images.js");
      const sheet = surface(30, 10);
      const fills = [
        ["#f00", 1, 1, 4],
        ["#0f0", 5, 1, 4],
        ["#00f", 1, 5, 4],
        ["#fff", 5, 5, 4],
        ["#ff0", 11, 1, 8],
        ["#f0f", 21, 1, 8],
      ];
      for (const [fillStyle, x, y, side] of fills) Object.assign(sheet, { fillStyle }).fillRect(x, y, side, side);
      map.tilesets = [
        {
          firstgid: 1,
          tilewidth: 8,
          tileheight: 8,
          margin: 1,
          spacing: 2,
          image: sheet.canvas.toDataURL(),
          ...tileset,
        },
      ];
      for (const tile of tileset.tiles ?? []) if (tile.width) tile.image = sheet.canvas.toDataURL();

      const context = surface(64, 64);
      const camera = Object.assign(new Camera(context.canvas), { x: 32 + pan, y: 32 });
      const drawn = await TileMap.load(map);
      for (const time of [0, now]) drawn.drawGround(context, camera, time);
      const names = {
        "255,0,0": "red",
        "0,255,0": "green",
        "0,0,255": "blue",
        "255,255,255": "white",
        "255,255,0": "yellow",
        "0,0,0": "none",
      };
      return spots
        .map(([x, y]) => context.getImageData(x, y, 1, 1).data.slice(0, 3).join())
        .map((rgb) => names[rgb] ?? rgb);
    },
    { spots, map, tileset, now, pan },
  );
}

test("tiles are flipped and turned as Tiled does it", async () => {
  const data = [0, FLIP_X, FLIP_Y, FLIP_DIAGONAL, FLIP_DIAGONAL + FLIP_X].map((flips) => flips + 1);
  const topQuarters = data.flatMap((_, tile) => [
    [tile * 8 + 1, 1],
    [tile * 8 + 6, 1],
  ]);
  assert.equal(
    (await coloursAt(topQuarters, { layers: [{ data }] })).join(" "),
    "red green green red blue white red blue blue red",
  );
});

test("an animated tile changes with time", async () => {
  const tileset = {
    tiles: [
      {
        id: 0,
        animation: [
          { tileid: 0, duration: 100 },
          { tileid: 1, duration: 50 },
        ],
      },
    ],
  };
  const at = async (now) => (await coloursAt([[1, 1]], { layers: [{ data: [1] }], tileset, now }))[0];
  assert.deepEqual([await at(99), await at(100), await at(151)], ["red", "yellow", "red"]);
});

test("offsets, hidden layers, layers above, and a transparent colour are followed", async () => {
  const layers = [
    { data: [2, 3], offsety: 8 },
    { data: [1, 1], visible: false },
    { data: [1, 1], name: "Over 1" },
  ];
  const spots = [
    [1, 1],
    [1, 9],
    [9, 9],
  ];
  assert.deepEqual(await coloursAt(spots, { layers, tileset: { transparentcolor: "#ff00ff" } }), [
    "none",
    "yellow",
    "none",
  ]);
});

test("a collection's tile is the part of its image that it names", async () => {
  const tileset = { image: undefined, tiles: [{ id: 0, x: 11, y: 1, width: 8, height: 8 }] };
  assert.deepEqual(
    await coloursAt(
      [
        [0, 0],
        [7, 7],
        [8, 4],
      ],
      { layers: [{ data: [1, 0] }], tileset },
    ),
    ["yellow", "yellow", "none"],
  );
});

test("a tileset may fit its tiles to the grid, in proportion or not", async () => {
  const map = { layers: [{ data: [1] }], tilewidth: 32, tileheight: 16 };
  const at = (tileset) =>
    coloursAt(
      [
        [1, 1],
        [9, 1],
        [30, 15],
      ],
      { ...map, tileset: { tilerendersize: "grid", ...tileset } },
    );
  assert.deepEqual(await at({}), ["red", "red", "white"]);
  assert.deepEqual(await at({ fillmode: "preserve-aspect-fit" }), ["none", "red", "none"]);
});

test("a layer with parallax lags behind the camera, from the map's parallax origin", async () => {
  const layers = [{ data: [0, 0, 2, 0], parallaxx: 0.5 }, { data: [0, 0, 0, 1] }];
  const at = (pan) =>
    coloursAt(
      [
        [9, 1],
        [17, 1],
        [25, 1],
      ],
      { layers, parallaxoriginx: 32, pan },
    );
  assert.deepEqual(await at(0), ["none", "yellow", "red"]);
  assert.deepEqual(await at(16), ["red", "none", "none"]);
  assert.deepEqual(await at(-16), ["none", "none", "yellow"]);
});

test("a group called Above lifts its layers, unless one says otherwise", async () => {
  const layers = [
    { data: [2, 0], groups: ["Town", "Above"] },
    { data: [0, 2], groups: ["Above"], properties: [{ name: "above", value: false }] },
  ];
  assert.deepEqual(
    await coloursAt(
      [
        [1, 1],
        [9, 1],
      ],
      { layers },
    ),
    ["none", "yellow"],
  );
});

test("an isometric map puts its first tile at the top, and a pixel leads back to its tile", async () => {
  const map = { orientation: "isometric", width: 3, height: 2, tilewidth: 8, tileheight: 4 };
  const layers = [{ data: [0, 0, 2, 0, 0, 0] }];
  assert.deepEqual(
    await coloursAt(
      [
        [16, 6],
        [8, 2],
      ],
      { ...map, layers },
    ),
    ["yellow", "none"],
  );
  const tiles = await page.evaluate(async (map) => {
    const grid = new (await import("/web/render/index.js")).Grid(map);
    return [grid.toPixel(0, 0), grid.toTile(grid.toPixel(2, 0.4)), grid.toTile(grid.toPixel(0.4, 1))];
  }, map);
  assert.deepEqual(tiles, [
    { x: 8, y: 2 },
    { x: 2, y: 0 },
    { x: 0, y: 1 },
  ]);
});

test("where an image is missing, walls and ground are plain tiles that differ", async () => {
  const map = { layers: [{ data: [1, 1, 1] }], tileset: { image: "/assets/gone.png" }, blocked: [1, 1, 0, 2] };
  const [wall, ground] = await coloursAt(
    [
      [4, 4],
      [20, 4],
    ],
    map,
  );
  assert.equal(new Set([wall, ground, "none"]).size, 3);
});

test("a sprite is chosen by variant, template, ancestor and state, or else made up", async () => {
  const chosen = await page.evaluate(async () => {
    const sprites = await (await import("/web/render/index.js")).Sprites.load();
    sprites.templates = { oak: { extends: ["tree"] } };
    return [
      ["oak", {}],
      ["oak", { resource: { state: "depleted" } }],
      ["oak", { variant: { name: "red" } }],
      ["lost", {}],
      ["constructor", {}],
    ]
      .map(([template, state]) => sprites.of({ template, state }))
      .map(({ image, rect }) => (image.src ? rect[0] : "made up"));
  });
  assert.deepEqual(chosen, [0, 8, 16, "made up", "made up"]);
});
