// Uses the console as a person does: by its labels, and by the pointer on its map.
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { ADMIN_TOKEN, openPage, until } from "./support.js";

const TILE = 32;

export const mapReady = (page) => page.locator("canvas[aria-busy=false]").waitFor();

/** Closes the page when the test ends, and fails the test if the page threw. */
export function watched(t, page) {
  t.after(async () => {
    await page.context().close();
    assert.deepEqual(page.faults, []);
  });
  return page;
}

/** Signs in, with an entity selected if its id is given. */
export async function openConsole(t, browser, server, entity = "", token = ADMIN_TOKEN) {
  const url = `${server.url}/admin/#token=${token}${entity && `&entity=${entity}`}`;
  const page = watched(t, await openPage(browser, url, { viewport: { width: 1360, height: 900 } }));
  await mapReady(page);
  return page;
}

export const inspectorOf = (page) => page.getByRole("complementary", { name: "Inspector" });

export const field = (scope, name) => scope.getByLabel(name, { exact: true });
export const card = (page, name) => inspectorOf(page).getByRole("group", { name, exact: true });
export const refusalBy = (page, name) => page.locator(".field", { has: field(page, name) }).getByRole("alert");
export const rows = (page, name) => page.getByRole("table", { name }).locator("tbody tr");
export const turnTo = (page, name) => page.getByRole("link", { name, exact: true }).first().click();

export const selectedId = (page) => new URLSearchParams(new URL(page.url()).hash.slice(1)).get("entity");

/** Puts a tile in the middle of the map, and gives a function from tiles to points on the page. */
export async function goTo(page, x, y) {
  await page.getByRole("button", { name: "Fit the zone" }).click();
  await type(page.getByLabel("Go to tile"), `${x}, ${y}`);
  await page.getByText("200%").waitFor();
  const box = await page.getByRole("application", { name: "Map" }).boundingBox();
  return (atX, atY) => [box.x + box.width / 2 + (atX - x) * TILE, box.y + box.height / 2 + (atY - y) * TILE];
}

/** Moves the pointer about a point until the map names what is there. */
export function hover(page, point, name) {
  return until(async () => {
    await page.mouse.move(point[0] + 1, point[1]);
    await page.mouse.move(...point);
    return (await page.getByLabel("Cursor").textContent()).endsWith(` · ${name}`);
  }, `the map to show ${name}`);
}

export async function type(input, text) {
  await input.fill(text);
  await input.press("Enter");
}

/** Undoes or redoes the step with this label, once it is the next. */
export async function step(page, verb, label) {
  await page.getByRole("button", { name: `${verb} ${label}`, exact: true }).click();
  await page.getByRole("button", { name: `${verb === "Undo" ? "Redo" : "Undo"} ${label}`, exact: true }).waitFor();
}

/** Waits for `read` to give `expected`, and shows the difference if it never does. */
export async function settles(read, expected) {
  await until(async () => isDeepStrictEqual(await read(), expected)).catch(async () =>
    assert.deepEqual(await read(), expected),
  );
}
