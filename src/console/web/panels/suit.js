// A live picture of a suit's zones. Both halves have the wearer's left on the left, so neither is mirrored.

/** @import { Pattern } from "../types.js" */
import { setAttribute, svg } from "../dom.js";

const TORSO = "M22 6q10 8 20 0l17 6q4 2 4 7v9l-8 3-2 45q-21 5-42 0l-2-45-8-3v-9q0-5 4-7z";
/** @type {[label: string, upper: string, lower: string][]} */
const FACES = [
  ["Front", "chest", "abdomen"],
  ["Back", "upper_back", "lower_back"],
];

/**
 * @param {string} zone
 * @param {number[]} box x, y, width and height of the left one
 */
function pair(zone, [x, y, width, height]) {
  return [
    svg("rect", { "data-zone": `${zone}_left`, x, y, width, height, rx: 4 }),
    svg("rect", { "data-zone": `${zone}_right`, x: 64 - x - width, y, width, height, rx: 4 }),
  ];
}

/**
 * Keyframes that hold each phase of a pulse.
 * @param {number[]} pulseMs times on and off by turns
 * @param {number} periodMs
 */
function keyframes(pulseMs, periodMs) {
  let atMs = 0;
  return pulseMs.flatMap((ms, index) => {
    const fillOpacity = index % 2 ? 0.3 : 1;
    atMs += ms;
    return [atMs - ms, atMs].map((edgeMs) => ({ offset: edgeMs / periodMs, fillOpacity }));
  });
}

export function suitPicture() {
  const faces = FACES.map(([label, upper, lower], index) =>
    svg(
      "g",
      { transform: `translate(${index * 70})` },
      svg("path", { d: TORSO }),
      ...pair("shoulder", [4, 14, 17, 10]),
      ...pair(upper, [14, 28, 16, 21]),
      ...pair(lower, [14, 52, 16, 20]),
      svg("text", { x: 32, y: 91 }, label),
      svg("text", { x: 4, y: 56 }, "L"),
      svg("text", { x: 60, y: 56 }, "R"),
    ),
  );
  const element = svg("svg", { class: "suit-picture", viewBox: "-1 2 136 92", role: "img" }, ...faces);
  let shown = "";

  /**
   * @param {Pattern | null} pattern
   * @param {number} [sinceMs] when its rhythm began, by `performance.now()`; by default each change begins it anew
   */
  function update(pattern, sinceMs = performance.now()) {
    if (JSON.stringify(pattern) === shown) return;
    shown = JSON.stringify(pattern);
    const { zones, pulse_ms } = pattern ?? { zones: [], pulse_ms: [] };
    const periodMs = pulse_ms.reduce((sum, ms) => sum + ms, 0);
    const isStill = !periodMs || matchMedia("(prefers-reduced-motion: reduce)").matches;
    for (const rect of element.querySelectorAll("rect")) {
      const motor = zones.find(({ zone }) => zone === rect.dataset.zone);
      rect.classList.toggle("on", Boolean(motor));
      rect.style.opacity = motor ? String(0.4 + (0.6 * motor.intensity) / 100) : "";
      for (const animation of rect.getAnimations()) animation.cancel();
      if (!motor || isStill) continue;
      rect.animate(keyframes(pulse_ms, periodMs), { duration: periodMs, iterations: Infinity }).startTime = sinceMs;
    }
    const names = zones.map(({ zone }) => zone.replaceAll("_", " "));
    setAttribute(element, "aria-label", `Vibrating: ${names.join(", ") || "nothing"}`);
  }
  return { element, update };
}
