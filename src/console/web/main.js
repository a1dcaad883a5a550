// Starts the console: a login, then a live incident or a replay.

/** @import { Status } from "./types.js" */
import { call, sentenceOf } from "./api.js";
import { Dashboard } from "./dashboard.js";
import { el } from "./dom.js";
import { followLive } from "./live.js";
import { logIn } from "./login.js";
import { timeline } from "./panels/timeline.js";
import { Replay } from "./replay.js";

const RETRY_MS = 2000;

/** @returns {Promise<Status>} */
async function firstStatus() {
  try {
    return await call("GET", "status");
  } catch (error) {
    document.body.replaceChildren(el("main", "login", el("p", "problem", `${sentenceOf(error)} Trying again.`)));
    return new Promise(() => setTimeout(() => location.reload(), RETRY_MS));
  }
}

/** A screen that sleeps shows no alarms. Browsers drop the lock whenever the page is hidden. */
function stayAwake() {
  if (!document.hidden) navigator.wakeLock?.request().catch(() => {});
}

const session = await logIn();
const status = await firstStatus();
export const dashboard = new Dashboard(session, status);
if (status.incident.replay_s === null) {
  followLive(dashboard);
  stayAwake();
  document.addEventListener("visibilitychange", stayAwake);
} else {
  dashboard.addFooter(timeline(new Replay(dashboard, status.incident.replay_s)));
}
