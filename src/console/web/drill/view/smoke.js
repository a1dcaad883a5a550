// Smoke, mixed into a finished frame by depth. It comes down from the top, and billows in the light of a torch.

/** @import { Frame } from "./caster.js" */

/** Nothing shows through thick smoke from farther than this. */
export const SIGHT_M = 1.15;
const BITS = 8;
const SIDE = 1 << BITS;
const LAST = SIDE - 1;
const OPAQUE = 0xff << 24;

/** Cloud that repeats without a seam, from 0 to 1. */
function billows() {
  const cloud = new Float32Array(SIDE * SIDE);
  const eased = (/** @type {number} */ at) => (at % 1) ** 2 * (3 - 2 * (at % 1));
  for (const knots of [4, 8, 16, 32]) {
    const heights = Array.from({ length: knots * knots }, Math.random);
    const knot = (/** @type {number} */ x, /** @type {number} */ y) =>
      heights[((y | 0) % knots) * knots + ((x | 0) % knots)];
    for (let at = 0; at < cloud.length; at++) {
      const [x, y] = [((at & LAST) * knots) / SIDE, ((at >> BITS) * knots) / SIDE];
      const upper = knot(x, y) + (knot(x + 1, y) - knot(x, y)) * eased(x);
      const lower = knot(x, y + 1) + (knot(x + 1, y + 1) - knot(x, y + 1)) * eased(x);
      cloud[at] += ((upper + (lower - upper) * eased(y)) * 2) / knots;
    }
  }
  return cloud;
}

export class Smoke {
  #cloud = billows();

  /**
   * @param {Frame} frame
   * @param {number} fallen from 0 for none to 1 for down to the floor
   * @param {number} heading the billows stay put as the eye turns
   * @param {number} driftS
   */
  draw({ width, height, pixels, nearness }, fallen, heading, driftS) {
    const cloud = this.#cloud;
    const perPixel = (SIDE * 0.8) / Math.max(width, height);
    const turned = (heading / 360) * SIDE * 3;
    for (let row = 0, at = 0; row < height; row++) {
      const slowRow = ((row * perPixel + driftS * 5) & LAST) << BITS;
      const fastRow = ((row * perPixel * 2 + driftS * 17) & LAST) << BITS;
      const front = fallen * 2.6 - row / height - 0.6;
      const down = row / height - 0.45;
      for (let column = 0; column < width; column++, at++) {
        const x = column * perPixel + turned;
        const billow = cloud[slowRow | ((x + driftS * 4) & LAST)] + cloud[fastRow | ((2 * x - driftS * 9) & LAST)] / 2;
        const thickness = Math.min(1, (front + billow * 0.4) * 1.4);
        if (thickness <= 0) continue;
        const clear = Math.max(0, 1 - (thickness * thickness) / (SIGHT_M * nearness[at]));
        const seen = (clear * (1 - thickness * 0.45) * 256) | 0;
        const across = column / width - 0.5;
        const torch = 1 / (1 + 9 * (across * across + down * down));
        const grey = ((8 + torch * billow * (40 + 70 * billow)) * (256 - seen)) >> 8;
        const pixel = pixels[at];
        const dimmed =
          ((Math.imul(pixel & 0xff00ff, seen) >>> 8) & 0xff00ff) | ((((pixel & 0xff00) * seen) >>> 8) & 0xff00);
        pixels[at] = OPAQUE | (dimmed + ((((grey * 216) >> 8) << 16) | (((grey * 236) >> 8) << 8) | grey));
      }
    }
  }
}
