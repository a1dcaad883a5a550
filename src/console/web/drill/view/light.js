// How bright each spot of each storey is: a pool of light under each lamp, and shade along the walls.

/** @import { Building, Rect } from "../types.js" */
import { extent, grown, isStairwell, middle, size, storeyAt, storeyCount } from "../plan.js";

const CELLS_PER_M = 25;
const DAYLIGHT = 0.95;
const STAIRWELL = 0.85;
const SHADE_M = 0.6;

export class Light {
  /** @param {Building} building */
  constructor(building) {
    const { x, y } = extent(building);
    this.west = x[0] - SHADE_M;
    this.south = y[0] - SHADE_M;
    this.columns = Math.ceil((size(x) + 2 * SHADE_M) * CELLS_PER_M) + 1;
    this.rows = Math.ceil((size(y) + 2 * SHADE_M) * CELLS_PER_M) + 1;
    this.storeyM = building.storey_m;
    this.storeys = Array.from({ length: storeyCount(building) }, (_, index) => this.#bake(building, index + 1));
  }

  /**
   * The cells that light a height, for `at`.
   * @param {number} z
   */
  storey(z) {
    return this.storeys[Math.max(0, Math.min(this.storeys.length - 1, Math.floor(z / this.storeyM)))];
  }

  /**
   * @param {Float32Array} cells
   * @param {number} x
   * @param {number} y
   */
  at(cells, x, y) {
    const column = ((x - this.west) * CELLS_PER_M) | 0;
    const row = ((y - this.south) * CELLS_PER_M) | 0;
    const isNear = column >= 0 && column < this.columns && row >= 0 && row < this.rows;
    return isNear ? cells[row * this.columns + column] : DAYLIGHT;
  }

  /**
   * @param {Building} building
   * @param {number} storey
   */
  #bake(building, storey) {
    const cells = new Float32Array(this.columns * this.rows).fill(DAYLIGHT);
    for (const floor of building.floors.filter((floor) => floor.storey === storey)) {
      const [lampX, lampY, isEven] = [middle(floor.x), middle(floor.y), isStairwell(building, floor)];
      this.#each(floor, (cell, x, y) => {
        cells[cell] = isEven ? STAIRWELL : 0.42 + 0.85 / (1 + ((x - lampX) ** 2 + (y - lampY) ** 2) / 12);
      });
    }
    const shade = new Float32Array(cells.length).fill(1);
    for (const wall of building.walls.filter(({ z }) => storeyAt(building, z[0]) === storey)) {
      this.#each({ x: grown(wall.x, SHADE_M), y: grown(wall.y, SHADE_M) }, (cell, x, y) => {
        const [dx, dy] = [Math.max(wall.x[0] - x, 0, x - wall.x[1]), Math.max(wall.y[0] - y, 0, y - wall.y[1])];
        const nearness = Math.max(0, 1 - Math.sqrt(dx * dx + dy * dy) / SHADE_M);
        shade[cell] = Math.min(shade[cell], 1 - 0.35 * nearness * nearness);
      });
    }
    return cells.map((light, cell) => light * shade[cell]);
  }

  /**
   * @param {Rect} rect
   * @param {(cell: number, x: number, y: number) => void} visit
   */
  #each(rect, visit) {
    const [left, right] = rect.x.map((x) => Math.round((x - this.west) * CELLS_PER_M));
    const [bottom, top] = rect.y.map((y) => Math.round((y - this.south) * CELLS_PER_M));
    for (let row = bottom; row < top; row++) {
      for (let column = left; column < right; column++) {
        visit(row * this.columns + column, this.west + column / CELLS_PER_M, this.south + row / CELLS_PER_M);
      }
    }
  }
}
