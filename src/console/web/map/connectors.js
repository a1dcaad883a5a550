// The floor plan's ways between floors: stairs with close treads, ladders with open rungs, and plain ramps.

import { touches } from "./levels.js";
import { outline } from "./shapes.js";

/** @import { Connector } from "../types.js" */
/** @import { Paint } from "./render.js" */

/** @type {Record<Connector["kind"], number>} metres between the lines drawn across it; 0 for none */
const TREAD_M = { stairs: 0.3, ladder: 0.6, ramp: 0 };

/** @param {Paint} paint */
export function drawConnectors({ ctx, camera, scene, theme, floor, project }) {
  for (const { kind, points, width_m } of scene.plan?.source.connectors ?? []) {
    const levels = points.map(([, , z]) => scene.levels.ofPlan(z));
    if (floor !== null && !touches(floor, Math.min(...levels), Math.max(...levels))) continue;
    const stops = points.map(([x, y], i) => project(x, y, levels[i]));
    const width = Math.max(4, width_m * camera.scale);
    const [first] = stops;
    if (!first) continue;
    ctx.beginPath();
    // Seen from above, a way that goes straight up has no length.
    if (stops.every(({ x, y }) => Math.hypot(x - first.x, y - first.y) < 1)) {
      ctx.moveTo(first.x, first.y - width / 2);
      ctx.lineTo(first.x, first.y + width / 2);
    } else for (const { x, y } of stops) ctx.lineTo(x, y);
    outline(ctx, `${theme.stairs}30`, width);
    if (TREAD_M[kind]) outline(ctx, `${theme.stairs}80`, width, [1, Math.max(3, TREAD_M[kind] * camera.scale)]);
  }
}
