// page_driver.js CHROMIUM ROUNDS INDEX_URL GRAPH_URL prints the times that page.py reports.
import { chromium } from "playwright-core";

const [executablePath, rounds, indexUrl, graphUrl] = process.argv.slice(2);

/** In the page: the time since it was asked for, once a frame has been drawn. */
async function timeOfOpening() {
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  if (!document.querySelector(".cases tbody")) throw new Error("the index lists no case");
  return performance.now();
}

/** In the page: the longest time from a click to its finished pixels. */
async function slowestZoom() {
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  let slowest = 0;
  for (let step = 0; step < 20; step++) {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const { left, top, width } = canvas.getBoundingClientRect();
    const isOutward = step % 2 === 1;
    const clientY = top + (isOutward ? 5 : 45);
    const before = location.hash;
    const start = performance.now();
    canvas.dispatchEvent(new MouseEvent("click", { clientX: left + (width * (step + 1)) / 22, clientY }));
    canvas.getContext("2d")?.getImageData(0, 0, 1, 1);
    slowest = Math.max(slowest, performance.now() - start);
    if (step < 2 && location.hash === before) throw new Error("a click did not zoom");
  }
  return slowest;
}

const browser = await chromium.launch({ executablePath });
/** @type {{open: number[], zoom: number[]}} */
const times = { open: [], zoom: [] };
for (let round = 0; round < Number(rounds); round++) {
  const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
  await page.goto(indexUrl);
  times.open.push(await page.evaluate(timeOfOpening));
  await page.goto(graphUrl);
  await page.locator("canvas").waitFor();
  times.zoom.push(await page.evaluate(slowestZoom));
  await page.close();
}
await browser.close();
console.log(JSON.stringify(times));
