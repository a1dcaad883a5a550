// Dresses a building's walls and floors as solid boxes: slabs, steps, door frames, signs and lamps.

/** @import { Doorway } from "../plan.js" */
/** @import { Box, Building, Span } from "../types.js" */
/** @import { Material } from "./materials.js" */
import * as plan from "../plan.js";
import { blockwork, concrete, plain, shutter, sign } from "./materials.js";

/** @typedef {Box & {material: Material}} Solid */

const { grown, middle, otherAxis, size } = plan;
/** One for each storey in turn. */
const BANDS = ["#a4483c", "#3f6f9c", "#4d8562", "#b98a36"];
const SLAB_M = 0.22;
const RISER_M = 0.18;
const DOOR_HIGH_M = 2.15;
const FRAME_M = 0.06;
const GROUND_M = 500;

/**
 * @param {Box} box
 * @param {Material} material
 * @returns {Solid}
 */
function solid({ x, y, z }, material) {
  return { x, y, z, material };
}

/**
 * @param {number} at
 * @param {number} lengthM
 */
function around(at, lengthM) {
  return grown([at, at], lengthM / 2);
}

/** @param {Building} building */
function floorsAndLamps({ floors, storey_m }) {
  const [slab, step, lamp] = [concrete("#85837e", 2), concrete("#9a978f"), plain("#fff3d6", true)];
  const nosing = plain("#d9ae2e");
  return floors.flatMap((floor) => {
    const [z] = floor.z;
    if (plan.isFlight(floor)) {
      return plan
        .treads(floor, Math.round(Math.abs(floor.z[2] - z) / RISER_M))
        .flatMap((tread) => [
          solid({ ...tread, z: [tread.z - 2 * RISER_M, tread.z] }, step),
          solid({ x: grown(tread.x, 0.01), y: grown(tread.y, 0.01), z: [tread.z - 0.04, tread.z - 0.004] }, nosing),
        ]);
    }
    const ceiling = z + storey_m - SLAB_M;
    return [
      solid({ ...floor, z: [z - SLAB_M, z] }, slab),
      solid({ x: around(middle(floor.x), 0.9), y: around(middle(floor.y), 0.2), z: [ceiling - 0.06, ceiling] }, lamp),
    ];
  });
}

/**
 * @param {Doorway} doorway
 * @param {Material} wall
 * @param {Material} paint
 */
function doorFrame(doorway, wall, paint) {
  const { across, z } = doorway;
  const along = otherAxis(across);
  const top = z[0] + DOOR_HIGH_M;
  const frame = { ...doorway, [across]: grown(doorway[across], 0.02) };
  return [
    solid({ ...doorway, z: [top, z[1]] }, wall),
    solid({ ...frame, z: around(top, FRAME_M) }, paint),
    ...doorway[along].map((at) => solid({ ...frame, [along]: around(at, FRAME_M), z: [z[0], top] }, paint)),
  ];
}

/**
 * Over each side of a doorway, what lies beyond it, unless that is one more room.
 * @param {Building} building
 * @param {Doorway} doorway
 */
function signs(building, doorway) {
  const { across, z } = doorway;
  const along = otherAxis(across);
  const [x, y] = [middle(doorway.x), middle(doorway.y)];
  const sides = [-0.5, 0.5].map((m) => plan.floorAt(building, across === "x" ? [x + m, y, z[0]] : [x, y + m, z[0]]));
  const exit = building.exits.find(({ door }) => Math.hypot(door[0] - x, door[1] - y, door[2] - z[0]) < 1);
  return sides.flatMap((here, side) => {
    const beyond = sides[1 - side];
    let face = null;
    if (exit) face = here ? sign("Exit", "#128a4a") : sign(exit.name, "#b3261e");
    else if (plan.isStairwell(building, beyond)) face = sign("Stairs", "#1f6fc4");
    else if (plan.isStairwell(building, here)) face = sign(`Floor ${beyond?.storey}`, "#39434f");
    const place = { [along]: around(middle(doorway[along]), 1.02), [across]: around(doorway[across][side], 0.04) };
    return face ? [solid({ ...doorway, ...place, z: around(z[0] + DOOR_HIGH_M + 0.28, 0.34) }, face)] : [];
  });
}

/**
 * The ground, the roof, and a ledge and shuttered windows for each upper storey.
 * @param {Building} building
 */
function outdoors(building) {
  const whole = plan.extent(building);
  const [trim, steel] = [concrete("#6f6d69"), shutter()];
  const ground = around(0, 2 * GROUND_M);
  const solids = [
    solid({ x: ground, y: ground, z: [-1, -0.02] }, concrete("#565b61", 4)),
    solid({ x: grown(whole.x, 0.3), y: grown(whole.y, 0.3), z: [whole.z[1] - SLAB_M, whole.z[1] + 0.4] }, trim),
  ];
  for (let storey = 1; storey < plan.storeyCount(building); storey++) {
    const z = storey * building.storey_m;
    for (const across of /** @type {const} */ (["x", "y"])) {
      const along = otherAxis(across);
      for (const face of whole[across]) {
        const skin = { ...whole, [across]: around(face, 0.08) };
        solids.push(solid({ ...skin, z: [z - SLAB_M, z + 0.05] }, trim));
        for (const share of [0.2, 0.5, 0.8]) {
          const span = around(whole[along][0] + share * size(whole[along]), 1.3);
          solids.push(solid({ ...skin, [along]: span, z: [z + 1.2, z + 2.4] }, steel));
        }
      }
    }
  }
  return solids;
}

/** @param {Building} building */
export function scenery(building) {
  const bands = BANDS.map((band) => blockwork(band, building.storey_m));
  const wallAt = (/** @type {Span} */ z) => bands[(plan.storeyAt(building, z[0]) - 1) % bands.length];
  const paint = plain("#e0b431");
  const walls = new Map(building.walls.map((wall) => [JSON.stringify(wall), solid(wall, wallAt(wall.z))]));
  return [
    ...walls.values(),
    ...floorsAndLamps(building),
    ...plan.doorways(building).flatMap((door) => [...doorFrame(door, wallAt(door.z), paint), ...signs(building, door)]),
    ...outdoors(building),
  ];
}
