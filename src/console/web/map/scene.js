// What a frame means for the map: who is on which level, who matters most, and how far the scene reaches.

import { Bounds } from "./bounds.js";
import { Levels } from "./levels.js";
import { Trails } from "./trails.js";

/** @import { AlarmKind, Exit, Frame, Hazard, Point, Responder } from "../types.js" */

/**
 * @typedef {object} Person
 * @property {Responder} responder
 * @property {Point} at
 * @property {number} level
 * @property {AlarmKind | null} alarm their worst
 * @property {boolean} old their position is too old to pass for live
 * @property {Leg[]} route from where they are; empty if they are not being guided
 */

/**
 * @typedef {object} Leg
 * @property {Point} from x, y and level
 * @property {Point} to x, y and level
 * @property {boolean} repeated someone earlier, in the same state, has this leg too
 */

const OLD_S = 5;

export class Scene {
  levels = new Levels([]);
  trails = new Trails();
  bounds = new Bounds().padded();
  /** @type {Person[]} everyone with a position, worst first */
  people = [];
  /** @type {Exit[]} */
  exits = [];
  /** @type {Hazard[]} */
  hazards = [];
  /** @type {number | null} */
  statedAlphaDeg = null;

  /** @param {Frame} frame */
  update({ status, routes, trails }) {
    this.levels = new Levels(status.floors);
    this.trails.update(trails, this.levels);
    this.exits = status.exits;
    this.hazards = status.hazards;
    this.statedAlphaDeg = status.alpha_deg;

    const worst = new Map(status.alarms.map((alarm, rank) => /** @type {const} */ ([alarm.responder, rank])).reverse());
    const rankOf = (/** @type {Responder} */ { name, mayday, state }) =>
      mayday ? -1 : (worst.get(name) ?? status.alarms.length + (state === "outside" ? 1 : 0));
    /** @type {Set<string>} */
    const seen = new Set();
    this.people = status.responders
      .toSorted((one, other) => rankOf(one) - rankOf(other))
      .flatMap((responder) => {
        const { name, position: at } = responder;
        if (!at) return [];
        const alarm = responder.mayday ? "mayday" : (status.alarms[worst.get(name) ?? -1]?.kind ?? null);
        const old = (responder.position_age_s ?? 0) >= OLD_S;
        const route = Object.hasOwn(routes, name) ? this.#legsOf([at, ...routes[name]], responder.state, seen) : [];
        return [{ responder, at, level: this.levels.of(at[2]), alarm, old, route }];
      });

    const bounds = Object.assign(new Bounds(), this.trails.bounds);
    for (const { position } of this.exits) bounds.add(position[0], position[1]);
    for (const { at } of this.people) bounds.add(at[0], at[1]);
    this.bounds = bounds.padded();
  }

  /**
   * @param {Point[]} points
   * @param {string} state
   * @param {Set<string>} seen
   * @returns {Leg[]}
   */
  #legsOf(points, state, seen) {
    const stops = points.map(([x, y, z]) => /** @type {Point} */ ([x, y, this.levels.of(z)]));
    return stops.slice(1).map((to, i) => {
      const key = `${state} ${stops[i]} ${to}`;
      const repeated = seen.has(key);
      seen.add(key);
      return { from: stops[i], to, repeated };
    });
  }

  /** @param {string | null} name */
  find(name) {
    return this.people.find((person) => person.responder.name === name);
  }

  /** The height of the way in. */
  get entryHeight() {
    const floor = this.levels.floors.find(({ division }) => division === 1);
    return floor?.height_m ?? this.exits[0]?.position[2] ?? this.people[0]?.at[2] ?? 0;
  }

  /** The compass bearing of side Alpha: as stated, or else the side that the first exit is on, or else south. */
  get alphaDeg() {
    if (this.statedAlphaDeg !== null) return this.statedAlphaDeg;
    if (this.exits.length === 0) return 180;
    const { centre, width, depth } = this.bounds;
    const [x, y] = this.exits[0].position;
    const [east, north] = [(x - centre[0]) / width, (y - centre[1]) / depth];
    if (Math.abs(east) > Math.abs(north)) return east > 0 ? 90 : 270;
    return north > 0 ? 0 : 180;
  }
}
