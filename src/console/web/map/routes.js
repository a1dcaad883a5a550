// The way that each guided person has yet to go. One that rests in part on the floor plan is drawn in long dashes.

import { touches } from "./levels.js";
import { arrowhead, fill, outline } from "./shapes.js";

/** @import { Paint } from "./render.js" */
/** @import { Leg } from "./scene.js" */

/** Past this many, routes are hairlines, which are clearer in a crowd and much cheaper to draw. */
const MOST_BOLD = 16;
const ARROW_EVERY = 56;
const UNWALKED_DASH = [14, 7];

/** @param {Paint} paint */
export function drawRoutes(paint) {
  const { ctx, scene, theme } = paint;
  const guided = scene.people.filter(({ route }) => route.length > 0);
  const chosen = guided.find(({ responder }) => responder.name === paint.selected);
  const width = guided.length > MOST_BOLD ? 1 / paint.ratio : 2;
  for (const person of guided) {
    const legs = person.route.filter((leg) => !leg.repeated && isShown(paint, leg));
    if (legs.length === 0) continue;
    trace(paint, legs);
    const colour = person.responder.state === "rescuing" ? theme.accent : theme.route;
    outline(ctx, colour + (chosen ? "88" : "dd"), width, person.unwalked ? UNWALKED_DASH : undefined);
  }
  if (!chosen) return;

  const colour = chosen.responder.state === "rescuing" ? theme.accent : theme.route;
  const hidden = chosen.route.filter((leg) => !isShown(paint, leg));
  trace(paint, hidden);
  outline(ctx, `${colour}cc`, 2, [3, 7]);
  const legs = chosen.route.filter((leg) => isShown(paint, leg));
  trace(paint, legs);
  outline(ctx, theme.bg, 9);
  outline(ctx, colour, 4.5, chosen.unwalked ? UNWALKED_DASH : undefined);
  let next = ARROW_EVERY / 2;
  for (const leg of legs) {
    const [from, to] = [paint.project(...leg.from), paint.project(...leg.to)];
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
 * @param {Leg} leg
 */
function isShown({ floor }, { from, to }) {
  return floor === null || touches(floor, from[2], to[2]);
}

/**
 * @param {Paint} paint
 * @param {Leg[]} legs
 */
function trace({ ctx, project }, legs) {
  ctx.beginPath();
  legs.forEach((leg, i) => {
    const [from, to] = [project(...leg.from), project(...leg.to)];
    if (leg.from !== legs[i - 1]?.to) ctx.moveTo(from.x, from.y);
    ctx.lineTo(to.x, to.y);
  });
}
