// What tells the commander which way and how far: the sides of the building, north and a scale bar.

import { roundLength } from "./ground.js";
import { RANK } from "./labels.js";
import { arrowhead, fill, inView, outline } from "./shapes.js";
import { font } from "./theme.js";

/** @import { Paint } from "./render.js" */

const SIDES = ["ALPHA", "BRAVO", "CHARLIE", "DELTA"];

/**
 * A question mark means that nobody has said which side faces the street.
 * @param {Paint} paint
 */
export function labelSides(paint) {
  const { camera, scene, theme, floor } = paint;
  if (scene.statedAlphaDeg === null && scene.exits.length === 0) return;
  const { centre, width, depth } = floor === null ? scene.bounds : scene.bounds.within(camera.seen);
  if (width <= 0 || depth <= 0) return;
  SIDES.forEach((side, turns) => {
    const deg = scene.alphaDeg + turns * 90;
    const [east, north] = [Math.sin((deg * Math.PI) / 180), Math.cos((deg * Math.PI) / 180)];
    const reach = Math.min(width / 2 / Math.abs(east), depth / 2 / Math.abs(north));
    const angle = camera.angleOf(deg);
    // In the stack, only the top floor's far sides and the bottom floor's near sides are in the clear.
    const level = floor ?? (Math.sin(angle) < 0 ? scene.levels.top : 0);
    const edge = paint.project(centre[0] + east * reach, centre[1] + north * reach, level);
    const [dx, dy] = floor === null ? [40, Math.sign(Math.sin(angle)) * 26] : [36, Math.sin(angle) * 18];
    const beside = { x: edge.x + Math.cos(angle) * dx, y: edge.y + dy };
    const at = floor === null ? beside : inView(paint, beside, 14);
    const text = turns === 0 && scene.statedAlphaDeg === null ? `${side}?` : side;
    paint.labels.add({ text, at, gap: 0, rank: RANK.side, colour: theme.dim, fill: theme.raised });
  });
}

/** @param {Paint} paint */
export function drawScale({ ctx, camera, theme, labels }) {
  const metres = roundLength(120 / camera.scale);
  const length = Math.round(metres * camera.scale);
  const y = Math.round(camera.height) - 24;
  const rect = { x: 6, y: y - 17, width: length + 74, height: 35 };
  labels.reserve(rect, true);
  ctx.beginPath();
  ctx.roundRect(rect.x, rect.y, rect.width, rect.height, 8);
  fill(ctx, `${theme.bg}dd`);

  arrowhead(ctx, { x: 26, y }, camera.angleOf(0), 8, 16);
  fill(ctx, theme.text);
  ctx.font = font(theme, 12);
  ctx.textAlign = "center";
  ctx.fillText("N", 26, y + 1);

  ctx.beginPath();
  ctx.moveTo(60, y + 3);
  ctx.lineTo(60, y + 9);
  ctx.lineTo(60 + length, y + 9);
  ctx.lineTo(60 + length, y + 3);
  outline(ctx, theme.dim, 2);
  ctx.fillStyle = theme.dim;
  ctx.fillText(`${Number(metres.toPrecision(1))} m`, 60 + length / 2, y - 2);
}
