// The incident's clock, the head count, and the orders that must always be one tap away.

/** @import { Desk } from "../desk.js" */
import { button, el, setText, setToned } from "../dom.js";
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

/** @param {Desk} desk */
export function header(desk) {
  const [time, inside, leaving, outside] = ["Time", "Inside", "Leaving", "Outside"].map(figure);
  const sound = button("", () => desk.sound.play("warn"), "sound");
  const countdown = el("small");
  const rollCall = button(["Roll call", countdown], () => rollCallSheet(desk), "roll-call");
  const commands = desk.canAct
    ? [button("Hazard", () => drawHazard(desk)), rollCall, button("Evacuate", () => evacuateSheet(desk), "grave")]
    : [el("span", "badge", desk.isReplay ? "REPLAY" : "Watching only")];
  const element = el(
    "header",
    {},
    el("img", { src: "icon.svg", alt: "Hoseline" }),
    el("div", "figures", time.element, inside.element, leaving.element, outside.element),
    el(
      "nav",
      { "aria-label": "Commands" },
      !desk.isReplay && sound,
      button("Menu", () => menuSheet(desk)),
      ...commands,
    ),
  );

  function update() {
    const { status, people } = desk.picture;
    const { number, speed } = status.incident;
    const count = (/** @type {string} */ state) => status.responders.filter((person) => person.state === state).length;
    setText(time.value, clock(status.elapsed_s));
    setText(time.caption, speed === 1 || desk.isReplay ? `Incident ${number}` : `Drill ${number} · ${speed}×`);
    setText(inside.value, String(people.size - count("outside")));
    setText(leaving.value, String(count("leaving")));
    setText(outside.value, String(count("outside")));
    if (desk.sound.isAllowed) setToned(sound, "Sound on");
    else setToned(sound, "▲ No sound: tap here", "warn");

    const waiting = [...people.values()].flatMap((person) => person.rollCall ?? []);
    const leftS = Math.min(...waiting.map((order) => secondsToAnswer(order, status)));
    if (!waiting.length) setToned(countdown, "");
    else
      setToned(countdown, leftS > 0 ? `${clock(leftS)} · ${waiting.length} to go` : `${waiting.length} late`, "warn");
  }
  return { element, update };
}
