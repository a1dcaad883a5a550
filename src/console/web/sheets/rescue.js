// Choosing whom to send. The server ranks by distance alone, so each choice shows what else speaks against it.

/** @import { Dashboard } from "../dashboard.js" */
/** @import { Candidate, Target, Who } from "../types.js" */
import { call } from "../api.js";
import { choice, el, field, form } from "../dom.js";
import { byName, crewNames, includes } from "../triage.js";
import { ALARMS, clock, targetName, whoName } from "../words.js";
import { closeSheet, openSheet, option, showProblem } from "./sheet.js";

const NEAREST = 4;

/**
 * Those whom the order would really send.
 * @param {Dashboard} dashboard
 * @param {Who} who
 * @param {Target} to
 */
function party(dashboard, who, to) {
  const casualty = "responder" in to ? to.responder : null;
  return [...dashboard.picture.people.values()].filter((p) => includes(who, p) && !p.mayday && p.name !== casualty);
}

/**
 * @param {Dashboard} dashboard
 * @param {Candidate} candidate
 * @param {Target} to
 */
function candidateOption(dashboard, { who, length_m }, to) {
  const members = party(dashboard, who, to);
  const airs = members.flatMap(({ air }) => air?.spare_s ?? []);
  const doubts = members.flatMap(({ alarms, state, online }) => [
    ...alarms.map(({ kind }) => ALARMS[kind].toLowerCase()),
    ...(state === "rescuing" ? ["already on a rescue"] : []),
    ...(state === "unknown" ? ["position unknown"] : []),
    ...(online.suit ? [] : ["no suit"]),
  ]);
  const note = [
    members.map(({ name }) => name).join(", "),
    members.every(({ state }) => state === "outside") ? "outside" : "inside",
    ...(airs.length ? [`air spare ${clock(Math.min(...airs))}`] : []),
    ...[...new Set(doubts)].map((doubt) => `▲ ${doubt}`),
  ];
  const send = () => dashboard.order({ kind: "rescue", who, to });
  const label = `Send ${whoName(who)} · ${Math.round(length_m)} m away`;
  return option(label, note.join(" · "), send, doubts.length ? "doubtful" : "");
}

/**
 * @param {Dashboard} dashboard
 * @param {Target} to
 */
function anyoneElse(dashboard, to) {
  /** @type {Who[]} */
  const everyone = [
    ...crewNames(dashboard.picture).map((crew) => ({ crew })),
    ...[...dashboard.picture.people.keys()].sort(byName).map((responder) => ({ responder })),
  ];
  const able = everyone.filter((who) => party(dashboard, who, to).length);
  if (!able.length) return el("p", "hint", "There is nobody to send.");
  const who = choice(able.map((who) => [whoName(who), who]));
  return form(
    "Send",
    () => dashboard.order({ kind: "rescue", who: who.value(), to }),
    field("Or anyone else", who.element),
  );
}

/**
 * @param {Dashboard} dashboard
 * @param {Target} to
 */
export async function rescueSheet(dashboard, to) {
  const nearest = el("div", "stack", el("p", "hint", "Finding the nearest by route…"));
  openSheet(`Send rescuers to ${targetName(to)}`, nearest, anyoneElse(dashboard, to));
  try {
    /** @type {Candidate[]} */
    const candidates = await call("POST", "nearest", to);
    nearest.replaceChildren(
      ...candidates.slice(0, NEAREST).map((candidate) => candidateOption(dashboard, candidate, to)),
    );
    if (!candidates.length) nearest.append(el("p", "hint", "Nobody has a known route there."));
  } catch (error) {
    nearest.replaceChildren();
    if (nearest.isConnected) showProblem(error);
  }
}

/** @param {Dashboard} dashboard */
export async function rescueToPoint(dashboard) {
  closeSheet();
  const point = await dashboard.map.pickPoint("Tap where the rescuers are to go");
  if (point) await rescueSheet(dashboard, { point });
}
