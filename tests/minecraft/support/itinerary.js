// Plans a sighted player's ramble through the house, as a list of legs.

import { Vec3 } from "vec3";
import { PASSAGES, ROOMS } from "./house.js";

/** How far a player stays from the walls, and from a ladder's hatch, when crossing a room. */
const WALL_M = 0.6;
const HATCH_M = 1.8;

const middle = (block) => block.offset(0.5, 0, 0.5);

/** The rooms after `from` on a shortest way to `to`, with ties broken by chance. */
function roomsBetween(from, to, chance) {
  const ways = [[from]];
  for (const way of ways) {
    const here = way.at(-1);
    if (here === to) return way.slice(1);
    const onward = PASSAGES.flatMap(({ from, to }) => (from === here ? [to] : to === here ? [from] : []));
    if (chance.pick([true, false])) onward.reverse();
    ways.push(...onward.filter((room) => !way.includes(room)).map((room) => [...way, room]));
  }
  throw new Error(`no way from the ${from} to the ${to}`);
}

function spotIn(name, chance) {
  const { x, y, z } = ROOMS[name];
  const within = ([low, high]) => chance.between(low + WALL_M, high + 1 - WALL_M);
  const spot = new Vec3(within(x), y, within(z));
  const isAtHatch = PASSAGES.some(({ kind, block }) => kind === "ladder" && middle(block).xzDistanceTo(spot) < HATCH_M);
  return isAtHatch ? spotIn(name, chance) : spot;
}

function legsThrough(here, next) {
  const joins = ({ from, to }) => [from, to].includes(here) && [from, to].includes(next);
  const { kind, from, block, step, rise } = PASSAGES.find(joins);
  const along = (blocks) => ({ to: middle(block).plus(step.scaled(blocks)) });
  if (kind === "ladder") return [along(1.2), along(0), { height: ROOMS[next].y }, along(1.2)];
  const ends = [along(-1.2), along(kind === "stairs" ? rise + 0.2 : 1.2)];
  return from === here ? ends : ends.reverse();
}

/** From one room to a spot in another. A leg is `{ to }`, a place to walk to, or `{ height }`, to climb to. */
export function itinerary(from, to, chance) {
  const legs = [];
  let here = from;
  for (const next of roomsBetween(from, to, chance)) {
    legs.push(...legsThrough(here, next));
    if (next !== to && chance.pick([true, false])) legs.push({ to: spotIn(next, chance) });
    here = next;
  }
  return [...legs, { to: spotIn(to, chance) }];
}
