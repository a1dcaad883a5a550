// The incident's clock, the head count, and the orders that must always be one tap away.

/** @import { Dashboard } from "../dashboard.js" */
import { button, el, setShown, setText, setToned } from "../dom.js";
import { drawHazard } from "../sheets/hazards.js";
import { menuSheet } from "../sheets/menu.js";
import { evacuateSheet, rollCallSheet } from "../sheets/orders.js";
import { secondsToAnswer } from "../triage.js";
import { clock } from "../words.js";

/** @param {string} label */
function figure(label) {
  const [value, caption] = [el("b"), el("span", {}, label)];
  return {
    element: el("div", { class: "figure", "data-figure": label.toLowerCase() }, value, caption),
    value,
    caption,
  };
}

/** @param {Dashboard} dashboard */
export function header(dashboard) {
  const [time, inside, leaving, outside, unknown] = ["Time", "Inside", "Leaving", "Outside", "Unknown"].map(figure);
  unknown.element.hidden = true;
  const sound = button("", () => dashboard.sound.play("warn"), "sound");
  const countdown = el("small");
  const rollCall = button(["Roll call", countdown], () => rollCallSheet(dashboard), "roll-call");
  const commands = dashboard.canAct
    ? [
        button("Hazard", () => drawHazard(dashboard)),
        rollCall,
        button("Evacuate", () => evacuateSheet(dashboard), "grave"),
      ]
    : [el("span", "badge", dashboard.isReplay ? "REPLAY" : "Watching only")];
  const element = el(
    "header",
    {},
    el("img", { src: "icon.svg", alt: "Hoseline" }),
    el("div", "figures", time.element, inside.element, leaving.element, outside.element, unknown.element),
    el(
      "nav",
      { "aria-label": "Commands" },
      !dashboard.isReplay && sound,
      button("Menu", () => menuSheet(dashboard)),
      ...commands,
    ),
  );

  function update() {
    const { status, people } = dashboard.picture;
    const { number, speed } = status.incident;
    const count = (/** @type {string} */ state) => status.responders.filter((person) => person.state === state).length;
    setText(time.value, clock(status.elapsed_s));
    setText(time.caption, speed === 1 || dashboard.isReplay ? `Incident ${number}` : `Drill ${number} · ${speed}×`);
    setText(inside.value, String(people.size - count("outside") - count("unknown")));
    setText(leaving.value, String(count("leaving")));
    setText(outside.value, String(count("outside")));
    setToned(unknown.value, String(count("unknown")), "warn");
    setShown(unknown.element, count("unknown") > 0);
    if (dashboard.sound.isAllowed) setToned(sound, "Sound on");
    else setToned(sound, "▲ No sound: tap here", "warn");

    const waiting = [...people.values()].flatMap((person) => person.rollCall ?? []);
    const leftS = Math.min(...waiting.map((order) => secondsToAnswer(order, status)));
    if (!waiting.length) setToned(countdown, "");
    else
      setToned(countdown, leftS > 0 ? `${clock(leftS)} · ${waiting.length} to go` : `${waiting.length} late`, "warn");
  }
  return { element, update };
}
