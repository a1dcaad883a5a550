// Turns touches, the mouse and its wheel into taps, drags and zooms.

/** @import { Pixel } from "./camera.js" */

/**
 * @typedef {object} Gestures
 * @property {(at: Pixel) => void} tap
 * @property {(at: Pixel) => void} hover
 * @property {(drag: {start: Pixel, at: Pixel, dx: number, dy: number}) => void} drag by one finger or the main button
 * @property {(at: Pixel | null) => void} drop the end of a drag; null if it was broken off
 * @property {(dx: number, dy: number) => void} pan by two fingers, another button, or a drag with Shift
 * @property {(factor: number, about: Pixel) => void} zoom
 */

/** A press that wanders less than this is a tap. */
const SLOP = 8;

/**
 * @param {HTMLElement} element
 * @param {Gestures} on
 */
export function watchGestures(element, on) {
  /** @type {Map<number, Pixel>} */
  const pointers = new Map();
  /** @type {"tap" | "drag" | "pan"} */
  let gesture = "tap";
  let start = { x: 0, y: 0 };

  /** @param {MouseEvent} event */
  function pixelOf(event) {
    const { left, top } = element.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  element.addEventListener("pointerdown", (event) => {
    if (event.isTrusted) element.setPointerCapture(event.pointerId);
    if (pointers.size > 0 && gesture === "drag") on.drop(null);
    start = pixelOf(event);
    pointers.set(event.pointerId, start);
    gesture = pointers.size > 1 || event.button !== 0 || event.shiftKey ? "pan" : "tap";
  });

  element.addEventListener("pointermove", (event) => {
    const [at, last] = [pixelOf(event), pointers.get(event.pointerId)];
    if (!last) return on.hover(at);
    if (gesture === "tap" && distance(at, start) < SLOP) return;
    pointers.set(event.pointerId, at);
    const [dx, dy] = [at.x - last.x, at.y - last.y];
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      on.pan(dx / 2, dy / 2);
      const factor = Math.max(1, distance(at, other)) / Math.max(1, distance(last, other));
      on.zoom(factor, { x: (at.x + other.x) / 2, y: (at.y + other.y) / 2 });
    } else if (gesture === "pan") {
      on.pan(dx, dy);
    } else {
      gesture = "drag";
      on.drag({ start, at, dx, dy });
    }
  });

  element.addEventListener("pointerup", (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (gesture === "tap") on.tap(start);
    else if (gesture === "drag") on.drop(pixelOf(event));
  });

  element.addEventListener("pointercancel", (event) => {
    if (pointers.delete(event.pointerId) && gesture === "drag") on.drop(null);
  });

  element.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      // A pinch on a trackpad arrives as small turns of the wheel with Ctrl held.
      const turn = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30) * (event.ctrlKey ? 5 : 1);
      on.zoom(Math.exp(-Math.max(-200, Math.min(200, turn)) * 0.002), pixelOf(event));
    },
    { passive: false },
  );

  element.addEventListener("contextmenu", (event) => event.preventDefault());
}

/**
 * @param {Pixel} one
 * @param {Pixel} other
 */
function distance(one, other) {
  return Math.hypot(one.x - other.x, one.y - other.y);
}
