// The keys that work while the map has the focus.

import { ZOOM_STEP } from "./toolbar.js";

/** @import { Actions } from "./toolbar.js" */
/** @import { Viewpoint } from "./viewpoint.js" */

export const KEYS_HELP =
  "Arrows pan, or orbit in 3D, where Shift and arrows pan. Plus and minus zoom, 0 fits, 3 switches 3D, F follows. " +
  "Page Up and Page Down change floor. Enter chooses what is in the middle.";

/**
 * @param {HTMLElement} element
 * @param {Viewpoint} viewpoint
 * @param {Actions & {enter: () => void, moved: () => void}} actions
 */
export function watchKeys(element, viewpoint, actions) {
  element.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = event.shiftKey && !viewpoint.camera.stacked ? 5 : 30;
    /** @type {(dx: number, dy: number) => void} */
    const move = (dx, dy) => viewpoint[event.shiftKey ? "pan" : "drag"](dx * step, dy * step);
    /** @type {Record<string, (() => void) | undefined>} */
    const keys = {
      ArrowLeft: () => move(1, 0),
      ArrowRight: () => move(-1, 0),
      ArrowUp: () => move(0, 1),
      ArrowDown: () => move(0, -1),
      PageUp: () => actions.showFloor(viewpoint.level + 1),
      PageDown: () => actions.showFloor(viewpoint.level - 1),
      "+": () => actions.zoom(ZOOM_STEP),
      "=": () => actions.zoom(ZOOM_STEP),
      "-": () => actions.zoom(1 / ZOOM_STEP),
      0: actions.fit,
      3: actions.toggleStack,
      f: actions.toggleFollow,
      F: actions.toggleFollow,
      Enter: actions.enter,
    };
    const action = keys[event.key];
    if (!action) return;
    event.preventDefault();
    actions.moved();
    action();
  });
}
