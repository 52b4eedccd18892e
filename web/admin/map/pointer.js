// The map under a mouse, a pen or fingers.

/** @import { Entity } from "../../client/entity.js" */
/** @import { Point } from "../../render/grid.js" */
/** @import { MapPane } from "./pane.js" */
/** @import { Viewport } from "./viewport.js" */
/**
 * @typedef {object} Press
 * @property {PointerEvent} first
 * @property {PointerEvent} last
 * @property {boolean} moved It has gone too far to be a click.
 * @property {{entity: Entity, offset: Point} | null} grip What it drags, and how far that is from the tile pressed.
 */

const CLICK_SLACK = 4;
const WHEEL_PIXELS_TO_DOUBLE = 300;
const WHEEL_LINE_PIXELS = 30;

/** @param {PointerEvent} a @param {PointerEvent} b */
const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

/** @param {MapPane} pane */
export function listenToPointer(pane) {
  const { canvas, desk, scene } = pane;
  /** @type {Map<number, Press>} */
  const presses = new Map();

  /**
   * @template {keyof HTMLElementEventMap} Name
   * @param {Name} name @param {(event: HTMLElementEventMap[Name], viewport: Viewport) => void} handle
   */
  const on = (name, handle) =>
    canvas.addEventListener(name, (event) => {
      if (pane.viewport) handle(event, pane.viewport);
      pane.redraw();
    });

  /** @param {MouseEvent} event @param {Viewport} viewport */
  const point = (event, viewport) => pane.point(viewport.tileAt(event), scene.entitiesAt(viewport, event)[0]);

  on("pointerdown", (event, viewport) => {
    canvas.setPointerCapture(event.pointerId);
    const under = event.button === 0 && !desk.brush && !presses.size ? scene.entitiesAt(viewport, event) : [];
    const entity = under.find(({ id }) => id === desk.selection.id) ?? under[0];
    const tile = viewport.tileAt(event);
    const grip =
      entity && desk.world.mayMove(entity) ? { entity, offset: { x: entity.x - tile.x, y: entity.y - tile.y } } : null;
    for (const other of presses.values()) Object.assign(other, { moved: true, grip: (pane.drag = null) });
    presses.set(event.pointerId, { first: event, last: event, moved: presses.size > 0, grip });
  });

  on("pointermove", (event, viewport) => {
    const press = presses.get(event.pointerId);
    if (!press) return point(event, viewport);
    const starting = !press.moved;
    if (!(press.moved ||= apart(press.first, event) > CLICK_SLACK)) return;
    const { grip, last } = press;
    press.last = event;
    if (grip) {
      if (starting) desk.selection.choose(grip.entity.id);
      const { x, y } = viewport.tileAt(event);
      const to = pane.clamp({ x: x + grip.offset.x, y: y + grip.offset.y });
      // Escape ends a drag while the button is still down.
      if (starting || pane.drag) pane.drag = { entity: grip.entity, to };
      return pane.point(to);
    }
    viewport.pan((event.clientX - last.clientX) / presses.size, (event.clientY - last.clientY) / presses.size);
    const other = [...presses.values()].find((one) => one !== press)?.last;
    if (other && apart(last, other)) viewport.zoom(apart(event, other) / apart(last, other), other);
  });

  on("pointerup", (event, viewport) => {
    const press = presses.get(event.pointerId);
    presses.delete(event.pointerId);
    if (press?.grip && press.moved) pane.drop();
    else if (press && !press.moved && event.button === 0)
      pane.activate(viewport.tileAt(event), scene.entitiesAt(viewport, event), event.shiftKey);
  });

  on("pointercancel", (event) => {
    presses.delete(event.pointerId);
    pane.drag = null;
  });
  on("pointerleave", () => pane.point(null));
  on("contextmenu", (event) => event.preventDefault());

  on("wheel", (event, viewport) => {
    event.preventDefault();
    // A pinch on a touchpad arrives as small turns of the wheel with Ctrl held.
    const pixels = event.deltaY * (event.deltaMode ? WHEEL_LINE_PIXELS : 1) * (event.ctrlKey ? 4 : 1);
    viewport.zoom(2 ** (-pixels / WHEEL_PIXELS_TO_DOUBLE), event);
  });

  on("dragover", (event, viewport) => {
    if (desk.brush) event.preventDefault();
    point(event, viewport);
  });
  on("dragleave", () => pane.point(null));
  on("drop", (event, viewport) => {
    event.preventDefault();
    pane.activate(viewport.tileAt(event), [], false);
  });
}
