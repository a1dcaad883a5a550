// The house, in Minecraft's coordinates. It straddles Y = 0, at and below which the mod cannot move a drawn node.
// The cellar and the loft are each reached only by a ladder, and the rest of the upper floor only by the stairs.

import { Vec3 } from "vec3";

const [CELLAR, GROUND, UPSTAIRS] = [-4, 0, 4];
const HEADROOM = 3;
const SHELL = { x: [0, 16], y: [CELLAR - 1, UPSTAIRS + HEADROOM], z: [0, 12] };
const LAWN = { x: [-8, 24], y: [GROUND - 1, GROUND - 1], z: [-12, 20] };

/** Ranges of blocks, with both ends included. `y` is the height of a player's feet. */
export const ROOMS = {
  garden: { x: [6, 10], y: GROUND, z: [-6, -4] },
  hall: { x: [6, 10], y: GROUND, z: [1, 5] },
  kitchen: { x: [1, 4], y: GROUND, z: [1, 5] },
  pantry: { x: [1, 4], y: GROUND, z: [7, 11] },
  dining: { x: [6, 8], y: GROUND, z: [7, 11] },
  parlour: { x: [12, 15], y: GROUND, z: [1, 5] },
  study: { x: [12, 15], y: GROUND, z: [7, 11] },
  cellar: { x: [1, 4], y: CELLAR, z: [7, 11] },
  vault: { x: [1, 8], y: CELLAR, z: [1, 5] },
  boiler: { x: [6, 10], y: CELLAR, z: [7, 11] },
  landing: { x: [6, 10], y: UPSTAIRS, z: [10, 11] },
  bedroom: { x: [1, 4], y: UPSTAIRS, z: [7, 11] },
  nursery: { x: [1, 8], y: UPSTAIRS, z: [1, 5] },
  loft: { x: [12, 15], y: UPSTAIRS, z: [7, 11] },
  attic: { x: [12, 15], y: UPSTAIRS, z: [1, 5] },
};

const STEPS = {
  north: new Vec3(0, 0, -1),
  south: new Vec3(0, 0, 1),
  west: new Vec3(-1, 0, 0),
  east: new Vec3(1, 0, 0),
};

function passage(kind, from, to, x, z, facing) {
  const block = new Vec3(x, ROOMS[from].y, z);
  return { kind, from, to, block, facing, step: STEPS[facing], rise: ROOMS[to].y - ROOMS[from].y };
}

/** Each is one block wide. Doorways and stairs face from `from` to `to`, and a ladder faces away from its wall. */
export const PASSAGES = [
  passage("doorway", "garden", "hall", 8, 0, "south"),
  passage("doorway", "hall", "kitchen", 5, 2, "west"),
  passage("doorway", "hall", "dining", 7, 6, "south"),
  passage("doorway", "hall", "parlour", 11, 2, "east"),
  passage("doorway", "kitchen", "pantry", 3, 6, "south"),
  passage("doorway", "dining", "pantry", 5, 8, "west"),
  passage("doorway", "parlour", "study", 13, 6, "south"),
  passage("doorway", "cellar", "vault", 2, 6, "north"),
  passage("doorway", "cellar", "boiler", 5, 9, "east"),
  passage("doorway", "vault", "boiler", 7, 6, "south"),
  passage("doorway", "landing", "bedroom", 5, 11, "west"),
  passage("doorway", "bedroom", "nursery", 2, 6, "north"),
  passage("doorway", "loft", "attic", 13, 6, "north"),
  passage("stairs", "hall", "landing", 10, 6, "south"),
  passage("ladder", "cellar", "pantry", 1, 11, "north"),
  passage("ladder", "study", "loft", 15, 11, "west"),
];

const covers = ([low, high], value) => value >= low && value < high + 1;

export function roomAt({ x, y, z }) {
  const holds = (room) => covers(room.x, x) && covers(room.z, z) && Math.abs(y - room.y) < 0.5;
  return Object.keys(ROOMS).find((name) => holds(ROOMS[name]));
}

export function isOutside({ x, z }) {
  return !(covers(SHELL.x, x) && covers(SHELL.z, z));
}

function* fill({ x, y, z }, name) {
  for (let i = x[0]; i <= x[1]; i++) {
    for (let j = y[0]; j <= y[1]; j++) {
      for (let k = z[0]; k <= z[1]; k++) yield [new Vec3(i, j, k), name];
    }
  }
}

function* column(foot, height, name, properties) {
  for (let up = 0; up < height; up++) yield [foot.offset(0, up, 0), name, properties];
}

/** Yields `[position, block name, properties]`. A later block replaces an earlier one. */
export function* blocks() {
  yield* fill(LAWN, "dirt");
  yield* fill(SHELL, "bricks");
  for (const room of Object.values(ROOMS)) yield* fill({ ...room, y: [room.y, room.y + HEADROOM - 1] }, "air");
  for (const { kind, block, facing, step, rise } of PASSAGES) {
    if (kind === "doorway") yield* column(block, 2, "air");
    if (kind === "ladder") yield* column(block, rise + 1, "ladder", { facing });
    for (let up = 0; kind === "stairs" && up < rise; up++) {
      const tread = block.plus(step.scaled(up)).offset(0, up, 0);
      yield [tread, "oak_stairs", { facing, half: "bottom", shape: "straight" }];
      yield* column(tread.offset(0, 1, 0), HEADROOM, "air");
    }
  }
}
