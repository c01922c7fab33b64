// Axes, lines and bands. Charts are drawn at their real width, so their text is never scaled.
import { fill, html, svg } from "./dom.js";
import { amountPhrase, countPhrase, durationPhrase } from "./phrases.js";

/** @typedef {(value: number) => number} Scale */

/**
 * @typedef {object} Axes
 * @property {string} label What the chart shows, for those who cannot see it.
 * @property {number} height
 * @property {[number, number]} seconds
 * @property {number} most
 * @property {(value: number) => string} phrase
 * @property {boolean} [isWhole] Whether ticks lie on whole numbers only.
 */

const MARGIN = { left: 58, right: 16, top: 10, bottom: 22 };

/**
 * @param {number} least
 * @returns {number} The next of 1, 2, 5, 10 and so on.
 */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** @param {number} least */
function timeStep(least) {
  const unit = [86400, 3600, 60].find((size) => least > size / 2) ?? 1;
  return unit * roundStep(Math.max(least / unit, unit > 1 ? 1 : 0));
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} step
 */
function ticks(from, to, step) {
  const first = Math.ceil(from / step - 1e-9);
  const count = Math.floor(to / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, i) => (first + i) * step);
}

/**
 * Where the times are too close for their phrases to differ, the later ones count from the first.
 * @param {number[]} times
 */
function timeLabels(times) {
  const labels = times.map(durationPhrase);
  return new Set(labels).size === labels.length
    ? labels
    : times.map((time, i) => (i ? `+${durationPhrase(time - times[0])}` : labels[0]));
}

/**
 * @param {Axes} axes
 * @param {number} width
 * @param {(x: Scale, y: Scale) => Element[]} draw
 */
function drawChart({ label, height, seconds: [from, to], most, phrase, isWhole }, width, draw) {
  const span = to - from || 1;
  const step = Math.max(isWhole ? 1 : 0, roundStep((most || 1) / (height / 36)));
  const top = Math.max(step, 1.04 * most);
  const right = width - MARGIN.right;
  const bottom = height - MARGIN.bottom;
  /** @type {Scale} */
  const x = (time) => MARGIN.left + ((time - from) / span) * (right - MARGIN.left);
  /** @type {Scale} */
  const y = (value) => bottom - (value / top) * (bottom - MARGIN.top);
  const levels = ticks(0, top, step).flatMap((value) => [
    svg("line", { class: "grid", x1: MARGIN.left, x2: right, y1: y(value), y2: y(value) }),
    svg(
      "text",
      { class: "level", x: MARGIN.left - 8, y: y(value) + 4 },
      value ? phrase(value).replace(/\.0 /, " ") : "0",
    ),
  ]);
  const marked = ticks(from, from + span, timeStep(span / Math.max(4.5, width / 90)));
  const times = timeLabels(marked).map((text, i) =>
    svg("text", { class: "time", x: x(marked[i]), y: height - 5 }, text),
  );
  return svg(
    "svg",
    { width, height, role: "img", "aria-label": label },
    ...levels,
    ...times,
    ...draw(x, y),
  );
}

/**
 * @param {Axes} axes
 * @param {(x: Scale, y: Scale) => Element[]} draw Called again whenever the width changes.
 */
export function chart(axes, draw) {
  const holder = html("div", "chart");
  holder.style.height = `${axes.height}px`;
  new ResizeObserver(() => {
    if (holder.clientWidth > 0) {
      fill(holder, drawChart(axes, holder.clientWidth, draw));
    }
  }).observe(holder);
  return holder;
}

/** @param {Unit} unit */
export function amountAxis(unit) {
  /** @param {number} amount */
  const phrase = (amount) => (unit === "bytes" ? amountPhrase(unit, amount) : countPhrase(amount));
  return { phrase, isWhole: true };
}

/**
 * From zero, unless the times start well after it, in a run of some length.
 * @param {number[]} times
 * @returns {[number, number]}
 */
export function timeSpan(times) {
  const first = times[0] ?? 0;
  const last = times.at(-1) ?? 0;
  return [first < last / 10 || first === last || last < 1 ? 0 : first, last];
}

/**
 * @param {number[]} xs
 * @param {number[]} ys
 */
function points(xs, ys) {
  return xs.map((x, i) => `${x.toFixed(1)},${ys[i].toFixed(1)}`);
}

/**
 * @param {string} classes
 * @param {number[]} xs
 * @param {number[]} ys
 */
export function line(classes, xs, ys) {
  return xs.length === 1
    ? svg("circle", { class: `line ${classes}`, cx: xs[0], cy: ys[0], r: 3 })
    : svg("polyline", { class: `line ${classes}`, points: points(xs, ys).join(" ") });
}

/**
 * A single moment gets a narrow column.
 * @param {string} classes
 * @param {number[]} xs
 * @param {number[]} lows
 * @param {number[]} highs
 * @returns {SVGPolygonElement}
 */
export function band(classes, xs, lows, highs) {
  if (xs.length === 1) {
    return band(classes, [xs[0] - 12, xs[0] + 12], [lows[0], lows[0]], [highs[0], highs[0]]);
  }
  const outline = [...points(xs, highs), ...points(xs, lows).reverse()];
  return svg("polygon", { class: classes, points: outline.join(" ") });
}
