// Draws boxes a column of pixels at a time, with no help from a graphics card.
//
// The eye looks level, so one ray over the plan serves a whole column. Each box that the ray crosses shows a side, and
// perhaps a top or an underside. A first pass keeps the nearest face for each pixel, and a second paints only those.

/** @import { Light } from "./light.js" */
/** @import { Solid } from "./scenery.js" */
import { LEVELS, TEXTURE_BITS } from "./materials.js";

/** @typedef {{x: number, y: number, z: number, heading: number}} Eye */

/**
 * A picture, and how far away each of its pixels is.
 * @typedef {object} Frame
 * @property {number} width
 * @property {number} height
 * @property {Uint32Array} pixels RGBA, row by row
 * @property {Float32Array} nearness the reciprocal of the depth in metres, row by row; 0 for the sky
 */

/** A face is its solid's index times four, plus one of these. */
const [FACING_X, FACING_Y, TOP, UNDERSIDE] = [0, 1, 2, 3];
const FACE_LIGHT = [0.84, 1, 0.95, 0.55];
const SKY = -1;
const NEAREST_M = 0.02;
/** The share of the picture that is above the horizon. */
const HORIZON = 0.46;
/** A side takes the light from this far in front of it, clear of its own shade. */
const STAND_OFF_M = 0.4;
const SIDE = 1 << TEXTURE_BITS;
const OPAQUE = 0xff << 24;

/**
 * @param {number} texel
 * @param {number} light 256 leaves it as it is
 */
function lit(texel, light) {
  const by = light > 256 ? 256 : light | 0;
  return OPAQUE | ((Math.imul(texel & 0xff00ff, by) >>> 8) & 0xff00ff) | ((((texel & 0xff00) * by) >>> 8) & 0xff00);
}

/**
 * The level of a texture that does not shimmer.
 * @param {number} texelsPerPixel
 */
function levelFor(texelsPerPixel) {
  return Math.min(LEVELS - 1, 32 - Math.clz32(texelsPerPixel * 0.8));
}

export class Caster {
  #solids;
  #light;
  /** West, east, south, north, bottom and top of each solid, from the eye. */
  #bounds;
  #eye = { x: 0, y: 0, z: 0, heading: 0 };
  /** In pixels. */
  #focal = 1;
  #horizon = 0;
  /** The column's ray over the plan, for each metre of depth. */
  #rayX = 0;
  #rayY = 0;
  #nearness = new Float32Array();
  #faces = new Int32Array();
  #colours = new Uint32Array();
  #sky = new Uint32Array();

  /**
   * @param {Solid[]} solids
   * @param {Light} light
   */
  constructor(solids, light) {
    this.#solids = solids;
    this.#light = light;
    this.#bounds = new Float64Array(solids.length * 6);
  }

  /**
   * @param {Frame} frame
   * @param {Eye} eye
   * @param {number} reachM nothing farther than this need be drawn
   */
  draw({ width, height, pixels, nearness }, eye, reachM) {
    if (this.#sky.length !== height) this.#resize(height);
    this.#eye = eye;
    this.#focal = Math.sqrt(width * height) * 0.55;
    const inReach = this.#gather(reachM);
    const [sin, cos] = [Math.sin((eye.heading * Math.PI) / 180), Math.cos((eye.heading * Math.PI) / 180)];
    const [colours, columnNearness] = [this.#colours, this.#nearness];
    for (let column = 0; column < width; column++) {
      const right = (column + 0.5 - width / 2) / this.#focal;
      this.#rayX = sin + right * cos || Number.EPSILON;
      this.#rayY = cos - right * sin || Number.EPSILON;
      this.#findFaces(inReach);
      this.#paintFaces();
      for (let row = 0, at = column; row < height; row++, at += width) {
        pixels[at] = colours[row];
        nearness[at] = columnNearness[row];
      }
    }
  }

  /** @param {number} height */
  #resize(height) {
    this.#horizon = Math.round(height * HORIZON);
    this.#nearness = new Float32Array(height);
    this.#faces = new Int32Array(height);
    this.#colours = new Uint32Array(height);
    this.#sky = this.#colours.map((_, row) => {
      const low = Math.min(1, row / this.#horizon) ** 2.2;
      return OPAQUE | ((104 + 46 * low) << 16) | ((62 + 112 * low) << 8) | (34 + 192 * low);
    });
  }

  /**
   * The solids that may be seen, nearest first so that they hide the rest cheaply.
   * @param {number} reachM
   */
  #gather(reachM) {
    const { x: eyeX, y: eyeY, z: eyeZ } = this.#eye;
    const distances = this.#solids.map(({ x, y, z }, index) => {
      const from = [x[0] - eyeX, x[1] - eyeX, y[0] - eyeY, y[1] - eyeY, z[0] - eyeZ, z[1] - eyeZ];
      this.#bounds.set(from, index * 6);
      return Math.hypot(Math.max(from[0], 0, -from[1]), Math.max(from[2], 0, -from[3]), Math.max(from[4], 0, -from[5]));
    });
    const indices = [...distances.keys()].filter((index) => distances[index] < reachM);
    return Int32Array.from(indices.sort((a, b) => distances[a] - distances[b]));
  }

  /** @param {Int32Array} indices */
  #findFaces(indices) {
    const bounds = this.#bounds;
    const perX = 1 / this.#rayX;
    const perY = 1 / this.#rayY;
    const westward = perX < 0 ? 1 : 0;
    const southward = perY < 0 ? 1 : 0;
    this.#nearness.fill(0);
    this.#faces.fill(SKY);
    for (let place = 0; place < indices.length; place++) {
      const index = indices[place];
      const at = index * 6;
      const inX = bounds[at + westward] * perX;
      const inY = bounds[at + 2 + southward] * perY;
      const near = Math.max(inX, inY, NEAREST_M);
      const far = Math.min(bounds[at + 1 - westward] * perX, bounds[at + 3 - southward] * perY);
      if (far <= near) continue;
      const bottom = bounds[at + 4] * this.#focal;
      const top = bounds[at + 5] * this.#focal;
      const side = index * 4 + (inX > inY ? FACING_X : FACING_Y);
      if (near > NEAREST_M) this.#cover(side, -top / near, -bottom / near, 1 / near, 0);
      if (top < 0) this.#cover(index * 4 + TOP, -top / far, -top / near, 0, -1 / top);
      if (bottom > 0) this.#cover(index * 4 + UNDERSIDE, -bottom / near, -bottom / far, 0, -1 / bottom);
    }
  }

  /**
   * Gives a face the pixels of a span where it is the nearest so far. Nearness is linear down any flat face.
   * @param {number} face
   * @param {number} from pixels below the horizon
   * @param {number} to
   * @param {number} atHorizon its nearness there
   * @param {number} perRow
   */
  #cover(face, from, to, atHorizon, perRow) {
    const nearness = this.#nearness;
    const faces = this.#faces;
    const horizon = this.#horizon - 0.5;
    const end = Math.min(faces.length, Math.ceil(horizon + to)) | 0;
    let row = Math.max(0, Math.ceil(horizon + from)) | 0;
    for (let here = atHorizon + (row - horizon) * perRow; row < end; row++, here += perRow) {
      if (here <= nearness[row] * 1.0001) continue;
      nearness[row] = here;
      faces[row] = face;
    }
  }

  #paintFaces() {
    const faces = this.#faces;
    for (let from = 0, to = 0; from < faces.length; from = to) {
      const face = faces[from];
      while (to < faces.length && faces[to] === face) to++;
      if (face === SKY) this.#colours.set(this.#sky.subarray(from, to), from);
      else if ((face & 3) < TOP) this.#paintSide(this.#solids[face >> 2], face & 3, from, to);
      else this.#paintLevel(this.#solids[face >> 2], face & 3, from, to);
    }
  }

  /**
   * @param {Solid} solid
   * @param {number} facing
   * @param {number} from the first row
   * @param {number} to the row after the last
   */
  #paintSide(solid, facing, from, to) {
    const { material, z } = solid;
    const [eye, colours, isX] = [this.#eye, this.#colours, facing === FACING_X];
    const depthM = 1 / this.#nearness[from];
    const x = eye.x + this.#rayX * depthM;
    const y = eye.y + this.#rayY * depthM;
    const ray = isX ? this.#rayX : this.#rayY;
    const backM = Math.sign(ray) * STAND_OFF_M;
    const cells = this.#light.storey(z[0] + 0.1);
    const brightness = this.#light.at(cells, isX ? x - backM : x, isX ? y : y - backM) * FACE_LIGHT[facing];
    const light = material.glows ? 256 : brightness * 256;

    const span = isX ? solid.y : solid.x;
    const along = isX ? y : x;
    const fromLeftM = isX === ray > 0 ? span[1] - along : along - span[0];
    const wideM = material.tileM || span[1] - span[0];
    const highM = material.tileM || z[1] - z[0];
    const pixelM = depthM / this.#focal;
    const level = levelFor((pixelM * SIDE) / wideM / Math.min(1, Math.abs(ray)) ** 0.7);
    const texels = material.levels[level];
    const bits = TEXTURE_BITS - level;
    const last = (1 << bits) - 1;
    const u = Math.floor(((material.tileM ? along : fromLeftM) / wideM) * (last + 1)) & last;
    const perRow = (pixelM / highM) * (last + 1);
    let v = ((z[1] - eye.z) / pixelM + from + 0.5 - this.#horizon) * perRow;
    for (let row = from; row < to; row++, v += perRow) colours[row] = lit(texels[((v & last) << bits) | u], light);
  }

  /**
   * @param {Solid} solid
   * @param {number} facing
   * @param {number} from the first row
   * @param {number} to the row after the last
   */
  #paintLevel({ material, z }, facing, from, to) {
    const { x: eyeX, y: eyeY, z: eyeZ } = this.#eye;
    const [colours, nearness, light, rayX, rayY] = [this.#colours, this.#nearness, this.#light, this.#rayX, this.#rayY];
    const { levels, glows, tileM } = material;
    const cells = light.storey(facing === TOP ? z[1] + 0.1 : z[0] - 0.1);
    const scale = FACE_LIGHT[facing] * 256;
    const texelsPerM = SIDE / (tileM || 1);
    const spread = (0.6 * texelsPerM) / this.#focal / Math.abs(z[facing === TOP ? 1 : 0] - eyeZ);
    for (let row = from; row < to; row++) {
      const depthM = 1 / nearness[row];
      const x = eyeX + rayX * depthM;
      const y = eyeY + rayY * depthM;
      const level = levelFor(depthM * depthM * spread);
      const u = ((x * texelsPerM) & (SIDE - 1)) >> level;
      const v = ((y * texelsPerM) & (SIDE - 1)) >> level;
      const texel = levels[level][(v << (TEXTURE_BITS - level)) | u];
      colours[row] = glows ? texel : lit(texel, light.at(cells, x, y) * scale);
    }
  }
}
