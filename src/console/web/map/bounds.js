// The extent of the scene on the plan.

export class Bounds {
  west = Infinity;
  east = -Infinity;
  south = Infinity;
  north = -Infinity;

  /**
   * @param {number} x
   * @param {number} y
   */
  add(x, y) {
    if (x < this.west) this.west = x;
    if (x > this.east) this.east = x;
    if (y < this.south) this.south = y;
    if (y > this.north) this.north = y;
  }

  /**
   * The least bounds that hold both.
   * @param {Bounds} other
   */
  joined(other) {
    return Object.assign(new Bounds(), {
      west: Math.min(this.west, other.west),
      east: Math.max(this.east, other.east),
      south: Math.min(this.south, other.south),
      north: Math.max(this.north, other.north),
    });
  }

  /** A copy with a margin, rounded outwards so that a fitted view does not creep with every step taken. */
  padded() {
    const padded = new Bounds();
    if (this.west > this.east) return Object.assign(padded, { west: -10, east: 10, south: -8, north: 8 });
    const [x, y] = this.centre;
    const out = (/** @type {number} */ metres) => Math.ceil(metres / 2) * 2;
    padded.add(-out(-Math.min(this.west - 1, x - 6)), -out(-Math.min(this.south - 1, y - 4)));
    padded.add(out(Math.max(this.east + 1, x + 6)), out(Math.max(this.north + 1, y + 4)));
    return padded;
  }

  /**
   * The part that is also in `other`. If there is none, its width or depth is negative.
   * @param {Bounds} other
   */
  within(other) {
    return Object.assign(new Bounds(), {
      west: Math.max(this.west, other.west),
      east: Math.min(this.east, other.east),
      south: Math.max(this.south, other.south),
      north: Math.min(this.north, other.north),
    });
  }

  /** @returns {[number, number]} */
  get centre() {
    return [(this.west + this.east) / 2, (this.south + this.north) / 2];
  }

  get width() {
    return this.east - this.west;
  }

  get depth() {
    return this.north - this.south;
  }

  /** @returns {[number, number][]} */
  get corners() {
    return [
      [this.west, this.south],
      [this.east, this.south],
      [this.east, this.north],
      [this.west, this.north],
    ];
  }
}
