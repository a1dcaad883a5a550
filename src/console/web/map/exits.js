// Exits: a green square with a doorway if open, a crossed one if closed.

import { RANK, shortened } from "./labels.js";
import { touches } from "./levels.js";
import { fill, outline } from "./shapes.js";

/** @import { Paint } from "./render.js" */

/** @param {Paint} paint */
export function drawExits({ ctx, scene, theme, floor, project, labels, hits }) {
  for (const { name, position, open } of scene.exits) {
    const level = scene.levels.of(position[2]);
    if (floor !== null && !touches(floor, level)) continue;
    const at = project(position[0], position[1], level);
    const { x, y } = at;
    const colour = open ? theme.ok : theme.danger;
    ctx.beginPath();
    ctx.roundRect(x - 11, y - 11, 22, 22, 4);
    fill(ctx, open ? colour : theme.bg);
    outline(ctx, open ? theme.bg : colour, 2);
    ctx.beginPath();
    if (open) {
      ctx.roundRect(x - 4.5, y - 6, 9, 13, [3, 3, 0, 0]);
      outline(ctx, theme.bg, 2);
    } else {
      ctx.moveTo(x - 5, y - 5);
      ctx.lineTo(x + 5, y + 5);
      ctx.moveTo(x + 5, y - 5);
      ctx.lineTo(x - 5, y + 5);
      outline(ctx, colour, 2.5);
    }
    const subject = { exit: name };
    labels.avoid(at, 11, true);
    labels.add({ text: shortened(name) + (open ? "" : " · closed"), at, gap: 13, rank: RANK.exit, colour, subject });
    hits.marks.push({ at, subject });
  }
}
