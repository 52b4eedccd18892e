import { Refusal, connect } from "../client/index.js";
import { showMenu } from "./menu.js";
import { play } from "./play.js";
import { backFromProvider } from "./providers.js";
import { forgetGuest, saveGuest, setTabToken, tabToken } from "./saved.js";
import { explainSignIn } from "./words.js";

/** @import { ConnectOptions, Game } from "../client/index.js" */
/** @import { World } from "./menu.js" */

/** @type {World} */
const world = await fetch("/info")
  .then((response) => response.json())
  .catch(() => ({}))
  .then((info) => ({ name: "Dormouse", guests: true, providers: [], ...info }));
document.title = world.name;

/** The server sends this page, so it is never the outdated client that `min_version` is meant to stop. */
const ALWAYS_CURRENT = "999999.0.0";

/** Leaving signs out, except for a guest, whose token is the only way back. @param {Game} game */
async function signOut({ account }) {
  if (!(await account.describe()).guest) await account.signOut();
}

/** @param {ConnectOptions} credentials */
async function start(credentials) {
  try {
    const game = await connect(location.origin, { ...credentials, version: ALWAYS_CURRENT });
    if (credentials.guest) saveGuest(game.me.state.player?.name ?? credentials.guest, game.token);
    setTabToken(game.token);
    game.on("close", (why) => {
      setTabToken(null);
      const report = showMenu(world, start, why);
      if (!why) signOut(game).catch(report);
    });
    // For the browser's console.
    Object.assign(globalThis, { game });
    return play(game, world);
  } catch (error) {
    if (error instanceof Refusal && error.reason === "bad_token" && credentials.token) forgetGuest(credentials.token);
    throw error;
  }
}

/** Goes on with this tab's game, or with a sign-in that a provider has just answered. */
async function resume() {
  const [token, back] = [tabToken(), backFromProvider()];
  if (back && !(back instanceof Refusal) && !back.links) {
    return start(back.signIn).catch((error) => showMenu(world, start, error, back.signIn));
  }
  if (!token) return showMenu(world, start, back instanceof Refusal ? back : null);
  const { game, notices } = await start({ token });
  if (!back) return;
  const linking = back instanceof Refusal ? Promise.reject(back) : game.account.link(back.signIn);
  await linking.then(
    () => {
      forgetGuest(token);
      notices.show("That sign-in now leads to this character.");
    },
    (error) => notices.show(explainSignIn(error), "bad"),
  );
}

resume().catch((error) => showMenu(world, start, error));
