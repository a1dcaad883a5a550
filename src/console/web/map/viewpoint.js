// Decides what the camera looks at: the whole scene, a person being followed, or wherever the commander left it.

import { Camera } from "./camera.js";
import { touches } from "./levels.js";

/** @import { Point } from "../types.js" */
/** @import { Pixel } from "./camera.js" */
/** @import { Person, Scene } from "./scene.js" */

/** Someone nearer than this to the edge of the view is brought to its middle when selected. */
const EDGE = 24;

export class Viewpoint {
  camera = new Camera();
  /** @type {string | null} */
  following = null;
  #scene;
  #fitting = true;
  /** @type {number | null} A height, since floors are numbered afresh as more are found. Null is the entry floor. */
  #height = null;

  /** @param {Scene} scene */
  constructor(scene) {
    this.#scene = scene;
  }

  /** The level that the plan shows, or would. */
  get level() {
    return this.#scene.levels.nearest(this.#height ?? this.#scene.entryHeight);
  }

  /** The height of that level. */
  get height() {
    return this.#scene.levels.heights[this.level] ?? this.#scene.entryHeight;
  }

  /** The level on the plan; null in the stack. */
  get floor() {
    return this.camera.stacked ? null : this.level;
  }

  /**
   * @param {Point} point
   * @returns {Pixel | null} null if it is out of view or on a floor that is not shown
   */
  pixelOf([x, y, z]) {
    const { camera, floor } = this;
    const level = this.#scene.levels.of(z);
    if (floor !== null && !touches(floor, level)) return null;
    const at = camera.projector()(x, y, level);
    return at.x >= 0 && at.y >= 0 && at.x <= camera.width && at.y <= camera.height ? at : null;
  }

  /** Brings the camera up to date with the scene. */
  settle() {
    const { bounds, levels } = this.#scene;
    this.camera.spread = Math.hypot(bounds.width, bounds.depth) * 0.8;
    if (this.#fitting) this.camera.fit(bounds, levels.top);
    const person = this.#scene.find(this.following);
    if (person) {
      this.#turnTo(person);
      this.#centreOn(person);
    }
  }

  /** Starts again, for a new incident. */
  reset() {
    this.#height = null;
    this.fit();
  }

  fit() {
    this.following = null;
    this.#fitting = true;
  }

  /** @param {boolean} stacked */
  stack(stacked) {
    if (stacked === this.camera.stacked) return;
    this.camera.stacked = stacked;
    this.#fitting = true;
  }

  /** @param {number} level */
  showFloor(level) {
    const { heights } = this.#scene.levels;
    if (heights[level] === undefined) return;
    if (level !== this.level) this.following = null;
    this.#height = heights[level];
    this.stack(false);
  }

  /** @param {Person} person */
  reveal(person) {
    this.settle();
    this.#turnTo(person);
    const { x, y } = this.camera.projector()(person.at[0], person.at[1], person.level);
    const { width, height } = this.camera;
    if (!this.#fitting && Math.min(x, y, width - x, height - y) < EDGE) this.#centreOn(person);
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    this.#hold();
    this.following = null;
    this.camera.pan(dx, dy);
  }

  /**
   * @param {number} factor
   * @param {Pixel} [about]
   */
  zoom(factor, about = this.camera.middle) {
    this.#hold();
    this.camera.zoom(factor, about);
  }

  /**
   * Orbits the stack, or pans the plan.
   * @param {number} dx
   * @param {number} dy
   */
  drag(dx, dy) {
    if (!this.camera.stacked) return this.pan(dx, dy);
    this.#hold();
    this.camera.orbit(dx, dy);
  }

  /** Stops fitting the view to the scene. */
  #hold() {
    this.#fitting = false;
  }

  /** @param {Person} person */
  #turnTo({ level, at }) {
    if (!touches(this.level, level)) this.#height = at[2];
  }

  /** @param {Person} person */
  #centreOn({ at, level }) {
    Object.assign(this.camera, { x: at[0], y: at[1], level });
  }
}
