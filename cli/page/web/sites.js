// The list of sites. Each opens to its trend, ages, holders, threads and stack.
import { choices, remember } from "./address.js";
import { commandLine } from "./clipboard.js";
import { button, disclosure, html, note, searchBox, section, spaced } from "./dom.js";
import { siteLabel } from "./labels.js";
import { bytesPhrase, counted, countPhrase, durationPhrase, estimatePhrase } from "./phrases.js";
import { percentPhrase, ratePhrase, reportCommand } from "./phrases.js";
import { ageChart, sparkline, trendChart } from "./site_charts.js";
import { callersLine, mark, placeOf, siteFrame, stackPart } from "./stack.js";

const FIRST_SITES = 10;

/** A shape for each, so that colour is never the only sign. */
export const SIGNS = { growing: "▲", lost: "◆", steady: "●", unknown: "○" };

/** @param {number} place Among the process's sites. */
export function revealSite(place) {
  const row = document.querySelectorAll("#sites .site")[place];
  if (row instanceof HTMLDetailsElement) {
    row.hidden = false;
    row.open = true;
    row.scrollIntoView();
    row.querySelector("summary")?.focus({ preventScroll: true });
  }
}

/** @param {{heap: string, type: string | null}} site */
export function heapMark({ heap, type }) {
  return type ? mark(`${type} in ${heap}`) : heap !== "malloc" && mark(`heap ${heap}`);
}

/**
 * @param {Report} report
 * @param {Site} site
 */
export function siteMarks(report, site) {
  const [thread] = site.threads;
  return [
    heapMark(site),
    site.suppressed && mark("suppressed"),
    siteFrame(report, site.stack)?.unloaded === true && mark("module unloaded"),
    thread?.exited === true && mark(`thread ${thread.name} exited`),
    site.size_note !== null && mark(site.size_note),
  ];
}

/** @param {ChainStep} step */
function chainItem({ name, count, object_bytes, field, gap }) {
  if (gap) {
    return html("li", {}, html("span", {}, `… ${countPhrase(count)} more`));
  }
  const size = object_bytes ? bytesPhrase(object_bytes) : "";
  return html(
    "li",
    {},
    html(
      "span",
      {},
      html("code", {}, `${count > 1 ? `${countPhrase(count)} × ` : ""}${name ?? "object"}`),
      html("small", {}, [size, field && `via ${field}`].filter(Boolean).join(", ")),
    ),
  );
}

/** @param {Root} root */
function rootLabel({ name, kind, module }) {
  return html(
    "span",
    {},
    html("code", {}, name ?? "root"),
    html("small", {}, module ? `${kind} in ${module}` : kind),
  );
}

/** @param {Details} details */
export function missingHoldersLine({ missing_holders: missing }) {
  return (
    missing &&
    html(
      "p",
      "holders",
      ...spaced(missing.sentence, missing.command && commandLine(missing.command)),
    )
  );
}

/**
 * @param {Details} details
 * @param {Site} site
 */
function holderPart(details, { holders, root, other_root, chain }) {
  const rootItem = root && html("li", "root", rootLabel(root));
  return html(
    "div",
    {},
    html("h3", {}, "Who holds it"),
    missingHoldersLine(details) ??
      html("p", "sentence", holders ?? "Not known: no search has seen these objects."),
    root && html("ol", "chain", rootItem, ...(chain ?? []).map(chainItem)),
    other_root && html("ol", "chain", html("li", "root", rootLabel(other_root))),
  );
}

/** @param {Site} site */
function threadPart({ threads, thread_count }) {
  return (
    threads.length > 0 &&
    html(
      "div",
      {},
      html("h3", {}, "Threads that made it"),
      html(
        "ul",
        "threads",
        ...threads.map(({ name, exited, share }) =>
          html(
            "li",
            {},
            html("code", {}, name),
            share !== null && ` ${percentPhrase(share)} `,
            exited && mark("exited"),
          ),
        ),
        thread_count > threads.length &&
          html("li", "note", `and ${thread_count - threads.length} more`),
      ),
    )
  );
}

/** @param {Site} site */
function siteFigures(site) {
  const survived = site.mean_collections_survived;
  return [
    site.objects > 0 && `About ${counted(Number(site.objects.toPrecision(3)), "object")}`,
    `${bytesPhrase(site.peak_bytes)} at its peak`,
    `${bytesPhrase(site.allocated_bytes)} allocated in all`,
    site.lost_bytes && `${bytesPhrase(site.lost_bytes)} lost`,
    survived && `survived ${survived.toFixed(1)} collections on average`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/**
 * @param {Report} report
 * @param {Details} details
 * @param {Site} site
 */
function siteBody(report, details, site) {
  const { ages } = site;
  const isWeighted = details.unit === "bytes";
  return html(
    "div",
    "body",
    isWeighted &&
      html(
        "div",
        "wide",
        html("p", {}, site.sentence),
        ...site.remarks.map((remark) => html("p", "sentence", remark)),
        note(siteFigures(site)),
      ),
    details.moments.length > 1 &&
      html(
        "div",
        {},
        html("h3", {}, isWeighted ? "Live bytes, with the 95% interval" : "Samples over time"),
        trendChart(details, site),
        details.judged_s && note("The verdict tests the grey stretch."),
      ),
    ages &&
      ages.bins.some((amount) => amount > 0) &&
      html(
        "div",
        {},
        html("h3", {}, `Ages of its objects at ${durationPhrase(ages.at_s)}`),
        ageChart(details.unit, ages),
        note("The oldest are on the right. An even leak has objects of every age."),
      ),
    html("div", "wide pair", holderPart(details, site), threadPart(site)),
    stackPart(
      report,
      site.stack_count > 1
        ? `Where it is made: the most telling of ${countPhrase(site.stack_count)} stacks`
        : "Where it is made",
      site.stack,
    ),
    site.lost_stack && stackPart(report, "The stack that loses the most", site.lost_stack),
  );
}

/**
 * @param {Report} report
 * @param {Details} details
 * @param {Site} site
 */
function siteRow(report, details, site) {
  const rate = site.verdict === "growing" ? site.growth_bytes_per_s : null;
  const callers = callersLine(report, site.stack);
  const row = disclosure(
    `row site ${site.verdict}`,
    [
      html("span", "verdict", `${SIGNS[site.verdict]} ${site.verdict}`),
      html(
        "span",
        "name",
        ...spaced(
          html("code", {}, site.site),
          html("span", "place", placeOf(siteFrame(report, site.stack))),
          site.distinction.includes("←") &&
            !callers.textContent?.includes(site.distinction) &&
            html("span", "place", site.distinction),
          ...siteMarks(report, site),
          site.replaces !== null && mark(`replaces ${site.replaces}`),
        ),
        callers,
      ),
      details.moments.length > 1 ? sparkline(details, site) : html("span", {}),
      html(
        "span",
        "amount",
        site.objects > 0 ? estimatePhrase(details.unit, site.size) : "none live",
        rate !== null && html("small", {}, ratePhrase(rate)),
      ),
      html("span", `reach ${site.reach}`, site.reach !== "unknown" && site.reach),
    ],
    () => siteBody(report, details, site),
  );
  row.querySelector("summary")?.addEventListener("click", () => {
    if (!row.open || choices().site === siteLabel(site)) {
      remember({ site: row.open ? "" : siteLabel(site), section: "" });
    }
  });
  return row;
}

/**
 * @param {Report} report
 * @param {Details} details
 */
export function sitesSection(report, details) {
  const { sites, site_count } = details;
  const rows = sites.map((site) => siteRow(report, details, site));
  const texts = sites.map((site) =>
    [
      site.site,
      site.holders,
      site.type,
      site.heap,
      ...site.stack.frames.flatMap((place) => [
        report.frames[place].function,
        report.frames[place].file,
      ]),
    ]
      .join("\n")
      .toLowerCase(),
  );
  const found = html("span", { class: "note", role: "status" });
  let limit = FIRST_SITES;
  const more = button("more", `Show all ${sites.length}`, () => {
    limit = Infinity;
    filter("");
    rows[FIRST_SITES].querySelector("summary")?.focus();
  });
  /** @param {string} wanted */
  function filter(wanted) {
    rows.forEach(
      (row, i) => (row.hidden = wanted ? !texts[i].includes(wanted) : i >= limit && !row.open),
    );
    const count = rows.filter((row) => !row.hidden).length;
    found.textContent = wanted && (count ? `${count} of ${rows.length}` : "No site matches.");
    more.hidden = wanted !== "" || rows.length <= limit;
  }
  const { site: chosen } = choices();
  const isFirstNews = sites[0].verdict === "growing" || details.unit === "samples";
  rows.forEach(
    (row, i) => (row.open = chosen ? siteLabel(sites[i]) === chosen : i === 0 && isFirstNews),
  );
  filter("");
  return section(
    "sites",
    "Sites",
    html("div", "controls", searchBox("Find a site", filter), found),
    html("div", "rows", ...rows),
    more,
    site_count > sites.length &&
      note(
        `The page leaves out ${counted(site_count - sites.length, "smaller site")}. To list them: `,
        commandLine(reportCommand(report, "--all")),
      ),
  );
}
