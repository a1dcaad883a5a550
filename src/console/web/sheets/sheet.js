// The one dialog that can be open. It sits below the alarms, which stay in view.

/** @import { Dashboard } from "../dashboard.js" */
/** @import { Child } from "../dom.js" */
/** @import { OrderKind } from "../types.js" */
import { sentenceOf } from "../api.js";
import { button, el } from "../dom.js";

/** A tap beside the sheet closes it, unless it is the tail of the tap that opened it. */
const DOUBLE_TAP_MS = 500;

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function openSheet(title, ...children) {
  closeSheet();
  const head = el("div", "title", el("h2", {}, title), button("Close", closeSheet));
  const problem = el("p", { class: "problem", role: "alert" });
  const sheet = el("dialog", { "aria-label": title }, head, problem, el("div", "body", ...children));
  sheet.addEventListener("close", () => sheet.remove());
  const openedAt = performance.now();
  sheet.addEventListener("click", ({ target, timeStamp }) => {
    if (target === sheet && timeStamp > openedAt + DOUBLE_TAP_MS) closeSheet();
  });
  document.body.append(sheet);
  sheet.showModal();
}

export function closeSheet() {
  const sheet = document.querySelector("dialog");
  sheet?.close();
  sheet?.remove();
}

/** @param {unknown} problem an error or a sentence */
export function showProblem(problem) {
  document.querySelector("dialog .problem")?.replaceChildren(`▲ ${sentenceOf(problem)}`);
}

/**
 * A wide button with a line of explanation.
 * @param {string} label
 * @param {string} note
 * @param {() => unknown} act
 */
export function option(label, note, act, className = "") {
  return button([el("b", {}, label), note !== "" && el("small", {}, note)], act, `option ${className}`);
}

/**
 * The second tap of an order that should not be given by a slip.
 * @param {Dashboard} dashboard
 * @param {string} question
 * @param {string} consequence
 * @param {string} label
 * @param {OrderKind} order
 */
export function confirmOrder(dashboard, question, consequence, label, order) {
  openSheet(
    question,
    el("p", "hint", consequence),
    option(label, "", () => dashboard.order(order), "primary"),
  );
}
