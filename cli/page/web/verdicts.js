// The answer at the top, and how far it can be trusted.
import { linkTo } from "./address.js";
import { siteCards } from "./cards.js";
import { commandLine } from "./clipboard.js";
import { html, note, section } from "./dom.js";
import { waitsLine } from "./locks.js";
import { counted, reportCommand } from "./phrases.js";
import { missingHoldersLine, SIGNS } from "./sites.js";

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
    note(
      ending,
      started &&
        ` · ${details.was_attached ? "attached" : "started"} ${started.slice(0, 16).replace("T", " ")} UTC`,
    ),
    html("h1", {}, html("span", { "aria-hidden": true }, SIGNS[tone]), " ", headline),
    report.filters !== null && html("p", {}, "Only ", html("code", {}, report.filters)),
    details && siteCards(report, details),
    details && missingHoldersLine(details),
    ...remarks.map((remark) => html("p", "sentence", remark)),
    details?.locks ? waitsLine(details.locks) : null,
    details
      ? note(
          details.unit === "bytes" && `${details.certainty[0]} `,
          linkTo(
            { section: "certainty" },
            report.warning_count ? counted(report.warning_count, "warning") : "How sure is this?",
          ),
        )
      : html(
          "p",
          {},
          "To stay small, the page has no more about this process. For a page of its own: ",
          commandLine(reportCommand(report, `--pid ${pid} --html FILE`)),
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
