// Puts the page together, for one process at a time.
import { choices, followAddress, goTo, linkTo, remember } from "./address.js";
import { control, fill, html, note } from "./dom.js";
import { flameSection } from "./flame.js";
import { functionsSection } from "./functions.js";
import { distinguishSites, siteLabel } from "./labels.js";
import { locksSection } from "./locks.js";
import { counted } from "./phrases.js";
import { revealSite, SIGNS, sitesSection } from "./sites.js";
import { themeButton } from "./theme.js";
import { timelineSection } from "./timeline.js";
import { usageSection } from "./usage.js";
import { certaintySection, verdictSection } from "./verdicts.js";
import { workersSection } from "./workers.js";

/**
 * @param {Report} report
 * @param {Process} process
 * @returns {[string, HTMLElement | null][]} Each with its name in the menu.
 */
function sectionsOf(report, process) {
  const { details } = process;
  return !details
    ? []
    : [
        ["Timeline", details.moments.length > 1 ? timelineSection(report, process, details) : null],
        ["Sites", details.sites.length > 0 ? sitesSection(report, details) : null],
        ["Flame graph", flameSection(report, details)],
        ["Functions", functionsSection(report, details)],
        ["Locks", locksSection(report, details)],
        ["Usage", usageSection(details)],
        ["Certainty", certaintySection(report, details)],
      ];
}

/**
 * @param {Report} report
 */
function processChooser({ processes, process_count }) {
  const hidden = process_count - processes.length;
  const growing = processes.filter(({ tone }) => tone === "growing").length;
  const chooser = control(
    "select",
    { "aria-label": "Process" },
    ...processes.map(({ tone, command, pid }) =>
      html(
        "option",
        {},
        `${SIGNS[tone]} ${command} (pid ${pid})${tone === "unknown" ? "" : `: ${tone}`}`,
      ),
    ),
    hidden > 0 && html("option", { disabled: "" }, `and ${counted(hidden, "more process")}`),
  );
  chooser.addEventListener("change", () => goTo({ process: processes[chooser.selectedIndex].id }));
  const summary = note(counted(process_count, "process"), growing > 0 && `, ${growing} growing`);
  return { chooser, part: html("div", "controls processes", chooser, summary) };
}

/**
 * A link may be older than the page, and must not seem to show what it asked for.
 * @param {Process} process The one that is shown.
 */
function staleLinkNotice({ id, details }) {
  const { process, site } = choices();
  const lacksSite = site && !details?.sites.some((each) => siteLabel(each) === site);
  const lacking = process && process !== id ? `process ${process}` : lacksSite && `site ${site}`;
  return lacking
    ? html(
        "p",
        { class: "notice", role: "alert" },
        `The link asks for the ${lacking}, which is not on this page.`,
      )
    : null;
}

/** @param {Process} process */
function scrollToChoice({ details }) {
  const { section, site } = choices();
  const part = section && document.getElementById(section);
  if (part) {
    part.tabIndex = -1;
    part.scrollIntoView();
    part.focus({ preventScroll: true });
  } else if (site && details) {
    revealSite(details.sites.findIndex((each) => siteLabel(each) === site));
  } else {
    scrollTo(0, 0);
  }
}

/** @param {Report} report */
function showReport(report) {
  const [header, main] = document.querySelectorAll("header, main");
  const menu = html("nav", {});
  const { chooser, part } = processChooser(report);
  const isOneOfMany = report.process_count > 1;

  /** @param {Process} process */
  function draw(process) {
    const notice = staleLinkNotice(process);
    if (notice) {
      remember({ site: "", range: "", section: "" });
    }
    if (isOneOfMany || choices().process) {
      remember({ process: process.id });
    }
    const sections = sectionsOf(report, process);
    document.title = `${process.command}: ${process.headline}`;
    chooser.selectedIndex = report.processes.indexOf(process);
    fill(menu, ...sections.map(([name, each]) => each && linkTo({ section: each.id }, name)));
    fill(
      main,
      notice,
      workersSection(report, process),
      verdictSection(report, process),
      ...sections.map(([, each]) => each),
    );
  }

  report.processes.forEach(({ details }) => distinguishSites(report, details?.sites ?? []));
  fill(header, html("strong", {}, "tenure"), menu, themeButton(), isOneOfMany && part);
  followAddress((before) => {
    const process =
      report.processes.find(({ id }) => id === choices().process) ?? report.processes[0];
    if (!before || before.process !== choices().process) {
      draw(process);
    }
    scrollToChoice(process);
  });
}

showReport(JSON.parse(document.getElementById("data")?.textContent ?? ""));
