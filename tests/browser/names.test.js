import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { launch, Tab } from "./support/browser.js";
import { Station } from "./support/hoseline.js";

const MARKUP = "</b><img src=x onerror=alert(1)>";
const FORMULA = "=1+1";

const station = new Station(4);
let browser, tab;

before(async () => {
  browser = await launch();
  await station.serve();
  tab = await Tab.open(browser, await station.login(FORMULA));
  station.feed([MARKUP, FORMULA]);
});

after(() => Promise.all([browser?.close(), station.close()]));

async function assertOnlyText() {
  assert.equal(await tab.page.locator("img:not([src='icon.svg'])").count(), 0);
  tab.assertClean();
}

test("names stay text on the board, in alarms, in orders and on sheets", async () => {
  await tab.counts("inside", 2);
  await tab.row(FORMULA).waitFor();
  await tab.row(MARKUP).tap();
  await tab.sees(".person h2", MARKUP);
  await tab.press("More", tab.page.locator(".person"));
  await tab.press(/Raise a mayday/);
  await tab.sees(".alarm", MARKUP);
  await tab.press("Send rescuers", tab.page.locator(".alarm"));
  await tab.sees("dialog h2", MARKUP);
  await assertOnlyText();
  await tab.press("Close");

  await tab.press("Close", tab.page.locator(".person"));
  await tab.command("Menu", /Exits/);
  await tab.sheet.locator(".option").nth(1).tap();
  await tab.sheet.getByLabel("Name").fill(MARKUP);
  await tab.press("Rename");
  await tab.sees(".log", `to ${MARKUP}`);
  await assertOnlyText();
});

test("a crew is formed and disbanded, and a refusal is shown in the server's words", async () => {
  await tab.command("Menu", /Crews/, "New crew");
  await tab.sheet.getByRole("checkbox", { name: FORMULA }).check();
  await tab.sheet.getByLabel("Name").fill("..");
  await tab.press("Save");
  await tab.sees("dialog .problem", "not all dots");
  tab.assertClean(/422/);
  await tab.sheet.getByLabel("Name").fill("@SUM(A1)");
  await tab.press("Save");
  await tab.page.locator(".crew", { hasText: "@SUM(A1)" }).tap();
  await tab.press("Change members");
  await tab.press("Disband");
  await tab.sees(".log", "Disband crew @SUM(A1)");
  await assertOnlyText();
});

test("closing over a mayday is refused until it is forced", async () => {
  await tab.command("Menu", /Close incident/, "Close it and start the next");
  await tab.sees("dialog .problem", /mayday|inside/);
  await tab.press("Close it anyway");
  await tab.sees("[data-figure=time]", "Drill 2");
  tab.assertClean(/409/);
});

test("no exported cell that holds a name can be run as a formula", async () => {
  const out = join(station.directory, "export");
  await station.run("export", "1", "--out", out);
  assert.deepEqual(readdirSync(out).sort(), ["cues.csv", "events.csv", "figures.csv", "tracks.csv"]);
  for (const file of readdirSync(out)) {
    const text = readFileSync(join(out, file), "utf8");
    const cells = text.match(/"(?:[^"]|"")*"|[^,\r\n]+/g).map((cell) => cell.replace(/^"/, ""));
    assert.ok(text.includes(MARKUP), `${file} has the names`);
    assert.deepEqual(
      cells.filter((cell) => /^[=+@-]/.test(cell) && Number.isNaN(Number(cell))),
      [],
    );
  }
});
