// What a reader does with the page. browser_test.c makes the recordings that these expect.
import assert from "node:assert/strict";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").Locator} Locator */

const ODD_NAME = "</script><img src=x onerror=alert(1)>";

/**
 * Waits until one that matches is visible, with that text.
 * @param {Page | Locator} within
 * @param {string} selector
 * @param {string | RegExp} hasText
 */
function sees(within, selector, hasText = "") {
  return within.locator(selector, { hasText }).filter({ visible: true }).first().waitFor();
}

/**
 * @param {Page} page
 * @param {string} name
 */
async function openSite(page, name) {
  const site = page.locator(".site", { has: page.locator(".name code", { hasText: name }) });
  await site.locator("> summary").click();
  await sees(site, ".body");
  return site;
}

/** @param {Locator} part */
async function boxOf(part) {
  await part.scrollIntoViewIfNeeded();
  const box = await part.boundingBox();
  assert.ok(box);
  return box;
}

/**
 * @param {Locator} part
 * @returns {Promise<string>}
 */
function backgroundOf(part) {
  return part.evaluate((node) => getComputedStyle(node).backgroundColor);
}

/**
 * @param {Page} page
 * @param {string} selector
 */
async function tabTo(page, selector) {
  for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
    assert.ok(presses < 100, `Tab does not reach ${selector}`);
    await page.keyboard.press("Tab");
  }
}

/** @type {Record<string, (page: Page) => Promise<void>>} */
export const scenarios = {
  async verdicts(page) {
    await sees(page, "h1", /2 sites are growing, by .*MB is lost/);
    assert.deepEqual(await page.locator(".findings code").allTextContents(), [
      "open_session",
      "parse_header",
      "import_contacts",
    ]);
    await sees(page, ".findings li", /open_session.*held by g_sessions/);
    await page.locator(".findings button", { hasText: "import_contacts" }).click();
    await sees(page, ".site[open] .stack .mark", "module import_contacts.so unloaded");
    await sees(page, ".site[open] .threads li", /importer.*exited/);
  },

  async timeline(page) {
    await sees(page, "#timeline .line.resident");
    await sees(page, ".legend tr", /▲ open_session\d.* ± /);
    const atEnd = await page.locator(".legend").textContent();
    const { x, y, width } = await boxOf(page.getByRole("slider"));
    await page.mouse.click(x + width / 3, y + 100);
    await sees(page, "#timeline code", /--at \d/);
    assert.notEqual(await page.locator(".legend").textContent(), atEnd);
    await page.mouse.down();
    await page.mouse.move(x + 0.9 * width, y + 100);
    await page.mouse.up();
    await sees(page, "#timeline code", /--since \d.* --until \d/);
    await sees(page, ".legend tr", /open_session.*MB\+\d.* MB/);
    await page.getByLabel("Against resident memory").uncheck();
    await page
      .locator(".legend th", { hasText: "free in the allocator" })
      .waitFor({ state: "detached" });
  },

  async sites(page) {
    const site = await openSite(page, "cache_page");
    await sees(site, "p", "Steady");
    await sees(site, ".chart .interval");
    await sees(site, ".chart .bar");
    await sees(site, ".chain .root", "g_cache");
    await sees(site, ".stack .own", /cache_page.*service\.c:\d/);
    await page.getByLabel("Find a site").fill("G_WORDS");
    assert.deepEqual(await page.locator(".site:visible .name code").allTextContents(), [
      "load_dictionary",
    ]);
  },

  async flame(page) {
    /** @param {string} name */
    const box = (name) => page.locator(".flame button", { hasText: name });
    await sees(page, ".flame .grows", "▲ open_session");
    assert.notEqual(await backgroundOf(box("open_session")), await backgroundOf(box("cache_page")));
    await page.getByLabel("Find a function").fill("parse_");
    assert.deepEqual(await page.locator(".flame .match").allTextContents(), ["▲ parse_header"]);
    await sees(page, "#flame [role=status]", /Matches: \d.* MB/);

    await box("open_session").click();
    await sees(page, ".readout", /open_session.*growing \+\d.* MB\/s/);
    assert.equal(
      (await boxOf(box("open_session"))).width,
      (await boxOf(page.locator(".flame"))).width,
    );
    assert.equal(await box("cache_page").count(), 0);
    await page.getByRole("button", { name: "Zoom out" }).click();
    await sees(page, ".flame button", "cache_page");
    assert.equal(await box("format_reply").count(), 0);
    await page.getByLabel("Width").selectOption("Allocated");
    await sees(page, ".flame button", "format_reply");
  },

  async functions(page) {
    const first = ".functions tbody tr:first-child";
    await sees(page, first, "cache_page");
    await page.getByLabel("Filter the table").fill("SE");
    await page.getByRole("button", { name: "Growth" }).click();
    await sees(page, first, "open_session");
    await page.getByRole("button", { name: "Growth" }).click();
    await sees(page, "[aria-sort=ascending]", "Growth");
    await sees(page, ".functions tbody tr:last-child", "open_session");
  },

  async keyboard(page) {
    await tabTo(page, "[role=slider]");
    await page.keyboard.press("Home");
    await page.keyboard.press("Shift+ArrowRight");
    await sees(page, ".legend th", "since");
    await tabTo(page, ".site:not([open]) > summary");
    await page.keyboard.press("Enter");
    await sees(page, ".site[open] .stack .own", "parse_header");
    await tabTo(page, ".flame button");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await sees(page, ".flame .caller", "all");
    await page.keyboard.press("Escape");
    await sees(page, ".flame button:focus:not(.caller)", "all");
  },

  async themes(page) {
    const light = await backgroundOf(page.locator("body"));
    await page.emulateMedia({ colorScheme: "dark" });
    await sees(page, "header button", "Light");
    assert.notEqual(await backgroundOf(page.locator("body")), light);
    await page.getByRole("button", { name: "Light" }).click();
    assert.equal(await backgroundOf(page.locator("body")), light);
  },

  async phone(page) {
    await page.setViewportSize({ width: 360, height: 700 });
    await page.locator(".site > summary").nth(1).click();
    await sees(page, ".site[open] .stack");
    await page.waitForFunction(() => document.documentElement.scrollWidth <= 360);
  },

  async oddNames(page) {
    const site = await openSite(page, ODD_NAME);
    await sees(site, ".threads code", "<img src=z>");
    await sees(site, ".source .current", "</script><img src=y onerror=alert(2)>");
    await sees(page, ".functions code", ODD_NAME);
    assert.match(await page.title(), /^<!--<script>: /);
    assert.equal(await page.locator("img").count(), 0);
  },

  async source(page) {
    await sees(await openSite(page, "lose"), ".source .current", "the line that loses");
  },

  async noSource(page) {
    await sees(await openSite(page, "lose"), ".stack .own", "odd_names.c:");
    await sees(page, "#certainty", "Source lines were left out");
    assert.equal(await page.locator(".source").count(), 0);
  },

  async locks(page) {
    await page.locator(".lock summary", { hasText: "wait_for_mutex" }).click();
    await sees(page, ".lock .stack .own", "wait_for_mutex");
    await sees(page, "#locks circle", "thread waiter waited");
    await sees(page, "#usage h3", "Resident memory");
  },

  async processes(page) {
    await sees(page, ".processes", "41 processes");
    await sees(page, "#sites", /leaves out \d+ smaller sites/);
    await sees(page, "#flame", "summed as [other]");
    await page.locator(".flame button", { hasText: "narrow]" }).first().click();
    await sees(page, ".flame button", "a_function_with");
    const chooser = page.getByLabel("Process", { exact: true });
    const pids = (await chooser.locator("option").allTextContents()).map(
      (name) => /pid \d+/.exec(name)?.[0],
    );
    await chooser.selectOption({ index: 1 });
    await sees(page, "#verdict", `(${pids[1]})`);
    await sees(page, ".site");
    await chooser.selectOption({ index: 40 });
    await sees(page, "#verdict code", `--${pids[40]} --html`);
  },

  async empty(page) {
    await sees(page, "h1", "Too little was recorded");
    assert.equal(await page.locator("#sites, #flame, #functions").count(), 0);
  },
};
