// Paths that several layers draw.

/** @import { Pixel } from "./camera.js" */
/** @import { Paint } from "./render.js" */

/**
 * @param {CanvasRenderingContext2D} ctx
 * @param {Pixel[]} corners
 */
export function polygon(ctx, corners) {
  ctx.beginPath();
  for (const { x, y } of corners) ctx.lineTo(x, y);
  ctx.closePath();
}

/**
 * A circle lying on a floor.
 * @param {Paint} paint
 * @param {Pixel} at
 * @param {number} radius_m
 */
export function disc({ ctx, camera }, at, radius_m) {
  const { b, d } = camera.matrix;
  ctx.beginPath();
  ctx.ellipse(at.x, at.y, radius_m * camera.scale, radius_m * Math.hypot(b, d), 0, 0, 2 * Math.PI);
}

/**
 * An arrowhead that points away from `at`, from `near` to `far` pixels out.
 * @param {CanvasRenderingContext2D} ctx
 * @param {Pixel} at
 * @param {number} angle
 * @param {number} near
 * @param {number} far
 */
export function arrowhead(ctx, at, angle, near, far) {
  const [cos, sin, half] = [Math.cos(angle), Math.sin(angle), (far - near) * 0.6];
  polygon(ctx, [
    { x: at.x + cos * far, y: at.y + sin * far },
    { x: at.x + cos * near - sin * half, y: at.y + sin * near + cos * half },
    { x: at.x + cos * near + sin * half, y: at.y + sin * near - cos * half },
  ]);
}

/**
 * Strokes the current path.
 * @param {CanvasRenderingContext2D} ctx
 * @param {string} colour
 * @param {number} width
 * @param {number[]} [dash]
 */
export function outline(ctx, colour, width, dash) {
  ctx.strokeStyle = colour;
  ctx.lineWidth = width;
  if (dash) ctx.setLineDash(dash);
  ctx.stroke();
  if (dash) ctx.setLineDash([]);
}

/**
 * Fills the current path.
 * @param {CanvasRenderingContext2D} ctx
 * @param {string | CanvasPattern} style
 */
export function fill(ctx, style) {
  ctx.fillStyle = style;
  ctx.fill();
}

/**
 * The nearest pixel that is at least `margin` inside the view.
 * @param {Paint} paint
 * @param {Pixel} at
 * @param {number} margin
 * @returns {Pixel}
 */
export function inView({ camera }, { x, y }, margin) {
  return {
    x: Math.max(margin, Math.min(camera.width - margin, x)),
    y: Math.max(margin, Math.min(camera.height - margin, y)),
  };
}
