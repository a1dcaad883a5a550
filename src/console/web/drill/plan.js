// What can be worked out from a building's walls and floors.

/** @import { Point } from "../types.js" */
/** @import { Box, Building, Floor, Rect, Span } from "./types.js" */

/** @typedef {Box & {across: "x" | "y"}} Doorway `across` is the axis on which one walks through it */

const DOOR_WIDTHS_M = [0.5, 1.5];
const SAME_M = 0.01;

/** @param {Span} span */
export function middle([low, high]) {
  return (low + high) / 2;
}

/** @param {Span} span */
export function size([low, high]) {
  return high - low;
}

/**
 * @param {Span} span
 * @param {number} byM at each end
 * @returns {Span}
 */
export function grown([low, high], byM) {
  return [low - byM, high + byM];
}

/** @param {"x" | "y"} axis */
export function otherAxis(axis) {
  return axis === "x" ? "y" : "x";
}

/**
 * @param {Rect} rect
 * @param {number} x
 * @param {number} y
 */
export function covers(rect, x, y) {
  return rect.x[0] <= x && x <= rect.x[1] && rect.y[0] <= y && y <= rect.y[1];
}

/**
 * @param {Building} building
 * @returns {Box}
 */
export function extent({ walls }) {
  const [x, y, z] = /** @type {const} */ (["x", "y", "z"]).map((axis) => {
    const ends = walls.flatMap((wall) => wall[axis]);
    return /** @type {Span} */ ([Math.min(...ends), Math.max(...ends)]);
  });
  return { x, y, z };
}

/**
 * Counted from 1. Stairs belong to the storey that they rise from.
 * @param {Building} building
 * @param {number} z
 */
export function storeyAt(building, z) {
  return Math.max(1, Math.floor((z + SAME_M) / building.storey_m) + 1);
}

/** @param {Building} building */
export function storeyCount({ floors }) {
  return Math.max(...floors.map(({ storey }) => storey));
}

/**
 * @param {Building} building
 * @param {Point} feet
 */
export function floorAt(building, [x, y, z]) {
  const storey = storeyAt(building, z);
  return building.floors.find((floor) => floor.storey === storey && covers(floor, x, y));
}

/** @param {Floor} floor */
export function isFlight({ z }) {
  return Math.abs(z[0] - z[2]) > SAME_M;
}

/**
 * Flights and their landings share a name.
 * @param {Building} building
 * @param {Floor | undefined} floor
 */
export function isStairwell({ floors }, floor) {
  return floors.some((other) => other.name === floor?.name && isFlight(other));
}

/**
 * A flight cut into level treads.
 * @param {Floor} flight
 * @param {number} count
 * @returns {(Rect & {z: number})[]}
 */
export function treads(flight, count) {
  const [from, northWest, to] = flight.z;
  const along = Math.abs(northWest - from) > SAME_M ? "y" : "x";
  const at = (/** @type {number} */ index) => flight[along][0] + (size(flight[along]) * index) / count;
  return Array.from({ length: count }, (_, index) => ({
    x: flight.x,
    y: flight.y,
    [along]: [at(index), at(index + 1)],
    z: from + ((to - from) * (index + 0.5)) / count,
  }));
}

/**
 * The gaps of about a door's width between walls that are in line.
 * @param {Building} building
 * @returns {Doorway[]}
 */
export function doorways({ walls }) {
  /** @type {Map<string, Doorway>} */
  const found = new Map();
  for (const wall of walls) {
    const across = size(wall.x) < size(wall.y) ? "x" : "y";
    const along = otherAxis(across);
    const isInLine = (/** @type {Box} */ other) =>
      Math.abs(other.z[0] - wall.z[0]) < SAME_M && Math.abs(middle(other[across]) - middle(wall[across])) < SAME_M;
    const from = wall[along][1];
    const onward = walls.filter((other) => isInLine(other) && other[along][1] > from + SAME_M);
    const to = Math.min(...onward.map((other) => other[along][0]));
    if (to - from < DOOR_WIDTHS_M[0] || to - from > DOOR_WIDTHS_M[1]) continue;
    /** @type {Doorway} */
    const doorway = { ...wall, [along]: [from, to], across };
    found.set([doorway.x, doorway.y, doorway.z].map((span) => middle(span).toFixed(2)).join(), doorway);
  }
  return [...found.values()];
}
