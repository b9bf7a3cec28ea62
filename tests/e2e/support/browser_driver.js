// Answers each line of JSON, {selector, method, args}, by calling that method of a Playwright locator, or of
// the page if there is no selector. browser.py is the other end.
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const browser = await chromium.launch({ executablePath: process.argv[2] });
const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true });
page.setDefaultTimeout(30_000);

const problems = [];
page.on("pageerror", (error) => problems.push(`uncaught: ${error.message}`));
page.on("console", (message) => {
  if (["error", "warning"].includes(message.type())) problems.push(`console: ${message.text()}`);
});
page.on("request", (request) => {
  if (!/^(file|data|blob):/.test(request.url())) problems.push(`network request: ${request.url()}`);
});
page.on("requestfailed", (request) => problems.push(`failed to load: ${request.url()}`));
page.on("dialog", (dialog) => {
  problems.push(`dialog: ${dialog.message()}`);
  dialog.dismiss();
});

for await (const line of createInterface({ input: process.stdin })) {
  const { selector, method, args } = JSON.parse(line);
  let value = null;
  try {
    const [name, owner] = method.split(".").reverse();
    const result = await (selector ? page.locator(selector) : owner ? page[owner] : page)[name](...args);
    if (!["goto", "goBack", "reload"].includes(method)) value = result ?? null;
  } catch (error) {
    problems.push(error.message);
  }
  console.log(JSON.stringify({ value, problems: problems.splice(0) }));
}
await browser.close();
