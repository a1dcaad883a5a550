// Lining up the floor plan: two spots on it, and where each really is.

/** @import { Dashboard } from "../dashboard.js" */
/** @import { Pin } from "../map/picker.js" */
/** @import { Pair } from "../types.js" */
import { el } from "../dom.js";
import { closeSheet, openSheet, option } from "./sheet.js";

/** The plan is never stretched, so spans that differ by more than both of these point to a slip or a wrong scale. */
const MISMATCH = { m: 1, share: 0.1 };
/** Over a shorter span, a small slip of the finger turns the whole plan a long way. */
const SHORT_SPAN_M = 3;

/**
 * Takes four taps, and shows how well they agree before anything is moved.
 * @param {Dashboard} dashboard
 * @param {(pairs: Pair[]) => unknown} align
 */
export async function askForPairs(dashboard, align) {
  closeSheet();
  const version = dashboard.picture.status.plan?.version;
  const pairs = await pickPairs(dashboard);
  if (!pairs) return;
  const [drawn, real] = /** @type {const} */ (["plan", "trail"]).map((side) => {
    const [from, to] = pairs.map((pair) => pair[side]);
    return Math.hypot(to[0] - from[0], to[1] - from[1]);
  });
  const doubts = [
    Math.abs(drawn - real) > Math.max(MISMATCH.m, MISMATCH.share * real) &&
      "These should agree. A tap may be off, or the plan's scale may be wrong.",
    Math.min(drawn, real) < SHORT_SPAN_M && "Spots this close together may turn the plan the wrong way.",
    version !== dashboard.picture.status.plan?.version && "The plan changed while you were tapping.",
  ].filter((doubt) => doubt !== false);
  const isSound = doubts.length === 0;
  openSheet(
    "Line up the plan?",
    el("p", {}, `The spots are ${drawn.toFixed(1)} m apart on the plan, and really ${real.toFixed(1)} m apart.`),
    ...doubts.map((doubt) => el("p", { "data-tone": "warn" }, `▲ ${doubt}`)),
    option("Move it and use it", "Routes follow it at once", () => align(pairs), isSound ? "primary" : ""),
    option("Tap again", "", () => askForPairs(dashboard, align), isSound ? "" : "primary"),
  );
}

/**
 * @param {Dashboard} dashboard
 * @returns {Promise<Pair[] | null>} null if cancelled
 */
async function pickPairs({ map }) {
  const pairs = [];
  /** @type {Pin[]} */
  const pins = [];
  for (const [spot, advice] of [
    ["A", "such as a door"],
    ["B", "far from A"],
  ]) {
    const plan = await map.pickOnPlan(`Tap spot ${spot} on the plan, ${advice}`, pins);
    if (!plan) return null;
    pins.push({ at: plan, text: `${spot} on the plan` });
    const trail = await map.pickPoint(`Tap where ${spot} really is`, pins);
    if (!trail) return null;
    pins.push({ at: trail, text: spot });
    pairs.push({ plan, trail });
  }
  return pairs;
}
