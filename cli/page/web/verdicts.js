// The answer at the top, and how far it can be trusted.
import { button, html, note, section } from "./dom.js";
import { bytesPhrase, counted, estimatePhrase, ratePhrase, reportCommand } from "./phrases.js";
import { revealSite, SIGNS, siteMarks } from "./sites.js";
import { callersLine, placeOf, siteFrame } from "./stack.js";

const MAX_FINDINGS = 3;

/**
 * @param {Unit} unit
 * @param {Site} site
 * @returns {[tone: string, figure: string, remark: string]}
 */
function gistOf(unit, site) {
  const size = estimatePhrase(unit, site.size);
  if (unit === "samples") {
    return ["unknown", size, ""];
  }
  return site.verdict === "growing"
    ? ["growing", `${SIGNS.growing} ${ratePhrase(site.growth_bytes_per_s ?? 0)}`, `${size} live`]
    : [
        "lost",
        `${SIGNS.lost} ${bytesPhrase(site.lost_bytes ?? 0)} lost`,
        site.verdict === "steady" ? "not growing" : "",
      ];
}

/**
 * @param {Report} report
 * @param {Details} details
 * @param {Site} site
 */
function finding(report, details, site) {
  const [tone, figure, remark] = gistOf(details.unit, site);
  return html(
    "li",
    tone,
    html("p", "figure", html("strong", {}, figure), html("span", "note", remark)),
    html(
      "p",
      "name",
      button("link", html("code", {}, site.site), () => revealSite(details.sites.indexOf(site))),
      html("span", "place", placeOf(siteFrame(report, site.stack))),
      ...siteMarks(report, site),
    ),
    site.holders === null ? callersLine(report, site.stack) : html("p", "sentence", site.holders),
    ...site.remarks.map((text) => note(text)),
  );
}

/**
 * @param {Report} report
 * @param {Details} details
 */
function findings(report, details) {
  const growing = details.sites.filter((site) => site.verdict === "growing");
  const losing = details.sites
    .filter((site) => site.verdict !== "growing" && site.lost_bytes && !site.suppressed)
    .sort((a, b) => (b.lost_bytes ?? 0) - (a.lost_bytes ?? 0));
  const sampled = details.unit === "samples" ? details.sites : [];
  const shown = [...sampled, ...growing, ...(details.is_loss_notable ? losing : [])].slice(
    0,
    MAX_FINDINGS,
  );
  return (
    shown.length > 0 &&
    html("ul", "findings", ...shown.map((site) => finding(report, details, site)))
  );
}

/**
 * @param {Report} report
 * @param {Process} process
 */
export function verdictSection(report, { details, tone, headline, command, pid }) {
  const [ending, ...remarks] = details?.heading ?? [`${command} (pid ${pid})`];
  const started = details && new Date(1000 * details.started_unix_s).toISOString();
  return html(
    "section",
    { id: "verdict", class: tone },
    note(ending, started && ` · started ${started.slice(0, 16).replace("T", " ")} UTC`),
    html("h1", {}, html("span", { "aria-hidden": true }, SIGNS[tone]), headline),
    report.filters !== null && html("p", {}, "Only ", html("code", {}, report.filters)),
    details && findings(report, details),
    ...remarks.map((remark) => html("p", "sentence", remark)),
    details
      ? note(
          details.unit === "bytes" && `${details.certainty[0]} `,
          html(
            "a",
            { href: "#certainty" },
            report.warning_count ? counted(report.warning_count, "warning") : "How sure is this?",
          ),
        )
      : html(
          "p",
          {},
          "To stay small, the page has no more about this process. For a page of its own: ",
          html("code", {}, reportCommand(report, `--pid ${pid} --html FILE`)),
        ),
  );
}

/**
 * @param {Report} report
 * @param {Details} details
 */
export function certaintySection(report, details) {
  const hidden = report.warning_count - report.warnings.length;
  return section(
    "certainty",
    "How sure is this?",
    html(
      "ul",
      "remarks",
      ...details.certainty.map((sentence) => html("li", {}, sentence)),
      details.sites.length > 0 &&
        html(
          "li",
          {},
          report.has_source
            ? "Source lines are shown only where the build id matched, and the file is no newer than the build."
            : "Source lines were left out.",
        ),
      ...report.warnings.map((warning) => html("li", {}, html("strong", {}, "Warning: "), warning)),
      hidden > 0 && html("li", {}, `The text report has ${counted(hidden, "more warning")}.`),
    ),
  );
}
