// A cached picture of the trails. New segments are added to it; a new view redraws it in slices of time.

import { touches } from "./levels.js";
import { OffscreenLayer } from "./offscreen-layer.js";
import { packed } from "./theme.js";

/** @import { Trails } from "./trails.js" */
/** @import { Paint } from "./render.js" */

/** A redraw takes every eighth segment at a time, so an unfinished one shows every trail, dotted. */
const OFFSETS = [0, 4, 2, 6, 1, 5, 3, 7];
const SLICE_MS = 6;

export class TrailLayer {
  #offscreen = new OffscreenLayer();
  #pass = 0;
  /** The segments that the passes cover, and those added since. */
  #drawn = 0;

  /**
   * @param {Paint} paint
   * @param {Trails} trails
   * @returns {boolean} whether the picture is complete
   */
  draw(paint, trails) {
    if (this.#offscreen.clearIfStale(paint, trails.edition)) {
      this.#pass = 0;
      this.#drawn = trails.count;
    }
    if (this.#pass < OFFSETS.length || this.#drawn < trails.count) {
      const until = performance.now() + SLICE_MS;
      this.#stroke(paint, trails, this.#drawn, 1);
      this.#drawn = trails.count;
      while (this.#pass < OFFSETS.length) {
        this.#stroke(paint, trails, OFFSETS[this.#pass++], OFFSETS.length);
        if (performance.now() > until) break;
      }
      this.#offscreen.commit();
    }
    // Well-trodden ground fades back, so that it never competes with the people on it.
    this.#offscreen.show(paint, Math.max(0.5, 1 - trails.count / 60_000));
    return this.#pass === OFFSETS.length;
  }

  /**
   * @param {Paint} paint
   * @param {Trails} trails
   * @param {number} first
   * @param {number} step
   */
  #stroke({ camera, floor, theme }, { points, ends, count }, first, step) {
    const { raster, ratio } = this.#offscreen;
    const { width, height } = raster;
    const { a, b, c, d, e, f, rise } = camera.matrix;
    const half = Math.max(0.5, Math.min(1, camera.scale * (camera.stacked ? 0.06 : 0.1)) * ratio);
    const [level, stairs] = [packed(theme.trail), packed(theme.stairs)];
    for (let i = first; i < count; i += step) {
      const from = ends[i * 2];
      const to = ends[i * 2 + 1];
      if (floor !== null && !touches(floor, from, to)) continue;
      const at = i * 6;
      const x1 = (a * points[at] + c * points[at + 1] + e) * ratio;
      const x2 = (a * points[at + 3] + c * points[at + 4] + e) * ratio;
      if ((x1 < 0 && x2 < 0) || (x1 >= width && x2 >= width)) continue;
      const y1 = (b * points[at] + d * points[at + 1] + f - rise * from) * ratio;
      const y2 = (b * points[at + 3] + d * points[at + 4] + f - rise * to) * ratio;
      if ((y1 < 0 && y2 < 0) || (y1 >= height && y2 >= height)) continue;
      raster.line(x1, y1, x2, y2, half, from === to && from === (from | 0) ? level : stairs);
    }
  }
}
