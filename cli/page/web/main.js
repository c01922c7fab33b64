// Puts the page together, for one process at a time.
import { button, fill, html, note } from "./dom.js";
import { flameSection } from "./flame.js";
import { functionsSection } from "./functions.js";
import { locksSection } from "./locks.js";
import { counted } from "./phrases.js";
import { SIGNS, sitesSection } from "./sites.js";
import { timelineSection } from "./timeline.js";
import { usageSection } from "./usage.js";
import { certaintySection, verdictSection } from "./verdicts.js";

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
 * @param {(process: Process) => void} show
 */
function processChooser({ processes, process_count }, show) {
  const hidden = process_count - processes.length;
  const growing = processes.filter(({ tone }) => tone === "growing").length;
  const chooser = html(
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
  chooser.addEventListener("change", () => show(processes[chooser.selectedIndex]));
  return html(
    "div",
    "controls processes",
    chooser,
    note(counted(process_count, "process"), growing > 0 && `, ${growing} growing`),
  );
}

function themeButton() {
  const { classList } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const toggle = button({}, "", () => setDark(!classList.contains("dark")));
  /** @param {boolean} isDark */
  function setDark(isDark) {
    classList.toggle("dark", isDark);
    toggle.textContent = isDark ? "Light" : "Dark";
  }
  system.addEventListener("change", () => setDark(system.matches));
  setDark(system.matches);
  return toggle;
}

/** @param {Report} report */
function showReport(report) {
  const [header, main] = document.querySelectorAll("header, main");
  const menu = html("nav", {});
  /** @param {Process} process */
  function show(process) {
    const sections = sectionsOf(report, process);
    document.title = `${process.command}: ${process.headline}`;
    fill(menu, ...sections.map(([name, part]) => part && html("a", { href: `#${part.id}` }, name)));
    fill(main, verdictSection(report, process), ...sections.map(([, part]) => part));
  }
  fill(
    header,
    html("strong", {}, "tenure"),
    menu,
    themeButton(),
    report.process_count > 1 && processChooser(report, show),
  );
  show(report.processes[0]);
}

showReport(JSON.parse(document.getElementById("data")?.textContent ?? ""));
