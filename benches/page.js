// The game page's frame time with a crowd on the screen: `node benches/page.js [ENTITIES] [SECONDS]`.
// Chromium runs headless with no GPU, so all drawing is on the processor.
import { signIn } from "../tests/web/player.js";
import { startBrowser, startServer } from "../tests/web/support.js";

const [count = 1000, seconds = 10] = process.argv.slice(2).map(Number);
const STROLLER = `
[stroller]
behaviors.variant = { name = "hero" }
behaviors.move = { step_ms = 400 }
behaviors.health = { max = 10 }
behaviors.aware = { range = 0, of = ["shrine"] }
behaviors.enemy = { stand_ms = [100, 300], patrol_radius = 2 }
`;

/** Runs in the page. */
async function measure(seconds) {
  const { game, requestAnimationFrame: request, performance } = globalThis;
  const work = [];
  const gaps = [];
  let [last, moves] = [0, 0];
  game.on("move", () => moves++);
  globalThis.requestAnimationFrame = (draw) =>
    request((time) => {
      const start = performance.now();
      draw(time);
      work.push(performance.now() - start);
      if (last) gaps.push(time - last);
      last = time;
    });
  await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  return { work, gaps, moves, entities: game.entities.size };
}

function summary(times) {
  const at = (part) => times.toSorted((a, b) => a - b)[Math.floor(times.length * part)].toFixed(1);
  return `median ${at(0.5)} ms, p99 ${at(0.99)} ms`;
}

const server = await startServer(null, { files: { "templates/stroller.toml": STROLLER } });
const browser = await startBrowser();
try {
  const page = await signIn(browser, server, "ann");
  const { zone, tiles } = await page.evaluate(() => {
    const { me, terrain, zone } = globalThis.game;
    const around = Array.from({ length: 21 * 11 }, (_, at) => ({
      x: me.x - 10 + (at % 21),
      y: me.y - 5 + Math.floor(at / 21),
    }));
    return { zone: zone.name, tiles: around.filter(({ x, y }) => terrain.isOpen(x, y)) };
  });
  await server.admin(
    "POST",
    "/entities",
    Array.from({ length: count }, (_, at) => ({ template: "stroller", zone, ...tiles[at % tiles.length] })),
  );
  await page.waitForFunction((count) => globalThis.game.entities.size > count, count);

  // Unlike the clock, the thread's processor time includes painting and leaves out the rest of the machine's load.
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const { work, gaps, moves, entities } = await page.evaluate(measure, seconds);
  const { metrics } = await devtools.send("Performance.getMetrics");
  const busyMs = metrics.find(({ name }) => name === "TaskDuration").value * 1000;
  console.log(`${entities} entities in view, ${Math.round(moves / seconds)} steps a second, at 1280 x 720`);
  console.log(`script time a frame: ${summary(work)}`);
  console.log(`processor time a frame, on the page's thread: ${(busyMs / work.length).toFixed(1)} ms`);
  console.log(`between frames: ${summary(gaps)} (${Math.round(work.length / seconds)} frames a second)`);
} finally {
  await browser.close();
  await server.close();
}
