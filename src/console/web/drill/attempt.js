// One go at the drill: how far it has got, and the path that was walked.

/** @import { Point } from "../types.js" */
/** @import { State } from "./types.js" */

const PATH_STEP_M = 0.15;

/**
 * @param {Point} a
 * @param {Point} b
 */
function distance(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/** @param {Point[]} path */
export function lengthM(path) {
  return path.slice(1).reduce((sum, point, index) => sum + distance(path[index], point), 0);
}

export class Attempt {
  /** @type {"clear" | "smoke" | "out"} */
  phase = "clear";
  /** @type {Point[]} */
  wayIn = [];
  /** @type {Point[]} */
  wayOut = [];
  bumps = 0;
  /** Stops while the visitor is outside. */
  smokeS = 0;
  #wasBlocked = false;
  #notedMs = 0;

  /** @param {Point} position */
  fillWithSmoke(position) {
    this.phase = "smoke";
    this.wayIn.push(position);
    this.wayOut.push(position);
  }

  /**
   * @param {State} state
   * @param {number} nowMs
   */
  note({ position, outside, blocked, playing }, nowMs) {
    if (this.phase === "out") return;
    const path = this.phase === "clear" ? this.wayIn : this.wayOut;
    const last = path.at(-1);
    if (!last || distance(last, position) >= PATH_STEP_M) path.push(position);
    if (this.phase === "smoke") {
      if (!outside) this.smokeS += (nowMs - this.#notedMs) / 1000;
      if (blocked && !this.#wasBlocked) this.bumps += 1;
      if (outside && playing.cue === "arrived") this.phase = "out";
    }
    this.#wasBlocked = blocked;
    this.#notedMs = nowMs;
  }
}
