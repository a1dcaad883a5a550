// The visitor's view: an eye that glides between the server's positions, drawn as finely as the machine keeps up with.

/** @import { Point } from "../../types.js" */
/** @import { Building } from "../types.js" */
/** @import { Frame } from "./caster.js" */
import { el } from "../../dom.js";
import { Caster } from "./caster.js";
import { Light } from "./light.js";
import { scenery } from "./scenery.js";
import { SIGHT_M, Smoke } from "./smoke.js";

const EYE_M = 1.6;
const GLIDE_S = 0.07;
const FALL_S = 2.5;
const LIFT_S = 1;
/** The time that drawing may take of each frame. */
const BUDGET_MS = 13;
const [FEWEST_PIXELS, FIRST_PIXELS, MOST_PIXELS] = [120_000, 400_000, 1_500_000];
/** Thick smoke has no detail to show. */
const SMOKE_PIXELS = 120_000;
const FRAMES_PER_REVIEW = 20;

export class View {
  element = el("canvas", { class: "view", role: "img", "aria-label": "What you can see" });
  #pen = /** @type {CanvasRenderingContext2D} */ (this.element.getContext("2d", { alpha: false }));
  #caster;
  #smoke = new Smoke();
  #isStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
  #image = new ImageData(1, 1);
  /** @type {Frame} */
  #frame = { width: 0, height: 0, pixels: new Uint32Array(), nearness: new Float32Array() };
  #pixelCount = FIRST_PIXELS;
  /** @type {number[]} */
  #costsMs = [];
  /** @type {number[] | null} */
  #feet = null;
  #fallen = 0;
  #drawnMs = 0;
  #shown = "";

  /** @param {Building} building */
  constructor(building) {
    this.#caster = new Caster(scenery(building), new Light(building));
  }

  get hasSmoke() {
    return this.#fallen > 0;
  }

  /**
   * @param {Point} position
   * @param {number} heading
   * @param {boolean} isSmoky
   * @param {number} nowMs
   */
  draw(position, heading, isSmoky, nowMs) {
    const elapsedS = (nowMs - this.#drawnMs) / 1000;
    this.#drawnMs = nowMs;
    const lag = Math.exp(-elapsedS / GLIDE_S);
    this.#feet = (this.#feet ?? position).map((at, axis) => position[axis] + (at - position[axis]) * lag);
    this.#fallen = Math.max(0, Math.min(1, this.#fallen + elapsedS / (isSmoky ? FALL_S : -LIFT_S)));
    const isThick = this.#fallen === 1;
    this.#fit(isThick ? SMOKE_PIXELS : this.#pixelCount);

    const driftS = this.hasSmoke && !this.#isStill ? nowMs / 1000 : 0;
    const { width, height } = this.#frame;
    const scene = [...this.#feet.map((at) => at.toFixed(3)), heading, this.#fallen, driftS, width, height].join();
    if (scene === this.#shown) return;
    this.#shown = scene;

    const startedMs = performance.now();
    const [x, y, z] = this.#feet;
    this.#caster.draw(this.#frame, { x, y, z: z + EYE_M, heading }, isThick ? 2 * SIGHT_M : Infinity);
    if (this.hasSmoke) this.#smoke.draw(this.#frame, this.#fallen, heading, driftS);
    this.#pen.putImageData(this.#image, 0, 0);
    if (!isThick) this.#review(performance.now() - startedMs);
  }

  /**
   * Gives the canvas the shape of the window, and about this many pixels.
   * @param {number} count
   */
  #fit(count) {
    const scale = Math.min(devicePixelRatio, Math.sqrt(count / (innerWidth * innerHeight)));
    const [width, height] = [innerWidth, innerHeight].map((length) => Math.max(2, Math.round(length * scale)));
    if (width === this.#frame.width && height === this.#frame.height) return;
    Object.assign(this.element, { width, height });
    this.#image = new ImageData(width, height);
    const pixels = new Uint32Array(this.#image.data.buffer);
    this.#frame = { width, height, pixels, nearness: new Float32Array(pixels.length) };
  }

  /**
   * Changes the number of pixels when the median frame is well off its budget.
   * @param {number} costMs
   */
  #review(costMs) {
    if (this.#costsMs.push(costMs) < FRAMES_PER_REVIEW) return;
    const spare = BUDGET_MS / this.#costsMs.splice(0).sort((a, b) => a - b)[FRAMES_PER_REVIEW / 2];
    if (spare > 0.8 && spare < 1.4) return;
    this.#pixelCount = Math.max(FEWEST_PIXELS, Math.min(MOST_PIXELS, this.#pixelCount * Math.min(spare, 1.5)));
  }
}
