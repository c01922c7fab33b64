// Time and memory over the run, as the kernel counts them.
import { band, chart, line, timeSpan } from "./chart.js";
import { html, note, section, svg } from "./dom.js";
import { bytesPhrase, counted, durationPhrase } from "./phrases.js";

/** @type {[string, string, (value: number) => string][]} */
const METRICS = [
  ["resident", "Resident memory", bytesPhrase],
  ["data", "Private writable memory", bytesPhrase],
  ["virtual", "Address space", bytesPhrase],
  ["cores", "Busy cores", (cores) => String(Number(cores.toPrecision(2)))],
  ["user", "CPU time in the program", durationPhrase],
  ["system", "CPU time in the kernel", durationPhrase],
];

/**
 * @param {UsageSeries} series
 * @param {(typeof METRICS)[number]} metric
 */
function metricChart({ snapshots, profiler }, [name, title, phrase]) {
  const known = snapshots.filter((snapshot) => snapshot.values[name] !== null);
  const times = known.map((snapshot) => snapshot.time_s);
  const values = known.map((snapshot) => snapshot.values[name] ?? 0);
  const most = Math.max(...values);
  const range = `${phrase(Math.min(...values))} to ${phrase(most)}`;
  const axes = { label: `${title}: ${range}`, height: 130, seconds: timeSpan(times), most, phrase };
  return (
    known.length > 0 &&
    html(
      "div",
      {},
      html("h3", {}, title, " ", html("span", "note", range)),
      chart(axes, (x, y) => [
        band(
          "interval",
          times.map(x),
          times.map(() => y(0)),
          values.map(y),
        ),
        line("", times.map(x), values.map(y)),
        ...(profiler ? known : []).map((snapshot, i) =>
          svg(
            "circle",
            { class: "bar", cx: x(times[i]), cy: y(values[i]), r: 3 },
            svg("title", {}, `${snapshot.title}: ${phrase(values[i])}`),
          ),
        ),
      ]),
    )
  );
}

/** @param {UsageSeries} series */
function seriesPart(series) {
  const { profiler, snapshots, snapshot_count } = series;
  return html(
    "div",
    {},
    profiler !== "" && html("p", {}, "Snapshots of the profiler ", html("code", {}, profiler)),
    html("div", "metrics", ...METRICS.map((metric) => metricChart(series, metric))),
    snapshot_count > snapshots.length &&
      note(`${snapshots.length} of ${counted(snapshot_count, "snapshot")}, evenly spread.`),
  );
}

/** @param {Details} details */
export function usageSection({ usage: { series, series_count } }) {
  const hidden = series_count - series.length;
  const charted = series.filter(({ snapshots, profiler }) => snapshots.length > 1 || profiler);
  return charted.length === 0
    ? null
    : section(
        "usage",
        "Usage",
        ...charted.map(seriesPart),
        hidden > 0 && note(`The page leaves out ${counted(hidden, "more profiler")}.`),
      );
}
