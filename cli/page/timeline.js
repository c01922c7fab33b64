// Live bytes by site over time, stacked against resident memory, with a moment or a range to choose.
import { amountAxis, band, chart, line, timeSpan } from "./chart.js";
import { button, fill, html, note, section, setAttributes, svg } from "./dom.js";
import { amountPhrase, durationPhrase, estimatePhrase, reportCommand } from "./phrases.js";
import { revealSite, SIGNS } from "./sites.js";

// page.css has a shade for each.
const MOST_LAYERS = 8;
const MOST_GROWING_LAYERS = 5;

/** @typedef {{name: string, classes: string, amounts: number[], site?: Site}} Layer */
/** @typedef {{from: number, to: number}} Choice Places among the moments; equal for just one. */

/** @param {Site} site */
function amountsOf(site) {
  return site.series.map(([amount]) => amount);
}

/** @param {Site} site */
function heightOf(site) {
  return Math.max(...amountsOf(site));
}

/** @param {Site} site */
function jaggedness(site) {
  return amountsOf(site).reduce((sum, amount, i, all) => sum + Math.abs(amount - (all[i - 1] ?? 0)), 0) / heightOf(site);
}

/**
 * From the bottom up. The growing sites rise from a level base, and the jagged ones lie on top,
 * where they shake no other.
 * @param {Details} details
 * @returns {Layer[]}
 */
function layersOf({ sites, moments }) {
  const stacked = sites.filter((site) => site.adds_up && heightOf(site) > 0);
  const least = Math.max(0, ...stacked.map(heightOf)) / 100;
  const growing = stacked.filter((site) => site.verdict === "growing");
  const others = stacked.filter((site) => site.verdict !== "growing");
  const warm = growing.slice(0, MOST_GROWING_LAYERS);
  const cool = others.filter((site) => heightOf(site) >= least).sort((a, b) => heightOf(b) - heightOf(a))
    .slice(0, MOST_LAYERS - warm.length).sort((a, b) => jaggedness(a) - jaggedness(b));
  /** @type {(group: Site[], shade: string) => Layer[]} */
  const named = (group, shade) =>
    group.map((site, i) => ({ name: site.site, classes: shade + i, amounts: amountsOf(site), site }));
  /** @type {(group: Site[]) => number[]} */
  const sumOf = (group) => moments.map((_, i) => group.reduce((sum, site) => sum + site.series[i][0], 0));
  const rest = sumOf(others.filter((site) => !cool.includes(site))).map((amount, i) => amount + moments[i].rest);
  return [
    ...named(warm, "warm"),
    { name: "other growing sites", classes: "warm-rest", amounts: sumOf(growing.slice(warm.length)) },
    ...named(cool, "cool"),
    { name: "other sites", classes: "rest", amounts: rest },
  ].filter((layer) => layer.amounts.some(Boolean));
}

/**
 * @param {Layer[]} layers
 * @param {number} count Of the moments.
 * @returns {number[][]} Where each layer starts, and then where the last one ends.
 */
function floorsOf(layers, count) {
  const floors = [Array.from({ length: count }, () => 0)];
  layers.forEach((layer, i) => floors.push(floors[i].map((floor, at) => floor + layer.amounts[at])));
  return floors;
}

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
    return html("tr", {},
      html("th", { scope: "row", title: name }, html("span", `swatch ${classes}`),
        site ? button("link", title, () => revealSite(details.sites.indexOf(site))) : title),
      html("td", {}, after === null ? "unknown"
        : site && after ? estimatePhrase(unit, site.series[to]) : amountPhrase(unit, after)),
      from < to && html("td", {},
        change !== null && `${change < 0 ? "−" : "+"}${amountPhrase(unit, Math.abs(change))}`));
  }
  const residents = moments.map((moment) => moment.resident);
  return [
    html("tr", {}, html("td", {}),
      html("th", { scope: "col" }, `at ${durationPhrase(moments[to].time_s)}`),
      from < to && html("th", { scope: "col" }, `since ${durationPhrase(moments[from].time_s)}`)),
    residents.some(Boolean) && row({ name: "resident", classes: "resident", amounts: residents }),
    ...layers.map(row).reverse(),
  ];
}

/**
 * A click chooses a moment, and a drag a range. So do the arrow keys, without and with Shift.
 * @param {HTMLElement} plot
 * @param {number} count Of the moments.
 * @param {(event: PointerEvent) => number} momentAt
 * @param {(choice: Choice, current: number) => void} choose
 */
function listenForChoices(plot, count, momentAt, choose) {
  let anchor = count - 1;
  let current = anchor;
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
    const place = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: count - 1 }[event.key];
    if (place !== undefined) {
      event.preventDefault();
      moveTo(place, event.shiftKey);
    }
  });
  moveTo(current, false);
}

/**
 * @param {Report} report
 * @param {number} pid
 * @param {number[]} times
 * @param {Choice} choice
 */
function commandFor(report, pid, times, { from, to }) {
  const [since, until] = [times[from] - 0.001, times[to] + 0.001].map((time) => Math.max(0, time).toFixed(3));
  const range = from < to ? `--since ${since}s --until ${until}s` : `--at ${until}s`;
  return reportCommand(report, report.process_count > 1 ? `--pid ${pid} ${range}` : range);
}

/**
 * @param {Report} report
 * @param {number} pid
 * @param {Details} details
 */
export function timelineSection(report, pid, details) {
  const { moments, unit } = details;
  const times = moments.map((moment) => moment.time_s);
  const layers = layersOf(details);
  const floors = floorsOf(layers, moments.length);
  const measured = moments.filter((moment) => moment.resident !== null);
  const residents = measured.map((moment) => moment.resident ?? 0);
  const title = unit === "bytes" ? "Live memory over time" : "Samples over time";
  const marker = svg("rect", { class: "choice", y: 0 });
  const legend = html("table", "legend");
  const command = html("p", { class: "note", role: "status" });
  let xs = times;
  let chosen = { from: 0, to: 0 };
  const placeMarker = () =>
    setAttributes(marker, { x: xs[chosen.from], width: Math.max(1, xs[chosen.to] - xs[chosen.from]) });

  const most = Math.max(...residents, ...floors[layers.length]);
  const plot = chart({ label: title, height: 300, seconds: timeSpan(times), most, ...amountAxis(unit) }, (x, y) => {
    xs = times.map(x);
    const edges = floors.map((floor) => floor.map(y));
    return [
      ...layers.map((layer, i) =>
        fill(band(`layer ${layer.classes}`, xs, edges[i], edges[i + 1]), svg("title", {}, layer.name))),
      line("resident", measured.map((moment) => x(moment.time_s)), residents.map(y)),
      ...layers.flatMap((layer, i) => layerLabel(layer, xs, edges[i], edges[i + 1])),
      setAttributes(placeMarker(), { height: y(0) }),
    ];
  });
  setAttributes(plot, {
    tabindex: 0, role: "slider", "aria-label": "Moment", "aria-valuemin": 0, "aria-valuemax": times.length - 1,
  });

  /** @param {PointerEvent} event */
  function momentAt(event) {
    const distances = xs.map((x) => Math.abs(event.clientX - plot.getBoundingClientRect().left - x));
    return distances.indexOf(Math.min(...distances));
  }
  listenForChoices(plot, times.length, momentAt, (choice, current) => {
    chosen = choice;
    placeMarker();
    setAttributes(plot, { "aria-valuenow": current, "aria-valuetext": durationPhrase(times[current]) });
    fill(legend, ...legendRows(details, layers, choice));
    fill(command, ...(choice.from === times.length - 1
      ? ["Click for a moment, or drag for a range. By keyboard: ← → and Shift."]
      : ["To report on just that: ", html("code", {}, commandFor(report, pid, times, choice))]));
  });
  return section("timeline", title,
    html("div", "beside", plot, legend), command,
    details.sites.some((site) => !site.adds_up) && note("A heap that is carved from another counts as its ",
      "parent's sites, here and in the flame graph. Its own are in the list below."));
}
