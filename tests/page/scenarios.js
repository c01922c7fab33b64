// What a reader does with the page. browser_test.c makes the recordings that these expect.
import assert from "node:assert/strict";
import {
  backgroundOf,
  boxOf,
  copyBy,
  dragRange,
  openSite,
  reloadWith,
  sees,
  tabTo,
} from "./steps.js";

const ODD_NAME = "</script><img src=x onerror=alert(1)>";

/** @type {Record<string, (page: import("playwright-core").Page) => Promise<void>>} */
export const scenarios = {
  async verdicts(page) {
    await sees(page, "h1", /2 sites are growing, by .*MB is lost/);
    assert.deepEqual(await page.locator(".findings code").allTextContents(), [
      "open_session",
      "parse_header",
      "import_contacts",
    ]);
    await sees(page, ".findings li", /open_session.*held by g_sessions/);
    await page.locator(".findings a", { hasText: "import_contacts" }).click();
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
    const command = await page.locator("#timeline code").textContent();
    await page.getByLabel("Against resident memory").uncheck();
    assert.equal(await page.locator("#timeline code").textContent(), command);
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
    await page.getByLabel("Find a site").fill("no such thing");
    await sees(page, "#sites [role=status]", "No site matches");
  },

  async flame(page) {
    /** @param {string} name */
    const box = (name) => page.locator(".flame button", { hasText: name });
    await sees(page, ".flame .grows", "▲ open_session");
    assert.notEqual(await backgroundOf(box("open_session")), await backgroundOf(box("cache_page")));
    await page.getByLabel("Find a function").fill("parse_");
    assert.deepEqual(await page.locator(".flame .match").allTextContents(), ["▲ parse_header"]);
    await sees(page, "#flame [role=status]", /Matches: \d.* MB/);
    await page.getByLabel("Find a function").fill("xmalloc");
    await sees(page, "#flame [role=status]", /xmalloc is a wrapper.*Matches: \d.* MB/);
    await sees(page, ".flame .match", "open_session");
    await page.getByLabel("Find a function").fill("no such thing");
    await sees(page, "#flame [role=status]", "No function matches");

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
    await page.getByRole("button", { name: "Own growth" }).click();
    await sees(page, first, "open_session");
    await sees(page, ".functions tbody tr:nth-child(2)", "parse_header");
    await page.getByLabel("Filter the table").fill("SE");
    await page.getByRole("button", { name: "Own growth" }).click();
    await sees(page, "[aria-sort=ascending]", "Own growth");
    await sees(page, ".functions tbody tr:last-child", "open_session");
    await page.getByLabel("Filter the table").fill("xmalloc");
    await sees(page, "#functions [role=status]", "xmalloc is a wrapper");
    await sees(page, ".functions code", "open_session");
    await page.getByLabel("Filter the table").fill("no such thing");
    await sees(page, "#functions [role=status]", "No function matches");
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
    await page.reload();
    await sees(page, "header button", "Dark");
    assert.equal(await backgroundOf(page.locator("body")), light);
  },

  async phone(page) {
    await page.setViewportSize({ width: 360, height: 700 });
    await page.locator(".site > summary").nth(1).click();
    await sees(page, ".site[open] .stack");
    await page.waitForFunction(() => document.documentElement.scrollWidth <= 360);
    const cut = await page
      .locator(".functions :is(th, td), .legend :is(th, td)")
      .evaluateAll((cells) =>
        cells
          .filter(
            (cell) =>
              cell.scrollWidth > cell.clientWidth + 1 ||
              cell.getBoundingClientRect().right > innerWidth,
          )
          .map((cell) => cell.textContent),
      );
    assert.deepEqual(cut, []);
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

  async fourLeaks(page) {
    assert.equal(await page.locator(".findings li:visible").count(), 3);
    await page.getByRole("button", { name: "1 more growing site" }).click();
    await sees(page, ".findings li", "add_listener");
    for (const caller of ["handle_upload", "handle_login"]) {
      await sees(page, ".legend a", `whole_request ← ${caller}`);
      await sees(page, ".findings li", `← ${caller}`);
    }
    await page.locator(".legend a", { hasText: "handle_login" }).click();
    await sees(page, ".site[open] .stack", "handle_login");
  },

  async production(page) {
    const pid = /pid (\d+)/.exec(await page.locator("#verdict").innerText())?.[1];
    await sees(page, "#verdict", "Who holds the memory is not known yet");
    assert.equal(await copyBy(page.locator("#verdict"), "Copy"), `tenure dump ${pid} --paths`);
    await sees(page, ".site[open] .holders", "--paths");
    assert.doesNotMatch(await page.locator("#certainty").innerText(), /success|holds/);
  },

  async shortRange(page) {
    await dragRange(page, 0.5, 0.56);
    await sees(page, "#timeline [role=status]", /too short for a verdict.*--since/);
    await dragRange(page, 0.2, 0.9);
    await sees(page, "#timeline [role=status]", /^To report on just that.*--since/);
  },

  async workers(page) {
    await sees(page, "#workers h2", /3 growing.*together they grow by/);
    await sees(page, "#workers li", /\+[56]\.\d MB\/s.*open_session.*In 3 processes/);
    const most = /pid \d+/.exec(await page.locator("#workers li").innerText());
    await page.getByLabel("Process", { exact: true }).selectOption({ index: 3 });
    await page.locator("#workers li a").click();
    await sees(page, "#verdict", `(${most})`);
    await sees(page, ".site[open] .name", "open_session");
  },

  async replacement(page) {
    await sees(page, ".findings li", /← update.*replaces put ← warm_up/);
    await sees(page, ".site .mark", "replaces put");
  },

  async python(page) {
    await sees(
      page,
      ".findings li",
      /open_session sessions\.py:14.*Session in python.*__main__\.SESSIONS/,
    );
    const stack = await copyBy(page.locator(".site[open]"), "Copy stack");
    assert.match(stack, /open_session {2}sessions\.py:14\nmain {2}sessions\.py:20\n<module>/);
    await sees(page, ".flame button", "open_session");
    assert.doesNotMatch(await page.locator("#flame").innerText(), /_PyEval/);
  },

  async attached(page) {
    await sees(page, "#verdict", /was attached to for.* · attached \d/);
    await sees(page, "#verdict p", /MB that it had at the attach has no sites/);
    await sees(page, ".findings .growing", "open_session");
    await sees(page, ".findings .unknown", /cache_entry.*replaces memory from before the attach/);
    await sees(page, ".legend tr", /from before the attach\d.* MB/);
    await sees(await openSite(page, "cache_entry"), "p", "No verdict: it rises");
  },

  async totals(page) {
    const [, live] = /= (.*?) live/.exec(await page.locator("#verdict").innerText()) ?? [];
    const [, all] = /all · (.*?),/.exec(await page.locator(".readout").innerText()) ?? [];
    await sees(
      page,
      "#flame",
      RegExp(`charts have ${all}.*: ${live} of live objects .* of thread stacks`),
    );
  },

  /** Its checkpoints are put within microseconds, as those of a process that exits at once may be. */
  async axes(page) {
    const data = await page.evaluate(() => document.getElementById("data")?.textContent ?? "");
    /** @type {Report} */
    const report = JSON.parse(data);
    for (const start_s of [0.002, 7200]) {
      report.processes[0].details?.moments.forEach(
        (moment, i) => (moment.time_s = start_s + i * 1e-7),
      );
      await reloadWith(page, report);
      await sees(page, "#timeline .time");
      const labels = await page.locator("#timeline .time").allTextContents();
      assert.ok(labels.length > 1 && new Set(labels).size === labels.length, String(labels));
    }
  },

  async locks(page) {
    await sees(page, "#verdict", /3 waits for locks took.*wait_for_mutex, for the mutex mutex/);
    await sees(page, ".lock summary", /time_out.*read lock table/);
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
