// Read-backs, which fade, and failures, which stay until they are dismissed.

import { button, el } from "../dom.js";

const READ_BACK_MS = 4000;
const MOST_FAILURES = 3;

export function notices() {
  const failures = el("div", { role: "alert" });
  const readBack = el("div", { role: "status" });
  return {
    element: el("div", "notices", failures, readBack),
    /** @param {string} text */
    say(text) {
      const notice = el("p", "notice", `✓ ${text}`);
      readBack.replaceChildren(notice);
      setTimeout(() => notice.remove(), READ_BACK_MS);
    },
    /** @param {string} text */
    warn(text) {
      const notice = el("p", "notice failure", el("span", {}, `▲ ${text}`));
      notice.append(button("Dismiss", () => notice.remove()));
      failures.append(notice);
      if (failures.children.length > MOST_FAILURES) failures.firstElementChild?.remove();
    },
  };
}
