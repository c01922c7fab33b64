// Live bytes by site over time, stacked against resident memory, with a moment or a range to choose.
import { choices, linkTo, remember } from "./address.js";
import { amountAxis, band, chart, line, timeSpan } from "./chart.js";
import { commandLine } from "./clipboard.js";
import { control, fill, html, note, section, setAttributes, svg } from "./dom.js";
import { floorsOf, layersOf, layersWithoutSites } from "./layers.js";
import { amountPhrase, durationPhrase, estimatePhrase, reportCommand } from "./phrases.js";
import { SIGNS } from "./sites.js";

/** @typedef {import("./layers.js").Layer} Layer */
/** @typedef {{from: number, to: number}} Choice Places among the moments; equal for just one. */

/**
 * Its name inside it, near the end, if it is thick enough there.
 * @param {Layer} layer
 * @param {number[]} xs
 * @param {number[]} lows
 * @param {number[]} highs
 */
function layerLabel({ name, site }, xs, lows, highs) {
  const text = site?.verdict === "growing" ? `${SIGNS.growing} ${name}` : name;
  for (let end = xs.length - 2; end > 0; end--) {
    const start = xs.findLastIndex((x) => x < xs[end] - 7.5 * text.length);
    const top = Math.max(...highs.slice(start, end + 1));
    const bottom = Math.min(...lows.slice(start, end + 1));
    if (start >= 0 && bottom - top >= 13) {
      return [svg("text", { class: "label", x: xs[end] - 2, y: (top + bottom) / 2 + 4 }, text)];
    }
  }
  return [];
}

/**
 * @param {Details} details
 * @param {Layer[]} layers
 * @param {Choice} choice
 */
function legendRows(details, layers, { from, to }) {
  const { moments, unit } = details;
  /** @param {Omit<Layer, "amounts"> & {amounts: (number | null)[]}} layer */
  function row({ name, classes, amounts, site }) {
    const [before, after] = [amounts[from], amounts[to]];
    const change = before === null || after === null ? null : after - before;
    const title = site?.verdict === "growing" ? `${SIGNS.growing} ${name}` : name;
    return html(
      "tr",
      {},
      html(
        "th",
        { scope: "row" },
        html("span", `swatch ${classes}`),
        site ? linkTo({ site: name, section: "" }, title) : title,
      ),
      html(
        "td",
        {},
        after === null
          ? "unknown"
          : site && after
            ? estimatePhrase(unit, site.series[to])
            : amountPhrase(unit, after),
      ),
      from < to &&
        html(
          "td",
          {},
          change !== null && `${change < 0 ? "−" : "+"}${amountPhrase(unit, Math.abs(change))}`,
        ),
    );
  }
  const residents = moments.map((moment) => moment.resident);
  return [
    html(
      "tr",
      {},
      html("td", {}),
      html("th", { scope: "col" }, `at ${durationPhrase(moments[to].time_s)}`),
      from < to && html("th", { scope: "col" }, `since ${durationPhrase(moments[from].time_s)}`),
    ),
    residents.some(Boolean) && row({ name: "resident", classes: "resident", amounts: residents }),
    ...layers.map(row).reverse(),
  ];
}

/**
 * A click chooses a moment, and a drag a range. So do the arrow keys, without and with Shift.
 * @param {HTMLElement} plot
 * @param {number} count Of the moments.
 * @param {Choice} first
 * @param {(event: PointerEvent) => number} momentAt
 * @param {(choice: Choice, current: number) => void} choose
 */
function listenForChoices(plot, count, first, momentAt, choose) {
  let [anchor, current] = [first.from, first.to];
  /**
   * @param {number} place
   * @param {boolean} widens
   */
  function moveTo(place, widens) {
    current = Math.max(0, Math.min(count - 1, place));
    anchor = widens ? anchor : current;
    choose({ from: Math.min(anchor, current), to: Math.max(anchor, current) }, current);
  }
  plot.addEventListener("pointerdown", (event) => {
    plot.setPointerCapture(event.pointerId);
    moveTo(momentAt(event), event.shiftKey);
  });
  plot.addEventListener("pointermove", (event) => {
    if (plot.hasPointerCapture(event.pointerId)) {
      moveTo(momentAt(event), true);
    }
  });
  plot.addEventListener("keydown", (event) => {
    const place = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: count - 1 }[
      event.key
    ];
    if (place !== undefined) {
      event.preventDefault();
      moveTo(place, event.shiftKey);
    }
  });
  moveTo(current, true);
}

/**
 * @param {Report} report
 * @param {number} pid
 * @param {number[]} times
 * @param {Choice} choice
 */
function commandFor(report, pid, times, { from, to }) {
  const [since, until] = [times[from] - 0.001, times[to] + 0.001].map((time) =>
    Math.max(0, time).toFixed(3),
  );
  const range = from < to ? `--since ${since}s --until ${until}s` : `--at ${until}s`;
  return reportCommand(report, report.process_count > 1 ? `--pid ${pid} ${range}` : range);
}

/**
 * A report on one moment judges the run up to it.
 * @param {Details} details
 * @param {Choice} choice
 */
function shortRangeWarning({ moments, unit }, { from, to }) {
  const start = from < to ? from : 0;
  return (
    unit === "bytes" &&
    moments[start].judged_ranges[to - start] !== "1" &&
    html(
      "strong",
      "caution",
      from < to
        ? "This range is too short for a verdict"
        : "The run up to here is too short for a verdict",
      ", so the report will only give sizes. ",
    )
  );
}

/**
 * The address has times, as in "2.5" or "2.5..7", so that it outlasts a page with other moments.
 * @param {number[]} times
 * @param {number} usual
 * @returns {Choice}
 */
function choiceInAddress(times, usual) {
  const places = (choices().range?.split("..") ?? [])
    .map(parseFloat)
    .filter(Number.isFinite)
    .map((wanted) => nearest(times, wanted));
  return places.length > 0
    ? { from: Math.min(...places), to: Math.max(...places) }
    : { from: usual, to: usual };
}

/**
 * @param {number[]} values
 * @param {number} wanted
 */
function nearest(values, wanted) {
  const distances = values.map((value) => Math.abs(value - wanted));
  return distances.indexOf(Math.min(...distances));
}

/**
 * @param {Report} report
 * @param {number} pid
 * @param {Details} details
 * @param {boolean} showsResident
 */
function timelineParts(report, pid, details, showsResident) {
  const { moments, unit } = details;
  const times = moments.map((moment) => moment.time_s);
  const first = Math.max(
    0,
    times.findLastIndex((time) => time <= details.profile.at_s),
  );
  const layers = [...layersOf(details), ...(showsResident ? layersWithoutSites(details) : [])];
  const floors = floorsOf(layers, moments.length);
  const measured = moments.filter((moment) => showsResident && moment.resident !== null);
  const residents = measured.map((moment) => moment.resident ?? 0);
  const marker = svg("rect", { class: "choice", y: 0 });
  const legend = html("table", "legend");
  const command = html("p", { class: "note", role: "status" });
  let xs = times;
  let chosen = choiceInAddress(times, first);
  const placeMarker = () =>
    setAttributes(marker, {
      x: xs[chosen.from],
      width: Math.max(1, xs[chosen.to] - xs[chosen.from]),
    });

  const most = Math.max(...residents, ...floors[layers.length]);
  const plot = chart(
    {
      label: "The sites, stacked",
      height: 300,
      seconds: timeSpan(times),
      most,
      ...amountAxis(unit),
    },
    (x, y) => {
      xs = times.map(x);
      const edges = floors.map((floor) => floor.map(y));
      return [
        ...layers.map((layer, i) =>
          fill(
            band(`layer ${layer.classes}`, xs, edges[i], edges[i + 1]),
            svg("title", {}, layer.name),
          ),
        ),
        line(
          "resident",
          measured.map((moment) => x(moment.time_s)),
          residents.map(y),
        ),
        ...layers.flatMap((layer, i) => layerLabel(layer, xs, edges[i], edges[i + 1])),
        setAttributes(placeMarker(), { height: y(0) }),
      ];
    },
  );
  setAttributes(plot, {
    tabindex: 0,
    role: "slider",
    "aria-label": "Moment",
    "aria-valuemin": 0,
    "aria-valuemax": times.length - 1,
  });

  /** @param {PointerEvent} event */
  const momentAt = (event) => nearest(xs, event.clientX - plot.getBoundingClientRect().left);
  listenForChoices(plot, times.length, chosen, momentAt, (choice, current) => {
    const { from, to } = choice;
    const isUsual = from === first && to === first;
    if (from !== chosen.from || to !== chosen.to) {
      const range = from < to ? `${times[from]}..${times[to]}` : `${times[to]}`;
      remember({ range: isUsual ? "" : range, section: "timeline" });
    }
    chosen = choice;
    placeMarker();
    setAttributes(plot, {
      "aria-valuenow": current,
      "aria-valuetext": durationPhrase(times[current]),
    });
    fill(legend, ...legendRows(details, layers, choice));
    fill(
      command,
      ...(isUsual
        ? ["Click for a moment, or drag for a range. By keyboard: ← → and Shift."]
        : [
            shortRangeWarning(details, choice),
            "To report on just that: ",
            commandLine(commandFor(report, pid, times, choice)),
          ]),
    );
  });
  return [html("div", "beside", plot, legend), command];
}

/**
 * @param {Report} report
 * @param {Process} process
 * @param {Details} details
 */
export function timelineSection(report, { pid, tone }, details) {
  const mostResident = Math.max(...details.moments.map((moment) => moment.resident ?? 0));
  const mostLive = Math.max(...floorsOf(layersOf(details), details.moments.length).flat());
  const holder = html("div", {});
  const box = control("input", { type: "checkbox" });
  const draw = () => fill(holder, ...timelineParts(report, pid, details, box.checked));
  // Unless it is the news, resident memory must not flatten the sites.
  const isUsuallyShown =
    mostLive > mostResident / 10 ||
    (details.was_attached && details.sites.some((site) => site.replaces !== null)) ||
    (tone === "growing" && details.sites[0]?.verdict !== "growing");
  box.checked = choices().resident ? choices().resident === "1" : isUsuallyShown;
  box.addEventListener("change", () => {
    remember({ resident: box.checked ? "1" : "0", section: "timeline" });
    draw();
  });
  return section(
    "timeline",
    details.was_attached
      ? "Live memory since the attach"
      : details.unit === "bytes"
        ? "Live memory over time"
        : "Samples over time",
    mostResident > 0 && html("label", {}, box, " Against resident memory"),
    draw(),
    details.profile.total !== null && note(details.profile.total),
    details.sites.some((site) => !site.adds_up) &&
      note(
        "A heap that is carved from another counts as its ",
        "parent's sites, here and in the flame graph. Its own are in the list below.",
      ),
  );
}
