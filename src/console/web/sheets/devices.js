// Enrolling and revoking devices.

import { call, statusOf } from "../api.js";
import { button, el, field, form, nameInput, svg } from "../dom.js";
import { byName } from "../triage.js";
import { openSheet, option, showProblem } from "./sheet.js";

/** The white margin that a scanner needs, in modules. */
const QUIET_ZONE = 4;

/** @param {string[]} rows of "0" and "1" */
function qrPicture(rows) {
  const side = rows.length + 2 * QUIET_ZONE;
  const squares = rows.flatMap((row, y) =>
    [...row].map((bit, x) => (bit === "1" ? `M${x + QUIET_ZONE} ${y + QUIET_ZONE}h1v1h-1z` : "")),
  );
  const attributes = { class: "qr", viewBox: `0 0 ${side} ${side}`, role: "img", "aria-label": "QR code" };
  return svg("svg", attributes, svg("path", { d: squares.join("") }));
}

/**
 * @param {string} name
 * @param {string} address
 */
async function enrol(name, address, again = false) {
  /** @type {{name: string, code: string, qr: string[]}} */
  const device = await call("POST", "devices", { name, address: address.trim() || undefined, again });
  openSheet(
    `Code for ${device.name}`,
    qrPicture(device.qr),
    el("code", "join-code", device.code),
    el("p", "hint", "Scan or copy it now: it is not shown again. Whoever has it can join under this name."),
    option("Done", "", devicesSheet),
  );
}

/**
 * Two people under one name would be one on the board, so a name that is taken is asked about.
 * @param {string} name
 * @param {string} address
 */
async function enrolOrAsk(name, address) {
  try {
    await enrol(name, address);
  } catch (error) {
    if (statusOf(error) !== 409) throw error;
    /** @type {{name: string}[]} */
    const devices = await call("GET", "devices");
    const wearer = devices.find((device) => device.name.toLowerCase() === name.trim().toLowerCase())?.name ?? name;
    openSheet(
      `${wearer} is enrolled. A second device for the same person?`,
      option("Same person", "Their other codes keep working", () => enrol(name, address, true).catch(showProblem)),
      option("Someone else", "Choose another name", devicesSheet),
    );
  }
}

/** @param {string} name */
function confirmRevoking(name) {
  const revoke = () => call("DELETE", `devices/${encodeURIComponent(name)}`).then(devicesSheet, showProblem);
  openSheet(
    `Revoke the devices of ${name}?`,
    el("p", "hint", "They can no longer be tracked or guided until they are enrolled again."),
    option("Revoke", "", revoke, "grave"),
  );
}

export async function devicesSheet() {
  const name = nameInput();
  const address = el("input", { placeholder: "Optional", autocomplete: "off", spellcheck: "false" });
  const list = el("ul", "devices");
  const submit = () => enrolOrAsk(name.value, address.value).catch(showProblem);
  openSheet("Devices", form("Enrol", submit, field("Wearer", name), field("Server address", address)), list);
  try {
    /** @type {{name: string}[]} */
    const devices = await call("GET", "devices");
    for (const wearer of [...new Set(devices.map((device) => device.name))].sort(byName)) {
      const revoke = button("Revoke", () => confirmRevoking(wearer));
      list.append(el("li", {}, el("b", {}, wearer), revoke));
    }
    if (!devices.length) list.append(el("li", "hint", "No device is enrolled."));
  } catch (error) {
    showProblem(error);
  }
}
