// Times opening and scrolling a long sheet in Chromium, as a CSV file and as a workbook.
import { setTimeout as sleep } from "node:timers/promises";
import { launchBrowser } from "../test/support/browser.ts";
import { makeWorkbook } from "../test/support/office.ts";
import { WebApp } from "../test/web/support.ts";
import { median, times } from "./support/measure.ts";
import { readOptions } from "./support/options.ts";
import { startClock } from "./support/page-clock.ts";
import { startCairn } from "./support/programs.ts";
import { figure, printMachine, startTable } from "./support/report.ts";

const { rows, samples } = readOptions({ rows: 100_000, samples: 3 });

/** The time of each frame while the sheet scrolls by a screen a frame. */
const SCROLL = `(async () => {
  const frames = [];
  for (let step = 0; step < 100; step++) {
    const start = performance.now();
    document.querySelector(".sheet").scrollBy(0, 600);
    await new Promise(requestAnimationFrame);
    frames.push(performance.now() - start);
  }
  return frames;
})()`;

const [server, browser] = await Promise.all([startCairn(), launchBrowser()]);
const table = times(rows, (row) => [row, `Customer ${row % 5000}`, "Lisbon", (row * 7919) % 10_000, "Open"]);
const project = await server.project();
await project.write("sales.csv", table.join("\n"));
await project.write("sales.xlsx", makeWorkbook({ Sales: table }));
// The server reads the workbook too, and must be done.
while ((await project.parsed("sales.xlsx", { at: 2, maxBytes: 1 }))?.status === "pending") await sleep(200);
const page = await Object.assign(new WebApp(), { server, browser }).open("/");
const clock = await startClock(page);

printMachine();
const printRow = startTable(`${figure(rows)} rows; milliseconds, median of ${samples}.`, [
  "File",
  "First rows",
  "All rows",
  "A frame while scrolling",
]);
for (const path of ["sales.csv", "sales.xlsx"]) {
  const url = `/p/${project.name}/files/${path}`;
  const [first, all]: [number[], number[]] = [[], []];
  for (let sample = 0; sample < samples; sample++) {
    first.push(await clock.load(url, { ".sheet": "Customer 1" }));
    all.push(await clock.load(url, { ".cell-bar": `${rows.toLocaleString("en")} rows` }));
  }
  printRow([path, ...[first, all, await page.evaluate<number[]>(SCROLL)].map((ms) => figure(median(ms)))]);
}
await browser.close();
await server.stop();
