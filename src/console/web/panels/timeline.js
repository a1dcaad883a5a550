// A replay's controls: play, speed, and a slider marked with orders and maydays.

/** @import { Replay } from "../replay.js" */
/** @import { Mayday, Order } from "../types.js" */
import { call } from "../api.js";
import { button, el, setAttribute, setText } from "../dom.js";
import { clock, orderName } from "../words.js";

const SPEEDS = [1, 2, 4, 8, 16, 32];
const UNMARKED = new Set(["silence", "crew", "answer", "mayday"]);
/** A mark leads to just after its moment, so that what it marks is in the picture. */
const AFTER_S = 0.1;

/**
 * @param {Replay} replay
 * @param {number} atS
 * @param {string} label
 * @param {boolean} isMayday
 */
function mark(replay, atS, label, isMayday) {
  const element = button(isMayday ? "▲" : "◆", () => replay.seek(atS + AFTER_S), "mark plain");
  element.title = `${clock(atS)} ${label}`;
  element.ariaLabel = element.title;
  element.classList.toggle("mayday", isMayday);
  element.style.left = `${(100 * atS) / replay.lengthS}%`;
  return element;
}

/**
 * @param {Replay} replay
 * @param {HTMLElement} marks
 */
async function addMarks(replay, marks) {
  /** @type {[Order[], Mayday[]]} */
  const [orders, maydays] = await Promise.all([call("GET", "orders"), call("GET", "maydays")]);
  for (const { order, at_s } of orders) {
    if (!UNMARKED.has(order.kind)) marks.append(mark(replay, at_s, orderName(order, orders), false));
  }
  for (const { responder, at_s } of maydays) marks.append(mark(replay, at_s, `Mayday of ${responder}`, true));
}

/** @param {Replay} replay */
export function timeline(replay) {
  const play = button("Play", () => replay.toggle(), "primary play");
  const slider = el("input", { type: "range", max: String(Math.ceil(replay.lengthS)), "aria-label": "Time" });
  slider.addEventListener("input", () => replay.seek(slider.valueAsNumber));
  const [time, marks] = [el("time"), el("div", "marks")];
  const speeds = SPEEDS.map((speed) =>
    button(`${speed}×`, () => {
      replay.speed = speed;
    }),
  );
  addMarks(replay, marks).catch(() => marks.append("The marks could not be loaded."));

  replay.onTick = () => {
    setText(play, replay.isPlaying ? "Pause" : "Play");
    setText(time, `${clock(replay.atS)} / ${clock(replay.lengthS)}`);
    slider.valueAsNumber = replay.atS < replay.lengthS ? replay.atS : Math.ceil(replay.lengthS);
    setAttribute(slider, "aria-valuetext", clock(replay.atS));
    speeds.forEach((element, index) => {
      setAttribute(element, "aria-pressed", String(SPEEDS[index] === replay.speed));
    });
  };
  replay.onTick();
  const parts = [play, time, el("div", "track", marks, slider), el("div", "speeds", ...speeds)];
  return el("section", { class: "timeline", "aria-label": "Replay" }, ...parts);
}
