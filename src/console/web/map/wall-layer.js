// A cached picture of the floor plan's obstacles, redrawn when the view or the plan changes.

import { OffscreenLayer } from "./offscreen-layer.js";
import { packed } from "./theme.js";

/** @import { PackedPlan } from "./plan.js" */
/** @import { Paint } from "./render.js" */

const UNUSED_ALPHA = 0.75;

export class WallLayer {
  #offscreen = new OffscreenLayer();
  /** @type {PackedPlan | null} */
  #plan = null;

  /** @param {Paint} paint */
  draw(paint) {
    const { plan, levels } = paint.scene;
    if (!plan) return;
    const cuts = levels.floors.map(({ plan_m }) => plan_m);
    if (this.#offscreen.clearIfStale(paint, `${cuts} ${paint.theme.wall}`, plan !== this.#plan)) {
      this.#plan = plan;
      cuts.forEach((cut_m, level) => {
        if (paint.floor === null || paint.floor === level) this.#fill(paint, plan, level, cut_m);
      });
      this.#offscreen.commit();
    }
    this.#offscreen.show(paint, plan.source.in_use ? 1 : UNUSED_ALPHA);
  }

  /**
   * @param {Paint} paint
   * @param {PackedPlan} plan
   * @param {number} level
   * @param {number} cut_m
   */
  #fill({ camera, theme }, plan, level, cut_m) {
    const { raster, ratio } = this.#offscreen;
    const { a, b, c, d, e, f, rise } = camera.matrix;
    const { corners, count } = plan;
    const colour = packed(theme.wall);
    const [xs, ys] = [new Float64Array(4), new Float64Array(4)];
    for (let i = 0; i < count; i++) {
      if (!plan.standsOn(i, cut_m)) continue;
      for (let corner = 0, at = i * 8; corner < 4; corner++, at += 2) {
        xs[corner] = (a * corners[at] + c * corners[at + 1] + e) * ratio;
        ys[corner] = (b * corners[at] + d * corners[at + 1] + f - rise * level) * ratio;
      }
      raster.quad(xs, ys, colour);
    }
  }
}
