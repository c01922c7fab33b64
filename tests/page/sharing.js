// What a reader does to pass the page on: copying, links, reloading and Back.
import assert from "node:assert/strict";
import { copyBy, copySelected, dragRange, openSite, sees } from "./steps.js";

/** @typedef {import("playwright-core").Page} Page */

/**
 * What the controls say, each beside what the page shows.
 * @param {Page} page
 */
async function shownBy(page) {
  await sees(page, "#timeline .layer");
  const chosen = await page.locator(".processes option:checked").innerText();
  const pid = /\(pid \d+\)/.exec(chosen)?.[0] ?? "";
  await sees(page, "#verdict", pid);
  return {
    pid,
    open: await page.locator(".site[open] .name code").allTextContents(),
    range: await page.locator("#timeline [role=status]").innerText(),
    resident: await page.getByLabel("Against resident memory").isChecked(),
    hasFreeLayer: await page.locator(".legend .free").count(),
    view: await page.getByLabel("Width").inputValue(),
    whole: await page.locator(".flame button").first().getAttribute("title"),
  };
}

/** @type {Record<string, (page: Page) => Promise<void>>} */
export const sharing = {
  async clipboard(page) {
    const site = page.locator(".site[open]");
    const start =
      /^xmalloc +service\.c:\d+ +\[wrapper\]\nopen_session +service\.c:\d+\nhandle_request /;
    const stack = await copyBy(site, "Copy stack");
    assert.match(stack, start);
    assert.equal(stack.split("\n").length - 1, await site.locator(".stack > li").count());

    const selected = await copySelected(site.locator(".stack"));
    assert.equal(selected.replace(/\n+/g, "\n"), stack.trim().replaceAll("  ", " "));
    await site.locator(".source .current").first().click({ clickCount: 3 });
    await page.keyboard.press("Control+C");
    assert.match(await page.evaluate(() => navigator.clipboard.readText()), /= xmalloc\(SESSION\)/);

    assert.match(
      await copySelected(page.locator(".findings li").last()),
      /MB lost not growing\s+import_contacts plugin\.c:\d+ \[module unloaded\] \[thread importer exited\]\s/,
    );
    assert.match(
      await copySelected(site.locator("> summary")),
      /growing\s+open_session service\.c:\d+\s+← handle_request ← main\s+\d.* MB\s+\+\d.* MB\/s\s+held/,
    );
    assert.match(
      await copySelected(page.locator(".functions tbody tr").first()),
      /^cache_page service\s+\d.* MB\s/,
    );
  },

  async clipboardWithoutPermission(page) {
    await page.evaluate(() => (navigator.clipboard.writeText = () => Promise.reject(new Error())));
    assert.match(await copyBy(page.locator(".site[open]"), "Copy stack"), /^xmalloc/);
  },

  async links(page) {
    const chooser = page.getByLabel("Process", { exact: true });
    const atFirst = await shownBy(page);
    await chooser.selectOption({ index: 1 });
    await page.locator(".site[open] > summary").click();
    await dragRange(page, 0.3, 0.8);
    await page.getByLabel("Against resident memory").uncheck();
    await openSite(page, "parse_header");
    const beforeView = await shownBy(page);
    await page.getByLabel("Width").selectOption("Allocated");
    const atLast = await shownBy(page);
    assert.notEqual(atLast.pid, atFirst.pid);
    assert.notEqual(atLast.whole, beforeView.whole);
    assert.deepEqual(atLast.open, ["parse_header"]);

    await page.getByRole("link", { name: "Functions" }).click();
    await sees(page, "#functions:focus");
    await page.reload();
    assert.deepEqual(await shownBy(page), atLast);
    const other = await page.context().newPage();
    await other.goto(page.url());
    assert.deepEqual(await shownBy(other), atLast);
    await other.close();

    for (const expected of [atLast, beforeView, atFirst]) {
      await page.goBack();
      assert.deepEqual(await shownBy(page), expected);
    }
    await page.goForward();
    await page.goto("about:blank");
    await page.goBack();
    assert.deepEqual(await shownBy(page), beforeView);
  },

  async staleLinks(page) {
    const [address] = page.url().split("#");
    await page.goto(`${address}#process=1&site=open_session&range=x..y`);
    await sees(page, "[role=alert]", "process 1, which is not on this page");
    await page.goto(`${address}#site=<img src=x>`);
    await sees(page, "[role=alert]", "site <img src=x>, which");
    await page.goto(`${address}#flame`);
    await sees(page, "#flame:focus");
    assert.equal(await page.getByRole("alert").count(), 0);
  },
};
