// Surfaces, painted when the page loads.

/**
 * @typedef {object} Material
 * @property {Uint32Array[]} levels square textures, each half as wide as the one before
 * @property {number} tileM how often it repeats; 0 stretches it once over a face
 * @property {boolean} glows whether it gives its own light
 * @typedef {(pen: CanvasRenderingContext2D) => void} Painting
 */

export const TEXTURE_BITS = 8;
export const LEVELS = 7;
const SIDE = 1 << TEXTURE_BITS;

/**
 * @param {string} colour
 * @param {{tileM?: number, grain?: number, glows?: boolean}} finish
 * @param {Painting} [paint]
 * @returns {Material}
 */
function material(colour, { tileM = 1, grain = 0, glows = false }, paint) {
  const canvas = Object.assign(document.createElement("canvas"), { width: SIDE, height: SIDE });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  pen.fillStyle = colour;
  pen.fillRect(0, 0, SIDE, SIDE);
  paint?.(pen);
  const { data } = pen.getImageData(0, 0, SIDE, SIDE);
  for (let at = 0; grain && at < data.length; at += 4) {
    const speck = (Math.random() - 0.5) * grain;
    for (let channel = at; channel < at + 3; channel++) data[channel] += speck;
  }
  const levels = [data];
  while (levels.length < LEVELS) levels.push(halved(levels[levels.length - 1]));
  return { levels: levels.map(({ buffer }) => new Uint32Array(buffer)), tileM, glows };
}

/** @param {Uint8ClampedArray} data a square of RGBA */
function halved(data) {
  const row = Math.sqrt(data.length / 4) * 4;
  const half = new Uint8ClampedArray(data.length / 4);
  for (let at = 0; at < half.length; at++) {
    const from = Math.floor(at / (row / 2)) * 2 * row + ((at % (row / 2)) >> 2) * 8 + (at & 3);
    half[at] = (data[from] + data[from + 4] + data[from + row] + data[from + row + 4]) / 4;
  }
  return half;
}

/**
 * Blockwork a storey high, with a painted band low down and soot under the ceiling.
 * @param {string} band
 * @param {number} storeyM
 */
export function blockwork(band, storeyM) {
  const [high, wide] = [SIDE / 16, SIDE / 8];
  return material("#b9b2a6", { tileM: storeyM, grain: 10 }, (pen) => {
    pen.fillStyle = band;
    pen.fillRect(0, SIDE - 5 * high, SIDE, 5 * high);
    for (let course = 0; course < SIDE / high; course++) {
      for (let x = (course % 2) * (-wide / 2); x < SIDE; x += wide) {
        pen.fillStyle = `rgb(0 0 0 / ${x < 0 || x + wide > SIDE ? 0.04 : Math.random() * 0.09})`;
        pen.fillRect(x, course * high, wide, high);
        pen.fillStyle = "rgb(0 0 0 / 0.17)";
        pen.fillRect(x, course * high, wide, 1);
        pen.fillRect(x, course * high, 1, high);
      }
    }
    const soot = pen.createLinearGradient(0, 0, 0, SIDE / 2);
    soot.addColorStop(0, "rgb(14 12 10 / 0.6)");
    soot.addColorStop(1, "rgb(14 12 10 / 0)");
    pen.fillStyle = soot;
    pen.fillRect(0, 0, SIDE, SIDE / 2);
  });
}

/**
 * @param {string} colour
 * @param {number} [jointsM] how far apart its joints are, if it has any
 */
export function concrete(colour, jointsM) {
  return material(colour, { tileM: jointsM, grain: 14 }, (pen) => {
    if (!jointsM) return;
    pen.fillStyle = "rgb(0 0 0 / 0.25)";
    pen.fillRect(0, 0, SIDE, 2);
    pen.fillRect(0, 0, 2, SIDE);
  });
}

export function shutter() {
  return material("#4a5560", { tileM: 0, grain: 6 }, (pen) => {
    pen.fillStyle = "#2a323a";
    for (let y = 16; y < SIDE; y += 32) pen.fillRect(0, y, SIDE, 10);
    pen.strokeStyle = "#1b2026";
    pen.lineWidth = 24;
    pen.strokeRect(0, 0, SIDE, SIDE);
  });
}

/** @param {string} colour */
export function plain(colour, glows = false) {
  return material(colour, { glows });
}

/**
 * Lettering for a lit face three times as wide as it is high.
 * @param {string} text
 * @param {string} colour
 */
export function sign(text, colour) {
  return material(colour, { tileM: 0, glows: true }, (pen) => {
    pen.scale(1, 3);
    Object.assign(pen, { fillStyle: "#fff", font: "bold 56px Arial, sans-serif", textAlign: "center" });
    pen.fillText(text.toUpperCase(), SIDE / 2, SIDE / 6 + 20, SIDE - 28);
  });
}
