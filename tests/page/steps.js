// The steps that scenarios are made of.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").Locator} Locator */

/**
 * Waits until one that matches is visible, with that text.
 * @param {Page | Locator} within
 * @param {string} selector
 * @param {string | RegExp} hasText
 */
export function sees(within, selector, hasText = "") {
  return within.locator(selector, { hasText }).filter({ visible: true }).first().waitFor();
}

/**
 * @param {Page} page
 * @param {string} name
 */
export async function openSite(page, name) {
  const site = page.locator(".site", { has: page.locator(".name code", { hasText: name }) });
  await site.locator("> summary").click();
  await sees(site, ".body");
  return site;
}

/** @param {Locator} part */
export async function boxOf(part) {
  await part.scrollIntoViewIfNeeded();
  const box = await part.boundingBox();
  assert.ok(box);
  return box;
}

/**
 * @param {Locator} part
 * @returns {Promise<string>}
 */
export function backgroundOf(part) {
  return part.evaluate((node) => getComputedStyle(node).backgroundColor);
}

/**
 * @param {Page} page
 * @param {string} selector
 */
export async function tabTo(page, selector) {
  for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
    assert.ok(presses < 100, `Tab does not reach ${selector}`);
    await page.keyboard.press("Tab");
  }
}

/**
 * Drags over the timeline, between two shares of its width.
 * @param {Page} page
 * @param {number} from
 * @param {number} to
 */
export async function dragRange(page, from, to) {
  await sees(page, "#timeline .layer");
  const { x, y, width } = await boxOf(page.getByRole("slider"));
  await page.mouse.move(x + from * width, y + 100);
  await page.mouse.down();
  await page.mouse.move(x + to * width, y + 100);
  await page.mouse.up();
}

/** @param {Page} page */
export function clipboardOf(page) {
  return page.evaluate(() => navigator.clipboard.readText());
}

/**
 * Selects it, and copies that by the keyboard.
 * @param {Locator} part
 */
export async function copySelected(part) {
  await part.selectText();
  await part.page().keyboard.press("Control+C");
  return (await clipboardOf(part.page())).trim();
}

/**
 * Presses a button that copies.
 * @param {Locator} within
 * @param {string} name
 */
export async function copyBy(within, name) {
  await within.getByRole("button", { name, exact: true }).first().click();
  await sees(within, "button", "Copied");
  return clipboardOf(within.page());
}

/**
 * Loads the page again, with other data in it.
 * @param {Page} page
 * @param {Report} report
 */
export async function reloadWith(page, report) {
  const file = new URL(page.url());
  const data = JSON.stringify(report).replaceAll("<", "\\u003c");
  const body = (await readFile(file, "utf8")).replace(/(?<=id="data">)[^<]*/, () => data);
  await page.route(file.href, (route) => route.fulfill({ body, contentType: "text/html" }), {
    times: 1,
  });
  await page.reload();
}
