// Floors as they are called on the fireground. A question mark means that the count of storeys is a guess.

/** @import { Floor } from "./types.js" */

/**
 * "Division 2", "Division 3?", "Basement", "Basement 2".
 * @param {Floor | null} floor null on stairs or on a floor not yet known
 */
export function divisionName(floor) {
  if (!floor) return "Between floors";
  const { division } = floor;
  const name = division > 0 ? `Division ${division}` : division === 0 ? "Basement" : `Basement ${1 - division}`;
  return name + doubt(floor);
}

/**
 * "D2", "D3?", "B1".
 * @param {Floor | null} floor null on stairs or on a floor not yet known
 */
export function divisionShort(floor) {
  if (!floor) return "↕";
  return (floor.division > 0 ? `D${floor.division}` : `B${1 - floor.division}`) + doubt(floor);
}

/** @param {Floor} floor */
function doubt(floor) {
  return floor.is_certain ? "" : "?";
}
