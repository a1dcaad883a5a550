// The stream of frames from a running incident.

/** @import { Frame } from "./types.js" */
import { call, currentToken, statusOf } from "./api.js";

/**
 * @typedef {object} Viewer
 * @property {(frame: Frame) => void} show
 * @property {(silentS: number) => void} showLost called again and again until the next frame
 */

const LOST_MS = 3000;
const RECONNECT_MS = 1000;
/** A socket that has brought nothing for this long is given up, as a dead link may never close it. */
const ABANDON_MS = 6000;
const WATCH_MS = 250;

/** @param {Viewer} viewer */
export function followLive(viewer) {
  let heardAt = performance.now();
  let openedAt = heardAt;
  let socket = connect();

  function connect() {
    const scheme = location.protocol === "https:" ? "wss" : "ws";
    const opened = new WebSocket(`${scheme}://${location.host}/api/v1/live`, ["hoseline", `bearer.${currentToken()}`]);
    opened.onmessage = (event) => {
      viewer.show(JSON.parse(event.data));
      heardAt = performance.now();
    };
    opened.onclose = checkLogin;
    return opened;
  }

  setInterval(() => {
    const now = performance.now();
    if (now - heardAt > LOST_MS) viewer.showLost((now - heardAt) / 1000);
    const isDue = socket.readyState === WebSocket.CLOSED && now - openedAt > RECONNECT_MS;
    if (isDue || now - Math.max(heardAt, openedAt) > ABANDON_MS) {
      socket.onmessage = null;
      socket.close();
      openedAt = now;
      socket = connect();
    }
  }, WATCH_MS);
}

/** A socket does not say why it was refused. If the login is no longer good, reloading leads to the form. */
function checkLogin() {
  call("GET", "session").catch((error) => statusOf(error) === 401 && location.reload());
}
