// One site's trend, and the ages of its objects.
import { amountAxis, band, chart, line, timeSpan } from "./chart.js";
import { svg } from "./dom.js";
import { amountPhrase, durationPhrase } from "./phrases.js";

const SITE_CHART_HEIGHT = 170;

/**
 * @param {Details} details
 * @param {Site} site
 */
export function sparkline(details, site) {
  const [width, height] = [96, 28];
  const times = details.moments.map((moment) => moment.time_s);
  const [from, to] = timeSpan(times);
  const most = Math.max(1, ...site.series.map(([amount]) => amount));
  const xs = times.map((time) => 4 + ((width - 8) * (time - from)) / (to - from || 1));
  const ys = site.series.map(([amount]) => height - 2 - ((height - 6) * amount) / most);
  return svg(
    "svg",
    { class: "sparkline", width, height, viewBox: `0 0 ${width} ${height}`, "aria-hidden": true },
    band(
      "interval",
      xs,
      xs.map(() => height - 2),
      ys,
    ),
    line("", xs, ys),
  );
}

/**
 * @param {Details} details
 * @param {Site} site
 */
export function trendChart({ moments, unit, judged_s }, site) {
  const times = moments.map((moment) => moment.time_s);
  const [amounts, lows, highs] = [0, 1, 2].map((part) => site.series.map((each) => each[part]));
  const most = Math.max(0, ...highs);
  const label = `${site.site} over time. ${site.sentence}`;
  const axes = { label, height: SITE_CHART_HEIGHT, seconds: timeSpan(times), most };
  return chart({ ...axes, ...amountAxis(unit) }, (x, y) => [
    ...(judged_s ? [band("judged", judged_s.map(x), [y(0), y(0)], [0, 0])] : []),
    band("interval", times.map(x), lows.map(y), highs.map(y)),
    line("", times.map(x), amounts.map(y)),
  ]);
}

/**
 * @param {Unit} unit
 * @param {NonNullable<Site["ages"]>} ages
 */
export function ageChart(unit, { oldest_s, bins }) {
  const step = oldest_s / bins.length;
  const texts = bins.map(
    (amount, i) =>
      `${durationPhrase(i * step)} to ${durationPhrase((i + 1) * step)} old: ${amountPhrase(unit, amount)}`,
  );
  const axes = { label: texts.join("; "), height: SITE_CHART_HEIGHT, most: Math.max(...bins) };
  return chart({ ...axes, seconds: [0, oldest_s], ...amountAxis(unit) }, (x, y) =>
    bins.map((amount, i) =>
      svg(
        "rect",
        {
          class: "bar",
          x: x(i * step) + 1,
          y: y(amount),
          width: Math.max(1, x(step) - x(0) - 2),
          height: y(0) - y(amount),
        },
        svg("title", {}, texts[i]),
      ),
    ),
  );
}
