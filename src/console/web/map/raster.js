// Draws smooth shapes straight into pixels. Without a GPU, a canvas is far too slow for thousands of small ones.

export class Raster {
  /**
   * @param {number} width
   * @param {number} height
   */
  constructor(width, height) {
    this.width = width;
    this.height = height;
    this.image = new ImageData(width, height);
    /** Alpha is the top byte, so of two pixels the greater is the more opaque. */
    this.pixels = new Uint32Array(this.image.data.buffer);
  }

  /**
   * Where lines cross, the more opaque pixel wins, so the order of drawing does not matter.
   * @param {number} x1
   * @param {number} y1
   * @param {number} x2
   * @param {number} y2
   * @param {number} half half the line's width
   * @param {number} colour 0xBBGGRR
   */
  line(x1, y1, x2, y2, half, colour) {
    const { pixels, width, height } = this;
    // The line is walked along u, its longer axis.
    const steep = Math.abs(y2 - y1) > Math.abs(x2 - x1);
    const u1 = steep ? y1 : x1;
    const u2 = steep ? y2 : x2;
    const v1 = steep ? x1 : y1;
    const slope = u1 === u2 ? 0 : ((steep ? x2 : y2) - v1) / (u2 - u1);
    const uStride = steep ? width : 1;
    const vStride = steep ? 1 : width;
    const vLast = (steep ? width : height) - 1;
    const first = Math.max(0, Math.min(u1, u2)) | 0;
    const last = Math.min((steep ? height : width) - 1, Math.max(u1, u2)) | 0;
    const reach = half * (1 + 0.41 * slope * slope);
    let v = v1 + (first + 0.5 - u1) * slope;
    for (let u = first; u <= last; u++, v += slope) {
      const low = v - reach;
      const high = v + reach;
      if (low < 0 || high > vLast) continue;
      const from = low | 0;
      const to = high | 0;
      let at = u * uStride + from * vStride;
      const near = ((((from + 1 - low) * 255) << 24) | colour) >>> 0;
      if (near > pixels[at]) pixels[at] = near;
      at += vStride;
      for (let row = from + 1; row < to; row++, at += vStride) pixels[at] = 0xff000000 | colour;
      const far = ((((high - to) * 255) << 24) | colour) >>> 0;
      if (far > pixels[at]) pixels[at] = far;
    }
  }

  /**
   * Fills a convex shape of four corners. One that is thinner than a pixel still shows, as a line.
   * @param {Float64Array} xs
   * @param {Float64Array} ys
   * @param {number} colour 0xBBGGRR
   */
  quad(xs, ys, colour) {
    const { pixels, width, height } = this;
    const top = Math.min(ys[0], ys[1], ys[2], ys[3]);
    const bottom = Math.max(ys[0], ys[1], ys[2], ys[3]);
    if (bottom < 0 || top >= height) return;
    if (Math.max(xs[0], xs[1], xs[2], xs[3]) < 0 || Math.min(xs[0], xs[1], xs[2], xs[3]) >= width) return;
    for (let i = 0; i < 4; i++) this.line(xs[i], ys[i], xs[(i + 1) & 3], ys[(i + 1) & 3], 0.5, colour);
    for (let row = Math.max(0, Math.round(top)); row < height && row + 0.5 < bottom; row++) {
      const y = row + 0.5;
      let left = width;
      let right = 0;
      for (let i = 0, j = 3; i < 4; j = i++) {
        if (ys[i] <= y === ys[j] <= y) continue;
        const x = xs[i] + ((xs[j] - xs[i]) * (y - ys[i])) / (ys[j] - ys[i]);
        if (x < left) left = x;
        if (x > right) right = x;
      }
      const end = row * width + Math.round(Math.min(width, right));
      for (let at = row * width + Math.round(Math.max(0, left)); at < end; at++) pixels[at] = 0xff000000 | colour;
    }
  }
}
