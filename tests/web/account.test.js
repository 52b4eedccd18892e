// Accounts, in the library and in the game page.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startMeadow } from "./meadow.js";
import { SCREENS, idOf, notice, press, useBrowser } from "./player.js";
import { startProvider } from "./provider.js";
import { until } from "./support.js";

const { open, play } = useBrowser();
const playing = (page) => page.getByRole("meter", { name: "Health" }).waitFor();

test("the library claims a guest, plays on through a change of password, and signs out", async (t) => {
  const server = await startMeadow(t);
  const ann = await server.join("ann");
  await ann.account.claim("the first password");
  assert.deepEqual(await ann.account.describe(), { name: "ann", guest: false, password: true, providers: [] });

  const [old, statuses] = [ann.token, []];
  ann.on("status", (status) => statuses.push(status));
  await assert.rejects(ann.account.changePassword("not it at all", "the second one"), { reason: "bad_credentials" });
  await ann.account.changePassword("the first password", "the second one");
  await until(() => statuses.length > 1);
  assert.deepEqual(statuses, ["reconnecting", "online"]);
  await assert.rejects(server.join({ token: old }), { reason: "bad_token" });

  await ann.account.signOut();
  await until(() => ann.status === "closed");
  assert.equal((await server.join({ name: "ann", password: "the second one" })).me.id, ann.me.id);
});

for (const [screen, options] of Object.entries(SCREENS)) {
  test(`a guest sets a password, changes it, and is signed out by leaving: ${screen}`, async (t) => {
    const server = await startMeadow(t);
    const ann = await play(t, server, "ann", options);
    const fillNew = async (password, again = password) => {
      await ann.getByLabel("New password", { exact: true }).fill(password);
      await ann.getByLabel("New password again").fill(again);
    };
    await press(ann, "Account");
    await fillNew("a long password", "a long pasword");
    await press(ann, "Set password");
    await ann.getByRole("alert").getByText("differ").waitFor();
    await fillNew("a long password");
    await press(ann, "Set password");
    await notice(ann, "You can now log in as ann.");

    await ann.getByLabel("Present password").fill("a long password");
    await fillNew("a longer password");
    await press(ann, "Change password");
    await notice(ann, "Your password is changed");
    await ann.reload();
    await playing(ann);
    const token = await ann.evaluate(() => window.game.token);

    await press(ann, "Leave");
    await ann.getByLabel("Name").waitFor();
    assert.equal(await ann.getByText("Continue as").count(), 0);
    const asking = { method: "POST", body: JSON.stringify({ token }), headers: { "content-type": "application/json" } };
    await until(async () => (await fetch(`${server.url}/auth/account`, asking)).status === 401, "the token to end");
  });
}

test("a provider's sign-in names a character, finds it again, and can be linked to a guest", async (t) => {
  const provider = await startProvider(t);
  const server = await startMeadow(t, {}, provider.config);
  await until(async () => (await (await fetch(`${server.url}/info`)).json()).providers[0].authorization_endpoint);
  const page = await open(t, server, SCREENS.phone);
  await press(page, "Sign in with Our Studio");
  await page.getByText("Choose a name").waitFor();
  await page.getByLabel("Name").fill("ann");
  await press(page, "Play");
  await playing(page);
  const id = await idOf(page);
  assert.equal(new URL(page.url()).hash, "");
  await press(page, "Leave");
  await press(page, "Sign in with Our Studio");
  await playing(page);
  assert.equal(await idOf(page), id);
  await press(page, "Leave");

  provider.visitor = "another";
  await page.getByLabel("Name").fill("bob");
  await press(page, "Play");
  await press(page, "Account");
  await press(page, "Link Our Studio");
  await notice(page, "now leads to this character");
  const bob = await idOf(page);
  await press(page, "Leave");
  assert.equal((await server.join({ provider: "studio", idToken: provider.sign() })).me.id, bob);

  await page.goto("about:blank");
  await page.goto(`${server.url}/#id_token=${provider.sign()}&state=unasked`);
  await page.getByRole("alert").getByText("did not start here").waitFor();
});
