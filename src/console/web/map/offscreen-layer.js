// A transparent picture as large as the view, which a layer keeps for as long as the view stays the same.

import { Raster } from "./raster.js";
import { contextOf } from "./theme.js";

/** @import { Paint } from "./render.js" */

const MOST_PIXELS = 2_500_000;

export class OffscreenLayer {
  raster = new Raster(1, 1);
  /** The raster's pixels to the CSS pixel. */
  ratio = 1;
  #ctx = contextOf(document.createElement("canvas"));
  #view = "";

  /**
   * Blanks the raster if it holds another view or another subject.
   * @param {Paint} paint
   * @param {string | number} subject
   * @param {boolean} [isStale] blanks it regardless
   * @returns {boolean} whether it was blanked
   */
  clearIfStale({ camera, floor, ratio }, subject, isStale = false) {
    this.ratio = Math.min(ratio, Math.sqrt(MOST_PIXELS / (camera.width * camera.height)));
    const [width, height] = [Math.round(camera.width * this.ratio), Math.round(camera.height * this.ratio)];
    if (width !== this.raster.width || height !== this.raster.height) {
      this.raster = new Raster(width, height);
      Object.assign(this.#ctx.canvas, { width, height });
    }
    const view = [...Object.values(camera.matrix), width, height, floor, subject].join();
    if (view === this.#view && !isStale) return false;
    this.#view = view;
    this.raster.pixels.fill(0);
    return true;
  }

  /** Makes what the raster now holds the picture that is shown. */
  commit() {
    this.#ctx.putImageData(this.raster.image, 0, 0);
  }

  /**
   * @param {Paint} paint
   * @param {number} alpha
   */
  show({ ctx, camera }, alpha) {
    ctx.globalAlpha = alpha;
    ctx.drawImage(this.#ctx.canvas, 0, 0, camera.width, camera.height);
    ctx.globalAlpha = 1;
  }
}
