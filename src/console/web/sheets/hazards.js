// Drawing a hazard, and lifting one.

/** @import { Dashboard } from "../dashboard.js" */
/** @import { Effect } from "../types.js" */
import { choice, field } from "../dom.js";
import { confirmOrder, openSheet, option } from "./sheet.js";

/** @type {[string, number | null][]} */
const DURATIONS = [
  ["Until lifted", null],
  ["5 minutes", 300],
  ["10 minutes", 600],
  ["30 minutes", 1800],
];

/** @param {Dashboard} dashboard */
export async function drawHazard(dashboard) {
  const box = await dashboard.map.pickBox("Drag over the hazard");
  if (!box) return;
  const lasts = choice(DURATIONS);
  const mark = (/** @type {Effect} */ effect) => () =>
    dashboard.order({ kind: "hazard", shape: { box }, effect, for_s: lasts.value() });
  const [wide, deep] = [0, 1].map((axis) => (box.max[axis] - box.min[axis]).toFixed(1));
  openSheet(
    `Hazard of ${wide} × ${deep} m`,
    option("Block it", "No route enters it, even if that leaves someone with none", mark("blocked"), "grave"),
    option("Avoid it", "Routes cross it only when the way round is far longer", mark("costly")),
    field("For how long", lasts.element),
  );
}

/**
 * @param {Dashboard} dashboard
 * @param {number} hazard
 */
export function hazardSheet(dashboard, hazard) {
  const effect = "People may be led through it again at once.";
  confirmOrder(dashboard, `Lift hazard ${hazard}?`, effect, "Lift the hazard", { kind: "lift", hazard });
}
