// Every trail segment received so far, packed for drawing.

import { Bounds } from "./bounds.js";
import { Levels } from "./levels.js";

/** @import { Frame } from "../types.js" */

export class Trails {
  count = 0;
  /** Six numbers a segment, as received. */
  points = new Float64Array(6 * 1024);
  /** The level of each end of each segment. */
  ends = new Float32Array(2 * 1024);
  bounds = new Bounds();
  /** Changes whenever a picture of the segments cannot be brought up to date by adding to it. */
  edition = 0;
  #levels = new Levels([]);

  /**
   * @param {Frame["trails"]} trails
   * @param {Levels} levels
   */
  update({ from, segments }, levels) {
    const kept = Math.min(from, this.count);
    const afresh = kept < this.count || !levels.hasHeightsOf(this.#levels.floors);
    this.#levels = levels;
    this.count = kept + segments.length;
    if (this.count * 6 > this.points.length) this.#grow();
    const { points, ends } = this;
    for (let i = 0; i < segments.length; i++) points.set(segments[i], (kept + i) * 6);
    if (afresh) {
      this.edition++;
      this.bounds = new Bounds();
    }
    for (let end = afresh ? 0 : kept * 2; end < this.count * 2; end++) {
      this.bounds.add(points[end * 3], points[end * 3 + 1]);
      ends[end] = levels.of(points[end * 3 + 2]);
    }
  }

  #grow() {
    const { points, ends } = this;
    this.points = new Float64Array(this.count * 12);
    this.ends = new Float32Array(this.count * 4);
    this.points.set(points);
    this.ends.set(ends);
  }
}
