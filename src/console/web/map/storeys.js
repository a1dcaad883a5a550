// The floors that the map shows: those that people have walked, and those known only from the floor plan.

import { divisionName, divisionShort } from "../names.js";

/** @import { Floor } from "../types.js" */

/**
 * @typedef {object} Storey
 * @property {number} height_m
 * @property {number} plan_m the height at which the floor plan is cut for it
 * @property {boolean} isWalked
 * @property {string} short
 * @property {string} name
 */

/** Heights nearer to each other than this are one floor. */
const SAME_FLOOR_M = 1.5;

/**
 * A floor that nobody has walked goes by its height, as a guessed number could be another floor's on the radio.
 * @param {Floor[]} walked
 * @param {number[]} planned the heights of the plan's floors
 * @param {number} entry_m
 * @returns {Storey[]} lowest first
 */
export function storeysOf(walked, planned, entry_m) {
  const storeys = walked.map((floor) => {
    const { height_m } = floor;
    const gap = (/** @type {number} */ z) => Math.abs(z - height_m);
    const [plan_m = height_m] = planned.filter((z) => gap(z) < SAME_FLOOR_M).sort((a, b) => gap(a) - gap(b));
    return { height_m, plan_m, isWalked: true, short: divisionShort(floor), name: divisionName(floor) };
  });
  for (const z of planned) {
    if (storeys.some(({ height_m }) => Math.abs(z - height_m) < SAME_FLOOR_M)) continue;
    const rise = Math.round((z - entry_m) * 10) / 10;
    const short = `${rise > 0 ? "+" : rise < 0 ? "−" : ""}${Math.abs(rise)} m`;
    storeys.push({ height_m: z, plan_m: z, isWalked: false, short, name: `Floor at ${short}, on the plan only` });
  }
  return storeys.sort((one, other) => one.height_m - other.height_m);
}
