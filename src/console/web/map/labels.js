// Places labels so that none covers another. Those that matter most go first, and one with no room is left out.

import { font } from "./theme.js";

/** @import { Pixel } from "./camera.js" */
/** @import { Paint, Subject } from "./render.js" */

/**
 * @typedef {object} Label
 * @property {string} text
 * @property {Pixel} at
 * @property {number} gap pixels to keep from `at`; with 0 the label sits on it
 * @property {number} rank one of RANK
 * @property {string} colour
 * @property {string} [fill]
 * @property {Subject} [subject] what a tap on it chooses
 * @typedef {{x: number, y: number, width: number, height: number}} Rect
 */

export const RANK = { mayday: 0, selected: 1, floor: 2, alarm: 3, exit: 4, hazard: 5, side: 6, name: 7 };
const CELL = 4;
const [MARK, FIRM] = [1, 2];
/** Past this many, more plain names only hide the map. */
const MOST_NAMES = 28;
const AROUND = [
  [1, 0],
  [-1, 0],
  [0, -1],
  [0, 1],
  [0.7, -0.7],
  [0.7, 0.7],
  [-0.7, -0.7],
  [-0.7, 0.7],
];
const FARTHER = AROUND.map(([dx, dy]) => [dx * 1.8, dy * 1.8]);

/** @type {Map<string, number>} */
const widths = new Map();

/** The labels of one picture. */
export class Labels {
  /** @type {Label[]} */
  #wanted = [];

  /**
   * @param {number} width
   * @param {number} height
   */
  constructor(width, height) {
    this.width = width;
    this.height = height;
    this.columns = Math.ceil(width / CELL);
    this.taken = new Uint8Array(this.columns * Math.ceil(height / CELL));
  }

  /** @param {Label} label */
  add(label) {
    const { x, y } = label.at;
    if (x >= 0 && y >= 0 && x <= this.width && y <= this.height) this.#wanted.push(label);
  }

  /**
   * Keeps labels off a marker.
   * @param {Pixel} at
   * @param {number} radius
   * @param {boolean} firmly whether even an urgent label must keep off
   */
  avoid({ x, y }, radius, firmly) {
    this.reserve({ x: x - radius, y: y - radius, width: radius * 2, height: radius * 2 }, firmly);
  }

  /**
   * @param {Rect} rect
   * @param {boolean} firmly
   */
  reserve(rect, firmly) {
    this.#some(rect, (cell) => {
      this.taken[cell] |= firmly ? FIRM : MARK;
      return false;
    });
  }

  /** @param {Paint} paint */
  draw({ ctx, theme, hits }) {
    let names = 0;
    let size = 0;
    ctx.textAlign = "center";
    for (const label of this.#wanted.sort((one, other) => one.rank - other.rank)) {
      if (label.rank === RANK.name && names === MOST_NAMES) break;
      const wantedSize = label.rank <= RANK.floor ? 14 : 12;
      if (size !== wantedSize) ctx.font = font(theme, wantedSize);
      size = wantedSize;
      const rect = this.#place(label, measure(ctx, label.text, size) + size - 2, size + 7);
      if (!rect) continue;
      if (label.rank === RANK.name) names++;
      this.reserve(rect, true);
      ctx.fillStyle = label.fill ?? `${theme.bg}cc`;
      ctx.beginPath();
      ctx.roundRect(rect.x, rect.y, rect.width, rect.height, 4);
      ctx.fill();
      ctx.fillStyle = label.colour;
      ctx.fillText(label.text, rect.x + rect.width / 2, rect.y + rect.height / 2 + 1);
      if (label.subject) hits.labels.push({ rect, subject: label.subject });
    }
  }

  /**
   * @param {Label} label
   * @param {number} width
   * @param {number} height
   */
  #place({ at, gap, rank }, width, height) {
    const spots = gap === 0 ? [[0, 0], ...AROUND] : rank === RANK.name ? AROUND : [...AROUND, ...FARTHER];
    const rects = spots.map(([dx, dy]) => {
      const x = at.x + dx * (gap + CELL) + ((Math.sign(dx) - 1) * width) / 2;
      const y = at.y + dy * (gap + CELL) + ((Math.sign(dy) - 1) * height) / 2;
      return {
        x: Math.round(Math.max(2, Math.min(this.width - width - 2, x))),
        y: Math.round(Math.max(2, Math.min(this.height - height - 2, y))),
        width,
        height,
      };
    });
    const clearOf = (/** @type {number} */ mask, /** @type {Rect[]} */ among) =>
      among.find((rect) => !this.#some(rect, (cell) => (this.taken[cell] & mask) !== 0));
    const clear = clearOf(MARK | FIRM, rects.slice(0, AROUND.length));
    if (clear || rank === RANK.name) return clear;
    return clearOf(FIRM, rects) ?? (rank <= RANK.selected ? rects[0] : undefined);
  }

  /**
   * @param {Rect} rect
   * @param {(cell: number) => boolean} test
   */
  #some({ x, y, width, height }, test) {
    const right = Math.floor(Math.min(this.width - 1, x + width) / CELL);
    const bottom = Math.floor(Math.min(this.height - 1, y + height) / CELL);
    for (let row = Math.floor(Math.max(0, y) / CELL); row <= bottom; row++) {
      for (let column = Math.floor(Math.max(0, x) / CELL); column <= right; column++) {
        if (test(row * this.columns + column)) return true;
      }
    }
    return false;
  }
}

/**
 * A name cut to a length that a label can bear.
 * @param {string} name
 */
export function shortened(name) {
  return name.length > 22 ? `${[...name].slice(0, 20).join("")}…` : name;
}

/**
 * @param {CanvasRenderingContext2D} ctx
 * @param {string} text
 * @param {number} size
 */
function measure(ctx, text, size) {
  const key = `${size} ${text}`;
  if (widths.size > 4000) widths.clear();
  const width = widths.get(key) ?? Math.ceil(ctx.measureText(text).width);
  widths.set(key, width);
  return width;
}
