// Orders for a crew, and who is in it.

/** @import { Dashboard } from "../dashboard.js" */
import { el, field, form, nameInput } from "../dom.js";
import { byName, crewNames } from "../triage.js";
import { cancelEffect } from "../words.js";
import { ROLL_CALL_S } from "./orders.js";
import { openSheet, option, showProblem } from "./sheet.js";

/**
 * @param {Dashboard} dashboard
 * @param {string} crew
 */
function membersOf(dashboard, crew) {
  return [...dashboard.picture.people.values()].filter((person) => person.crew === crew);
}

/**
 * @param {Dashboard} dashboard
 * @param {string} crew
 */
export function crewSheet(dashboard, crew) {
  const who = { crew };
  const members = membersOf(dashboard, crew);
  const names = members.map(({ name }) => name).join(", ");
  openSheet(
    `Crew ${crew}`,
    option(`Evacuate crew ${crew}`, names, () => dashboard.order({ kind: "evacuate", who }), "grave"),
    option("Roll call", "One minute to answer", () =>
      dashboard.order({ kind: "roll_call", who, within_s: ROLL_CALL_S }),
    ),
    members.some(({ duty }) => duty) &&
      option("Cancel their order", cancelEffect(who), () => dashboard.order({ kind: "cancel", who })),
    option("Change members", "", () => editCrew(dashboard, crew)),
  );
}

/** @param {Dashboard} dashboard */
export function crewsSheet(dashboard) {
  const options = crewNames(dashboard.picture).map((crew) => {
    const names = membersOf(dashboard, crew).map(({ name }) => name);
    return option(crew, names.sort(byName).join(", "), () => editCrew(dashboard, crew));
  });
  openSheet(
    "Crews",
    option("New crew", "", () => editCrew(dashboard, null), "primary"),
    el("div", "grid wide", ...options),
  );
}

/**
 * @param {Dashboard} dashboard
 * @param {string | null} crew null for a new one
 */
function editCrew(dashboard, crew) {
  const name = nameInput(crew ?? "");
  const people = [...dashboard.picture.people.values()].sort((a, b) => byName(a.name, b.name));
  const boxes = people.map((person) => {
    const box = el("input", { type: "checkbox", value: person.name });
    box.checked = crew !== null && person.crew === crew;
    return box;
  });
  const labels = people.map((person, index) =>
    el("label", "check", boxes[index], el("span", {}, person.name), el("small", {}, person.crew)),
  );

  function save() {
    const members = boxes.filter((box) => box.checked).map((box) => box.value);
    const isTaken = crewNames(dashboard.picture).some(
      (other) => other.toLowerCase() === name.value.trim().toLowerCase(),
    );
    if (crew === null && isTaken) return showProblem("There is already a crew of that name.");
    if (!members.length) return showProblem("Choose at least one member.");
    return dashboard.order({ kind: "crew", name: name.value, members });
  }
  openSheet(
    crew === null ? "New crew" : `Members of crew ${crew}`,
    form("Save", save, crew === null && field("Name", name), el("div", "grid wide members", ...labels)),
    el("p", "hint", "Members leave any other crew."),
    crew !== null && option("Disband", "", () => dashboard.order({ kind: "crew", name: crew, members: [] })),
  );
}
