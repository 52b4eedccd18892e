// The map from the keyboard.

/** @import { MapPane } from "./pane.js" */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {MapPane} pane */
export function listenToKeys(pane) {
  const { canvas, desk, scene } = pane;
  canvas.addEventListener("keydown", (event) => {
    const { viewport } = pane;
    const { key, shiftKey } = event;
    if (!viewport || event.ctrlKey || event.metaKey || event.altKey) return;
    const cursor = pane.cursor ?? pane.clamp(viewport.grid.toTile(viewport.camera));
    const selected = desk.selection.id;
    const [across, down] = ARROWS[key] ?? [];
    if (
      key in ARROWS &&
      shiftKey &&
      selected &&
      !desk.brush &&
      desk.world.mayMove(desk.selection.entity ?? { template: "" })
    ) {
      desk.attempt(() => desk.edits.move(selected, ({ x, y }) => ({ x: x + across, y: y + down })));
    } else if (key in ARROWS) {
      const tile = pane.clamp({ x: cursor.x + across, y: cursor.y + down });
      viewport.keepInView(tile);
      pane.point(tile, scene.entitiesOn(tile)[0]);
    } else if (key === "Enter" || key === " ") {
      pane.activate(cursor, scene.entitiesOn(cursor), shiftKey);
    } else if (["+", "=", "-"].includes(key)) {
      viewport.stepZoom(key === "-" ? -1 : 1);
    } else if (key === "0") {
      viewport.fit();
    } else if (key === "Escape" && pane.drag) {
      pane.drag = null;
    } else {
      return;
    }
    event.preventDefault();
    pane.redraw();
  });
}
