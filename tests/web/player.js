// Plays the game page as a person does: by its buttons, and by clicks on the canvas.
import assert from "node:assert/strict";
import { after, before } from "node:test";
import { openPage, startBrowser } from "./support.js";

export const SCREENS = {
  desktop: {},
  phone: { viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true },
};

/** One browser for a file's tests. Each page is closed when its test ends, and fails the test if it threw. */
export function useBrowser() {
  let browser;
  before(async () => (browser = await startBrowser()));
  after(() => browser.close());
  const watched = (t, page) => {
    t.after(async () => {
      await page.context().close();
      assert.deepEqual(page.faults, []);
    });
    return page;
  };
  return {
    open: async (t, server, options) => watched(t, await openPage(browser, server.url, options)),
    play: async (t, server, name, options) => watched(t, await signIn(browser, server, name, options)),
  };
}

export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();

export const slot = (page, group, name) =>
  page.getByRole("group", { name: group }).getByRole("button", { name, exact: true });

export const choose = (page, name) => page.getByRole("menuitem", { name, exact: true }).click();

/** Waits for a line at the top of the screen. */
export const notice = (page, text) => page.getByRole("status").getByText(text).waitFor();

/** Spawns an entity, and waits until the page sees it. */
export async function place(server, page, ...what) {
  const id = await server.spawn(...what);
  await waitToSee(page, id);
  return id;
}

/** Whether the middle of an element is on the screen and uncovered, with no scrolling. */
export const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return width > 0 && element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

export async function signIn(browser, server, name, options) {
  const page = await openPage(browser, server.url, options);
  await page.getByLabel("Name").fill(name);
  await press(page, "Play");
  await page.locator("canvas.scene[aria-busy=false]").waitFor();
  return page;
}

export const idOf = (page) => page.evaluate(() => window.game.me.id);

export const waitAt = (page, x, y) =>
  page.waitForFunction(
    ([x, y]) => window.game.me.x === x && window.game.me.y === y && !window.game.me.isMoving(),
    [x, y],
  );

export const waitToSee = (page, id) => page.waitForFunction((id) => window.game.entities.get(id)?.inView, id);

/** Where a tile is on the screen, once the player is still and a frame has been drawn. The player is at the centre. */
export async function spotOf(page, x, y) {
  await page.waitForFunction(() => !window.game.me.isMoving());
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  const me = await page.evaluate(() => window.game.me.position());
  const { width, height } = page.viewportSize();
  const tile = width > 720 ? 48 : 32;
  return { x: width / 2 + (x - me.x) * tile, y: height / 2 + (y - me.y) * tile };
}

export async function clickTile(page, x, y, options) {
  const spot = await spotOf(page, x, y);
  await page.mouse.click(spot.x, spot.y, options);
}

/** The canvas's pixels on one tile. */
export async function pictureOf(page, x, y) {
  const spot = await spotOf(page, x, y);
  const read = ({ x, y }) =>
    document
      .querySelector(".scene")
      .getContext("2d")
      .getImageData(x - 24, y - 24, 48, 48)
      .data.join();
  return page.evaluate(read, spot);
}
