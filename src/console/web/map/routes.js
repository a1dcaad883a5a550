// The way that each guided person has yet to go.

import { touches } from "./levels.js";
import { arrowhead, fill, outline } from "./shapes.js";

/** @import { Point } from "../types.js" */
/** @import { Pixel } from "./camera.js" */
/** @import { Paint } from "./render.js" */

/** Past this many, routes are hairlines, which are clearer in a crowd and much cheaper to draw. */
const MOST_BOLD = 16;
const ARROW_EVERY = 56;

/** @param {Paint} paint */
export function drawRoutes(paint) {
  const { ctx, scene, theme } = paint;
  const guided = scene.people.filter(({ route }) => route.length > 1);
  const chosen = guided.find(({ responder }) => responder.name === paint.selected);
  const width = guided.length > MOST_BOLD ? 1 / paint.ratio : 2;
  for (const person of guided) {
    if (person === chosen) continue;
    trace(ctx, legsOf(paint, person.route, true));
    outline(ctx, `${person.responder.state === "rescuing" ? theme.accent : theme.route}${chosen ? "77" : "bb"}`, width);
  }
  if (!chosen) return;

  const colour = chosen.responder.state === "rescuing" ? theme.accent : theme.route;
  trace(ctx, legsOf(paint, chosen.route, false));
  outline(ctx, `${colour}cc`, 2, [3, 7]);
  const legs = legsOf(paint, chosen.route, true);
  trace(ctx, legs);
  outline(ctx, theme.bg, 9);
  outline(ctx, colour, 4.5);
  let next = ARROW_EVERY / 2;
  for (const [from, to] of legs) {
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const length = Math.hypot(dx, dy);
    for (; next < length; next += ARROW_EVERY) {
      const at = { x: from.x + (dx * next) / length, y: from.y + (dy * next) / length };
      if (at.x < 0 || at.y < 0 || at.x > paint.camera.width || at.y > paint.camera.height) continue;
      arrowhead(ctx, at, Math.atan2(dy, dx), -5, 7);
      fill(ctx, colour);
    }
    next -= length;
  }
}

/**
 * @param {Paint} paint
 * @param {Point[]} route
 * @param {boolean} shown whether to give the legs on the floors shown, or the others
 */
function legsOf({ scene, floor, project }, route, shown) {
  const levels = route.map((point) => scene.levels.of(point[2]));
  const pixels = route.map(([x, y], i) => project(x, y, levels[i]));
  /** @type {[Pixel, Pixel][]} */
  const legs = [];
  for (let i = 1; i < route.length; i++) {
    if ((floor === null || touches(floor, levels[i - 1], levels[i])) === shown) legs.push([pixels[i - 1], pixels[i]]);
  }
  return legs;
}

/**
 * @param {CanvasRenderingContext2D} ctx
 * @param {[Pixel, Pixel][]} legs
 */
function trace(ctx, legs) {
  ctx.beginPath();
  legs.forEach(([from, to], i) => {
    if (from !== legs[i - 1]?.[1]) ctx.moveTo(from.x, from.y);
    ctx.lineTo(to.x, to.y);
  });
}
