// Usage: CHROMIUM=PATH node drive.js (FILE.html SCENARIO...)...
// Plays each scenario on a fresh page. A message on the console, a dialog or a request fails it.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { scenarios } from "./scenarios.js";
import { sharing } from "./sharing.js";

let address = "";
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
try {
  for (const name of process.argv.slice(2)) {
    if (name.endsWith(".html")) {
      address = pathToFileURL(name).href;
      continue;
    }
    const context = await browser.newContext({
      offline: true,
      viewport: { width: 1200, height: 900 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    const page = await context.newPage();
    /** @type {string[]} */
    const events = [];
    page.on("console", (message) => events.push(`console: ${message.text()}`));
    page.on("pageerror", (error) => events.push(`error: ${error.stack}`));
    page.on("request", (request) => events.push(`request: ${request.url()}`));
    page.on("dialog", (dialog) => {
      events.push(`dialog: ${dialog.message()}`);
      return dialog.dismiss();
    });
    console.log(name);
    await page.goto(address);
    await { ...scenarios, ...sharing }[name](page);
    assert.deepEqual([...new Set(events)], [`request: ${address}`]);
    await context.close();
  }
} finally {
  await browser.close();
}
