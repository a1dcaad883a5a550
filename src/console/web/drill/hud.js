// What is written over the view: who and where the visitor is, what to do next, and the buttons for it.

/** @import { Attempt } from "./attempt.js" */
/** @import { Link } from "./link.js" */
/** @import { Building, State } from "./types.js" */
import { button, el, setAttribute, setShown, setText } from "../dom.js";
import { clock } from "../words.js";
import { isShortcut } from "./controls.js";
import { floorAt, isStairwell, storeyAt } from "./plan.js";
import { suitPanel } from "./suit.js";

/** @typedef {{fillWithSmoke: () => void, answer: () => void, mayday: () => void}} Actions */

/** @satisfies {Record<string, [title: string, detail: string]>} */
const ADVICE = {
  enter: ["Walk into the tower", "Hoseline learns the ways out from where people walk."],
  climb: ["Go deep, and go upstairs", "Look for the sign to the stairs. The farther you go, the harder the way back."],
  ready: ["Far enough?", "Wander on until you have lost your bearings, then let the smoke fall."],
  follow: ["Follow your suit out", "Turn towards the pulse. Walk when it is on your chest."],
  leave: ["You are outside", "Follow the suit until it says that you have arrived."],
  silent: ["Nothing is coming from the server", "Your suit gives no guidance until it does."],
  lost: ["The connection to the server is lost", "You cannot move, and your suit gives no guidance."],
};

/**
 * @param {Building} building
 * @param {Attempt} attempt
 * @param {State} state
 */
function adviceFor(building, attempt, { outside, position }) {
  if (attempt.phase !== "clear") return outside ? ADVICE.leave : ADVICE.follow;
  if (outside) return ADVICE.enter;
  return storeyAt(building, position[2]) > 1 ? ADVICE.ready : ADVICE.climb;
}

/**
 * @param {Building} building
 * @param {State} state
 */
function placeName(building, { outside, position }) {
  if (outside) return "Outside";
  return isStairwell(building, floorAt(building, position)) ? "Stairs" : `Floor ${storeyAt(building, position[2])}`;
}

/**
 * A button that a letter presses too, for as long as it can be seen.
 * @param {string} label
 * @param {string} letter
 * @param {() => void} act
 * @param {string} className
 */
function keyedButton(label, letter, act, className) {
  const element = button([label, el("kbd", { "aria-hidden": "true" }, letter)], act, className);
  element.setAttribute("aria-keyshortcuts", letter);
  addEventListener("keydown", (event) => {
    if (event.key.toUpperCase() === letter && !event.repeat && !isShortcut(event) && element.offsetParent) act();
  });
  return element;
}

/** @param {Building} building */
export function consoleLink(building) {
  return el("a", { href: building.console, target: "_blank", rel: "noopener" }, "Commander's console");
}

/**
 * @param {Building} building
 * @param {HTMLElement} pad
 * @param {Actions} actions
 */
export function hud(building, pad, actions) {
  const suit = suitPanel();
  const [place, title, detail] = [el("b", "place"), el("h2"), el("p", "hint")];
  const bump = el("div", { class: "bump", "aria-hidden": "true" }, el("b", {}, "Wall"));
  const smoke = keyedButton("Let the smoke fall", "F", actions.fillWithSmoke, "primary");
  const answer = keyedButton("Answer the commander", "R", actions.answer, "primary");
  const mayday = keyedButton("Mayday", "M", callMayday, "grave");
  const called = el("b", { "data-tone": "mayday", role: "status" });
  const again = button("Start again", () => location.reload(), "primary");
  const element = el(
    "div",
    "hud",
    bump,
    el(
      "header",
      {},
      el("h1", {}, "Hoseline drill"),
      el("span", "hint", `A simulation. You are ${building.name}.`),
      place,
      consoleLink(building),
    ),
    el("section", "advice card", el("div", { role: "status" }, title, detail), smoke, answer, again),
    el(
      "footer",
      {},
      el("div", "steering", pad, el("small", {}, "Arrows or W A S D. Q and E sidestep.")),
      suit.element,
      el("div", "distress", called, mayday),
    ),
  );

  function callMayday() {
    actions.mayday();
    setText(called, "Mayday sent");
  }

  /**
   * @param {Attempt} attempt
   * @param {Link} link
   */
  function update(attempt, { current: state, isLost }) {
    const isClear = attempt.phase === "clear";
    const trouble = isLost ? ADVICE.lost : ADVICE.silent;
    const advice = state ? adviceFor(building, attempt, state) : trouble;
    setText(title, advice[0]);
    setText(detail, advice[1]);
    setAttribute(title, "data-tone", state ? "" : "danger");
    if (state) setText(place, isClear ? placeName(building, state) : `${clock(attempt.smokeS)} in smoke`);
    setShown(smoke, isClear && state?.outside === false);
    setShown(mayday, state?.outside === false);
    setShown(answer, Boolean(state?.awaits_answer));
    setShown(again, isLost);
    if (state?.blocked && !bump.classList.contains("felt")) thud();
    bump.classList.toggle("felt", Boolean(state?.blocked));
    element.classList.toggle("in-smoke", !isClear);
    suit.update(state?.playing);
  }
  return { element, update };
}

/** A phone jolts in the hand. Browsers allow that only after a touch. */
function thud() {
  if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(40);
}
