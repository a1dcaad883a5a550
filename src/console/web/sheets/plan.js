// The floor plan: loading one, what the server made of it, putting it in use and removing it.

/** @import { Desk } from "../desk.js" */
/** @import { Pair, Plan } from "../types.js" */
import { call, sentenceOf } from "../api.js";
import { el } from "../dom.js";
import { PLAN_TIMEOUT_MS } from "../plan.js";
import { askForPairs } from "./plan-pairs.js";
import { uploadForm } from "./plan-upload.js";
import { openSheet, option, showProblem } from "./sheet.js";

const UNUSED = "▲ Not in use. It is drawn, but routes ignore it until you line it up or use it as it is.";

/**
 * @param {Desk} desk
 * @param {Plan} [uploaded] a plan that frames may not have told of yet
 */
export function planSheet(desk, uploaded) {
  const plan = uploaded ?? desk.picture.status.plan;
  if (!plan) return uploadSheet(desk);
  const notes = (uploaded ?? desk.plan.current)?.notes ?? [];
  const lineUp = () => askForPairs(desk, (pairs) => align(desk, pairs));
  openSheet(
    "Floor plan",
    el("h3", {}, plan.name),
    plan.in_use ? el("p", { "data-tone": "ok" }, "✓ In use for routes") : el("p", { "data-tone": "warn" }, UNUSED),
    el(
      "div",
      "grid pairs",
      option("Line it up", "By two spots that you know", lineUp, plan.in_use ? "" : "primary"),
      !plan.in_use && option("Use it as it is", "It already fits the trails", () => align(desk, [])),
      option("Replace it", "With another file", () => uploadSheet(desk)),
      option("Remove it", "Route by trails alone", () => removalSheet(desk)),
    ),
    el("ul", { class: "plan-notes", "aria-label": "Notes" }, ...notes.map((note) => el("li", {}, note))),
  );
}

/** @param {Desk} desk */
function uploadSheet(desk) {
  const warning = "▲ The plan in use is dropped, and routes ignore the new one until you line it up or confirm it.";
  const form = uploadForm(async (upload) => {
    try {
      const plan = await upload();
      desk.map.fit();
      // An upload can be slow, and must not take the place of a sheet that was opened meanwhile.
      if (form.isConnected) planSheet(desk, plan);
      else desk.notices.say(`Floor plan ${plan.name} loaded`);
    } catch (error) {
      report(desk, form, error);
    }
  });
  const isInUse = desk.picture.status.plan?.in_use === true;
  openSheet("Load a floor plan", isInUse && el("p", { "data-tone": "warn" }, warning), form);
}

/** @param {Desk} desk */
function removalSheet(desk) {
  const remove = () => change(desk, "Floor plan removed", () => call("DELETE", "plan"));
  openSheet(
    "Remove the floor plan?",
    el("p", "hint", "Routes go back to the trails, and exits known only from the plan are forgotten."),
    option("Remove the plan", "", remove, "grave"),
  );
}

/**
 * @param {Desk} desk
 * @param {Pair[]} pairs none leaves it where it is
 */
function align(desk, pairs) {
  const send = () => call("POST", "plan/alignment", { pairs }, { timeoutMs: PLAN_TIMEOUT_MS });
  return change(desk, "Floor plan in use", send);
}

/**
 * @param {Desk} desk
 * @param {string} readBack
 * @param {() => Promise<unknown>} send
 */
async function change(desk, readBack, send) {
  const sheet = document.querySelector("dialog");
  try {
    await send();
    sheet?.close();
    desk.notices.say(readBack);
  } catch (error) {
    report(desk, sheet, error);
  }
}

/**
 * Says why a request failed: on the sheet that it came from, or over the map if that has been closed.
 * @param {Desk} desk
 * @param {Element | null} source
 * @param {unknown} error
 */
function report(desk, source, error) {
  if (source?.isConnected) showProblem(error);
  else desk.notices.warn(`Floor plan: ${sentenceOf(error)}`);
}
