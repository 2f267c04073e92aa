// `node measure.js PAGE SECONDS` times a page in headless Chromium. SECONDS is what `seqwatch check` took on its trace.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

import { launch } from "../test/browser.js";

const [LOADS, SEEKS] = [3, 200];
const [file, native] = process.argv.slice(2);

/** Runs in the page, from its start. Each time is taken at the first frame that shows the thing. */
function watch() {
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  globalThis.until = async (holds) => {
    while (!holds()) await new Promise((done) => setTimeout(done));
    await frame();
    return performance.now();
  };
  const shows = async (selector) => {
    while (!document.querySelector(selector)) await frame();
    return performance.now();
  };
  globalThis.times = Promise.all([shows("#picture svg .now, #picture svg .failed"), shows("#summary[aria-busy=false]")]);
}

/** Runs in the page. A seek lasts until the picture and the run's rows show the event. */
async function seek(count) {
  const [timeline, times] = [document.querySelector("[aria-label=Timeline]"), []];
  for (let round = 1; round <= count; round += 1) {
    const [start, event] = [performance.now(), Math.floor(((round * 0.6180339887) % 1) * timeline.max)];
    timeline.value = event;
    timeline.dispatchEvent(new Event("input", { bubbles: true }));
    times.push((await globalThis.until(() => document.querySelector(`#event-${event}[aria-selected=true]`))) - start);
  }
  return times.sort((one, other) => one - other);
}

/** The most that the page's process has had in memory, workers included, in MB. Only Linux says. */
async function peak(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const size = ({ id }) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))[1]) * 1.024e-3;
  return Math.max(...processInfo.filter(({ type }) => type === "renderer").map(size));
}

const rows = [];
for (let load = 0; load < LOADS; load += 1) {
  const browser = await launch();
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  await page.addInitScript(watch);
  await page.goto(pathToFileURL(file).href);
  const [picture, checked] = await page.evaluate(() => globalThis.times);
  const seeks = await page.evaluate(seek, SEEKS);
  rows.push({
    events: (await page.locator("#counter").textContent()).split(" / ")[1],
    "first picture, ms": Math.round(picture),
    "all checked, ms": Math.round(checked),
    "to native check": Number((checked / 1000 / native).toFixed(1)),
    "median seek, ms": Math.round(seeks[SEEKS / 2]),
    "slowest seek, ms": Math.round(seeks.at(-1)),
    "peak, MB": Math.round(await peak(browser)),
  });
  await browser.close();
}
console.table(rows);
