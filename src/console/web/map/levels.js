// Turns heights into levels: 0 on the lowest known floor, 1 on the next, and a fraction on the stairs between.

/** @import { Storey } from "./storeys.js" */

/** The server's rule: anyone farther than this from a floor is not on it. */
export const ON_FLOOR_M = 0.9;
const STOREY_M = 3.2;

export class Levels {
  /** @param {Storey[]} floors lowest first; with none, every height is level 0 */
  constructor(floors) {
    this.floors = floors;
    this.heights = floors.map((floor) => floor.height_m);
    this.top = Math.max(0, floors.length - 1);
  }

  /** @param {number} z */
  of(z) {
    const { heights } = this;
    if (heights.length === 0) return 0;
    let above = 0;
    while (above < heights.length && heights[above] + ON_FLOOR_M < z) above++;
    if (above === heights.length) return this.top + beyond(z - heights[this.top]);
    if (z >= heights[above] - ON_FLOOR_M) return above;
    if (above === 0) return -beyond(heights[0] - z);
    const from = heights[above - 1] + ON_FLOOR_M;
    return above - 1 + (z - from) / (heights[above] - ON_FLOOR_M - from);
  }

  /**
   * The level of a height on the floor plan, whose floors may lie a little above or below the walked ones.
   * @param {number} z
   */
  ofPlan(z) {
    const level = this.floors.findIndex(({ plan_m }) => Math.abs(plan_m - z) <= ON_FLOOR_M);
    return level < 0 ? this.of(z) : level;
  }

  /** @param {number} z */
  nearest(z) {
    return Math.max(0, Math.min(this.top, Math.round(this.of(z))));
  }

  /** @param {Storey[]} floors */
  hasHeightsOf(floors) {
    return floors.length === this.heights.length && floors.every((floor, i) => floor.height_m === this.heights[i]);
  }
}

/**
 * Whether something between two levels belongs on the plan of `floor`. Stairs belong on both of theirs.
 * @param {number} floor
 * @param {number} from
 * @param {number} [to]
 */
export function touches(floor, from, to = from) {
  return Math.min(from, to) < floor + 1 && Math.max(from, to) > floor - 1;
}

/**
 * Less than a whole level, so that what lies past the last known floor stays on its plan.
 * @param {number} distance_m
 */
function beyond(distance_m) {
  return Math.min(0.6, (distance_m - ON_FLOOR_M) / STOREY_M);
}
