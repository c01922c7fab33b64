// Which code waits for locks, and when the longest waits were.
import { linkTo } from "./address.js";
import { chart, line, timeSpan } from "./chart.js";
import { disclosure, html, meter, note, section, spaced, svg } from "./dom.js";
import { counted, durationPhrase } from "./phrases.js";
import { placeOf, siteFrame, stackPart } from "./stack.js";

/** @param {LockSite} site */
function lockName({ kind, lock, lock_name }) {
  return lock === null
    ? [`${kind ?? "lock"} (one of many)`]
    : [`${kind ?? "lock"} ${lock_name ? "" : "at "}`, html("code", {}, lock_name ?? lock)];
}

/** @param {Locks} locks */
function waitsSentence({ waits, wait_s }) {
  return waits
    ? `${counted(waits, "wait")} for locks took ${durationPhrase(wait_s)} over all threads.`
    : "No thread waited for a lock.";
}

/**
 * For the first screen.
 * @param {Locks} locks
 */
export function waitsLine(locks) {
  const [most] = locks.sites;
  return html(
    "p",
    "waits",
    waitsSentence(locks),
    ...(most
      ? [
          ` The most, ${durationPhrase(most.wait_s)}, was in `,
          linkTo({ section: "locks" }, html("code", {}, most.site)),
          ", for the ",
          ...lockName(most),
          ".",
        ]
      : []),
  );
}

/**
 * @param {Report} report
 * @param {LockSite} site
 * @param {number} total_s
 */
function lockRow(report, site, total_s) {
  const longest = site.longest_s === null ? "" : `, longest ${durationPhrase(site.longest_s)}`;
  return disclosure(
    "row lock",
    [
      html(
        "span",
        "name",
        ...spaced(
          html("code", {}, site.site),
          html("span", "place", placeOf(siteFrame(report, site.stack))),
          site.caller !== null && html("span", "place", `for ${site.caller}`),
          html("span", "place", "on the ", ...lockName(site)),
        ),
      ),
      meter(site.wait_s / total_s),
      html(
        "span",
        "amount",
        durationPhrase(site.wait_s),
        html("small", {}, counted(site.waits, "wait"), longest),
      ),
    ],
    () => html("div", "body", stackPart(report, "Where it waits", site.stack)),
  );
}

/**
 * @param {Details} details
 * @param {Locks["long_waits"]} waits
 */
function longWaitChart({ moments }, waits) {
  const times = [...moments, ...waits].map((each) => each.time_s).sort((a, b) => a - b);
  const axes = { label: "The longest waits over time", height: 170, seconds: timeSpan(times) };
  return chart({ ...axes, most: waits[0].wait_s, phrase: durationPhrase }, (x, y) =>
    waits.flatMap(({ site, thread, time_s, wait_s }) => [
      line("", [x(time_s), x(time_s)], [y(0), y(wait_s)]),
      svg(
        "circle",
        { class: "bar", cx: x(time_s), cy: y(wait_s), r: 4 },
        svg("title", {}, `${site}: thread ${thread} waited ${durationPhrase(wait_s)}`),
      ),
    ]),
  );
}

/**
 * @param {Report} report
 * @param {Details} details
 */
export function locksSection(report, details) {
  const { locks } = details;
  if (!locks) {
    return null;
  }
  const hidden = locks.site_count - locks.sites.length;
  return section(
    "locks",
    "Locks",
    html("p", {}, waitsSentence(locks)),
    html("div", "rows", ...locks.sites.map((site) => lockRow(report, site, locks.wait_s))),
    hidden > 0 && note(`The page leaves out ${counted(hidden, "site")} that waited less.`),
    locks.dropped > 0 && note(`No site is known for ${counted(locks.dropped, "wait")}.`),
    ...(locks.long_waits.length > 0
      ? [
          html("h3", {}, "The longest single waits, by when they began"),
          longWaitChart(details, locks.long_waits),
        ]
      : []),
  );
}
