// Frames a second of the whole console in headless Chromium without a GPU, beside those of an empty page.
//
//   npm ci --prefix tests/browser
//   node loadtest/console/frames.mjs [--responders 200] [--segments 100000] [--size 1600x900] [--ratio 1] [--seconds 4]
//
// Chromium is taken from $CHROMIUM, or else from PATH.

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { cpus, loadavg } from "node:os";
import { delimiter, join } from "node:path";
import { parseArgs } from "node:util";
import { Feed, FRAME_MS } from "./feed.mjs";
import { serve } from "./serve.mjs";

const { chromium } = createRequire(new URL("../../tests/browser/", import.meta.url))("playwright-core");
const DEFAULTS = { responders: "200", segments: "100000", size: "1600x900", ratio: "1", seconds: "4" };
const { values: options } = parseArgs({
  options: Object.fromEntries(
    Object.entries(DEFAULTS).map(([name, value]) => [name, { type: "string", default: value }]),
  ),
});

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const found = process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);
  if (!found) throw new Error("Chromium is not on PATH. Install it, or set CHROMIUM to its program.");
  return found;
}

/** Runs in the page. Moves the view before every frame, and returns the milliseconds between frames. */
async function timeFrames({ gesture, seconds }) {
  const canvas = document.querySelector(".mapview-canvas");
  const { left, top, width, height } = (canvas ?? document.body).getBoundingClientRect();
  const at = (dx, dy) => ({ clientX: left + width / 2 + dx, clientY: top + height / 2 + dy, pointerId: 9 });
  const point = (type, dx, dy) => canvas.dispatchEvent(new PointerEvent(type, at(dx, dy)));
  const frame = () => new Promise(requestAnimationFrame).then(() => performance.now());

  if (gesture === "drag") point("pointerdown", 0, 0);
  const gaps = [];
  const start = await frame();
  for (let last = start, zoom = 0; last - start < seconds * 1000; ) {
    const turn = (last - start) / 400;
    if (gesture === "drag") point("pointermove", Math.sin(turn) * 140, Math.cos(turn) * 30);
    if (gesture === "zoom") {
      const wanted = (1 - Math.cos(turn)) * 300;
      canvas.dispatchEvent(new WheelEvent("wheel", { ...at(0, 0), deltaY: zoom - wanted }));
      zoom = wanted;
    }
    const now = await frame();
    gaps.push(now - last);
    last = now;
  }
  if (gesture === "drag") point("pointerup", 0, 0);
  return gaps;
}

async function report(page, name, gesture) {
  const gaps = await page.evaluate(timeFrames, { gesture, seconds: Number(options.seconds) });
  gaps.sort((one, other) => one - other);
  const rate = (1000 * gaps.length) / gaps.reduce((sum, gap) => sum + gap);
  const figures = [rate, gaps[Math.floor(gaps.length * 0.95)], gaps.at(-1)];
  console.log(name.padEnd(12) + figures.map((figure) => figure.toFixed(1).padStart(12)).join(""));
}

const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu"] });
const server = await serve(() => new Feed(Number(options.responders), Number(options.segments)));
try {
  const [width, height] = options.size.split("x").map(Number);
  const page = await browser.newPage({ viewport: { width, height }, deviceScaleFactor: Number(options.ratio) });
  page.on("pageerror", (error) => {
    console.error(error);
    process.exitCode = 1;
  });
  const press = (name) => page.locator(".mapview").getByRole("button", { name }).click();

  console.log(`${options.responders} responders, ${options.segments} trail segments, a frame every ${FRAME_MS} ms`);
  console.log(`Chromium ${browser.version()}, ${options.size} at ${options.ratio}x`);
  console.log(`${cpus().length} cores of ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}\n`);
  console.log(["", "frames/s", "95% ms", "worst ms"].map((title) => title.padStart(12)).join(""));
  await page.goto(`${server.url}/empty.html`);
  await report(page, "empty page", null);

  await page.goto(`${server.url}/#benchmark`);
  await press(/^Division 2/);
  await page.waitForTimeout(1000);
  await report(page, "2D idle", null);
  await report(page, "2D pan", "drag");
  await press("Fit");
  await report(page, "2D zoom", "zoom");
  await press("3D view");
  await report(page, "3D orbit", "drag");
} finally {
  await browser.close();
  server.close();
}
