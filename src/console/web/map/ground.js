// What lies under the trails: a plate for each floor, covering the ground known so far, and its grid.

import { RANK } from "./labels.js";
import { fill, inView, outline, polygon } from "./shapes.js";

/** @import { Paint } from "./render.js" */

/**
 * The greatest of 1, 2, 5, 10, 20... that is no more than `metres`.
 * @param {number} metres
 */
export function roundLength(metres) {
  const unit = 10 ** Math.floor(Math.log10(metres));
  return unit * (metres >= unit * 5 ? 5 : metres >= unit * 2 ? 2 : 1);
}

/** @param {Paint} paint */
export function drawGround(paint) {
  const { ctx, scene, theme, floor, project } = paint;
  const levels = floor === null ? Array.from({ length: scene.levels.top + 1 }, (_, level) => level) : [floor];
  for (const level of levels) {
    const corners = scene.bounds.corners.map(([x, y]) => project(x, y, level));
    polygon(ctx, corners);
    fill(ctx, theme.panel);
    outline(ctx, floor === null ? theme.trail : theme.line, 1);
    if (floor !== null) {
      drawGrid(paint, level);
    } else if (scene.levels.floors.length > 0) {
      const left = corners.reduce((one, other) => (other.x < one.x ? other : one));
      const at = { x: inView(paint, { x: left.x - 26, y: left.y }, 22).x, y: left.y };
      const text = scene.levels.floors[level].short;
      const subject = { level };
      paint.labels.add({ text, at, gap: 0, rank: RANK.floor, colour: theme.text, fill: theme.line, subject });
    }
  }
}

/**
 * Squares as long as the scale bar.
 * @param {Paint} paint
 * @param {number} level
 */
function drawGrid({ ctx, camera, scene, theme, project }, level) {
  const step = roundLength(120 / camera.scale) * camera.scale;
  const { west, east, south, north } = scene.bounds;
  const [origin, low, high] = [project(0, 0, level), project(west, north, level), project(east, south, level)];
  const [left, top] = [Math.max(0, Math.round(low.x)), Math.max(0, Math.round(low.y))];
  const [right, bottom] = [Math.min(camera.width, Math.round(high.x)), Math.min(camera.height, Math.round(high.y))];
  if (right <= left || bottom <= top) return;
  ctx.fillStyle = `${theme.raised}aa`;
  for (let x = origin.x + Math.ceil((left + 1 - origin.x) / step) * step; x < right - 1; x += step) {
    ctx.fillRect(Math.round(x), top, 1, bottom - top);
  }
  for (let y = origin.y + Math.ceil((top + 1 - origin.y) / step) * step; y < bottom - 1; y += step) {
    ctx.fillRect(left, Math.round(y), right - left, 1);
  }
}
