// Draws a served zone in the browser, and the same file with Tiled's own rasterizer, and compares the two.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";

/** Premultiplied alpha rounds differently in the two. */
const TOLERANCE = 4;

/** Gives the part of the map's pixels that differ, and both pictures as data URLs. `at` is the map's corner in Tiled's. */
export async function compareWithTiled(server, page, zone, file, { flags = [], at = [0, 0] } = {}) {
  const out = path.join(server.folder, `${zone}.png`);
  const env = { ...process.env, QT_QPA_PLATFORM: "offscreen", XDG_CONFIG_HOME: server.folder };
  await promisify(execFile)("tmxrasterizer", ["--no-smoothing", ...flags, path.join(server.world, file), out], { env });
  const tiled = `data:image/png;base64,${fs.readFileSync(out, "base64")}`;
  const compare = async ({ zone, tiled, at, tolerance }) => {
    const { Camera, TileMap } = await import("/web/render/index.js");
    const { loadImage, surface } = await import("/web/render/images.js");
    const map = await TileMap.load(await (await fetch(`/maps/${zone}.json`)).json());
    const { width, height } = map.grid;
    const [ours, theirs] = [surface(width, height), surface(width, height)];
    const camera = Object.assign(new Camera(ours.canvas), { x: width / 2, y: height / 2 });
    map.drawGround(ours, camera, 0);
    const props = map.propsInView(camera);
    for (const prop of props) prop.draw(ours, 0);
    map.drawAbove(ours, camera, 0);
    Object.assign(theirs, { fillStyle: map.background }).fillRect(0, 0, width, height);
    theirs.drawImage(await loadImage(tiled), -at[0], -at[1]);
    const [a, b] = [ours, theirs].map((context) => context.getImageData(0, 0, width, height).data);
    let different = 0;
    for (let at = 0; at < a.length; at += 4) {
      if ([0, 1, 2].some((part) => Math.abs(a[at + part] - b[at + part]) > tolerance)) different++;
    }
    const pictures = [ours, theirs].map(({ canvas }) => canvas.toDataURL());
    return { different: different / (width * height), standing: props.length, pictures };
  };
  return page.evaluate(compare, { zone, tiled, at, tolerance: TOLERANCE });
}
