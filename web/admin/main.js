import { Api } from "./api.js";
import { Desk } from "./desk.js";
import { MapPane } from "./map/pane.js";
import { pages } from "./pages/pages.js";
import { inspector } from "./panels/inspector.js";
import { plots } from "./panels/plots.js";
import { sidebar } from "./panels/sidebar.js";
import { historyButtons, topBar } from "./panels/topbar.js";
import { listenForShortcuts } from "./shortcuts.js";
import { askForToken, signIn, takeTokenFromAddress } from "./signin.js";
import { toasts } from "./toasts.js";
import { el } from "./widgets.js";
import { World } from "./world.js";

addEventListener("hashchange", () => takeTokenFromAddress() && location.reload());

const api = new Api();
await signIn(api);

// A server with no token set makes a new one at each start. The page stays as it is behind the question.
let asking = false;
api.on("locked", async () => {
  if (asking) return;
  asking = true;
  const { name, role } = api.me;
  await askForToken(api, "The server no longer takes that token.");
  if (name !== api.me.name || role !== api.me.role) location.reload();
  asking = false;
});

const desk = new Desk(await World.load(api));
const map = new MapPane(desk);
const middle = el("main", {}, map.element, plots(desk.world));
const [editor, history] = [[sidebar(desk), middle, inspector(desk)], historyButtons(desk)];
const { nav, element: page } = pages(desk.world, [...editor, history]);
document.body.append(el("div", "console", topBar(desk, nav, history), ...editor, page, toasts));
listenForShortcuts(desk);
