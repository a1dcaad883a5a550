// A parallel projection from metres and levels to CSS pixels: a plan with north up, or a tilted stack of floors.

import { Bounds } from "./bounds.js";

/** @typedef {{x: number, y: number}} Pixel */

const SCALE = { least: 0.05, most: 240, mostFitted: 48 };
const TILT = { least: 0.15, most: 0.9, first: 0.36 };
const FIRST_YAW = -0.42;

export class Camera {
  width = 0;
  height = 0;
  /** The point in the middle of the view. */
  x = 0;
  y = 0;
  level = 0;
  /** Pixels to the metre. */
  scale = 10;
  stacked = false;
  /** Metres between the floors of the stack, before tilting. */
  spread = 20;
  #yaw = FIRST_YAW;
  #tilt = TILT.first;

  /** Screen x is `a x + c y + e`, and screen y is `b x + d y + f - rise level`. */
  get matrix() {
    const [yaw, tilt] = this.stacked ? [this.#yaw, this.#tilt] : [0, 1];
    const [a, c] = [Math.cos(yaw) * this.scale, -Math.sin(yaw) * this.scale];
    const [b, d] = [c * tilt, -a * tilt];
    const rise = this.stacked ? this.spread * tilt * this.scale : 0;
    const e = this.width / 2 - a * this.x - c * this.y;
    const f = this.height / 2 - b * this.x - d * this.y + rise * this.level;
    return { a, b, c, d, e, f, rise };
  }

  /** @returns {(x: number, y: number, level: number) => Pixel} the projection as it is now */
  projector() {
    const { a, b, c, d, e, f, rise } = this.matrix;
    return (x, y, level) => ({ x: a * x + c * y + e, y: b * x + d * y + f - rise * level });
  }

  /**
   * The place under a pixel, on the level in the middle of the view.
   * @param {Pixel} pixel
   * @returns {[number, number]}
   */
  placeAt(pixel) {
    const { a, b, c, d } = this.matrix;
    const [u, v, area] = [pixel.x - this.width / 2, pixel.y - this.height / 2, a * d - b * c];
    return [this.x + (d * u - c * v) / area, this.y + (a * v - b * u) / area];
  }

  /** The ground that the plan shows. */
  get seen() {
    const seen = new Bounds();
    seen.add(...this.placeAt({ x: 0, y: 0 }));
    seen.add(...this.placeAt({ x: this.width, y: this.height }));
    return seen;
  }

  /** @returns {Pixel} */
  get middle() {
    return { x: this.width / 2, y: this.height / 2 };
  }

  /**
   * The angle on the screen, as a canvas measures it, of a compass bearing.
   * @param {number} deg
   */
  angleOf(deg) {
    const { a, b, c, d } = this.matrix;
    const [east, north] = [Math.sin((deg * Math.PI) / 180), Math.cos((deg * Math.PI) / 180)];
    return Math.atan2(b * east + d * north, a * east + c * north);
  }

  /**
   * Moves the picture by some pixels. The stack slides along its own axis, so that it still orbits about itself.
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    if (this.stacked) this.level += dy / this.matrix.rise;
    [this.x, this.y] = this.placeAt({ x: this.width / 2 - dx, y: this.height / 2 - (this.stacked ? 0 : dy) });
  }

  /**
   * @param {number} factor
   * @param {Pixel} about stays where it is
   */
  zoom(factor, about) {
    const scale = Math.max(SCALE.least, Math.min(SCALE.most, this.scale * factor));
    const grown = scale / this.scale - 1;
    this.scale = scale;
    this.pan((this.width / 2 - about.x) * grown, (this.height / 2 - about.y) * grown);
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  orbit(dx, dy) {
    this.#yaw += dx * 0.008;
    this.#tilt = Math.max(TILT.least, Math.min(TILT.most, this.#tilt + dy * 0.002));
  }

  /**
   * @param {Bounds} bounds
   * @param {number} top the highest level
   */
  fit(bounds, top) {
    [this.x, this.y] = bounds.centre;
    this.level = top / 2;
    this.scale = 1;
    const { a, b, c, d, rise } = this.matrix;
    const across = Math.abs(a) * bounds.width + Math.abs(c) * bounds.depth;
    const down = Math.abs(b) * bounds.width + Math.abs(d) * bounds.depth + rise * top;
    const scale = Math.min((this.width - (this.stacked ? 130 : 72)) / across, (this.height - 72) / down);
    this.scale = Math.max(SCALE.least, Math.min(SCALE.mostFitted, scale));
  }
}
