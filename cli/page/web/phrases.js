// Amounts as people read them, in the style of the text report.

/** @param {number} count */
export function countPhrase(count) {
  return Math.round(count).toLocaleString("en-US");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${countPhrase(count)} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}

/** @param {number} bytes */
export function bytesPhrase(bytes, margin = 0) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  let unit = 0;
  for (; Math.abs(bytes) >= 999.5 && unit + 1 < units.length; unit++) {
    bytes /= 1000;
    margin /= 1000;
  }
  const decimals = unit > 0 && Math.abs(bytes) < 99.95 ? 1 : 0;
  const spread = margin >= (decimals ? 0.05 : 0.5) ? ` ± ${margin.toFixed(decimals)}` : "";
  return `${bytes.toFixed(decimals)}${spread} ${units[unit]}`;
}

/**
 * @param {Unit} unit
 * @param {number} amount
 */
export function amountPhrase(unit, amount) {
  return unit === "bytes" ? bytesPhrase(amount) : counted(amount, "sample");
}

/**
 * With few samples the interval is lopsided, and a margin would reach below zero.
 * @param {Unit} unit
 * @param {Estimate} estimate
 */
export function estimatePhrase(unit, [amount, low, high]) {
  const margin = (high - low) / 2;
  if (unit === "samples") {
    return amountPhrase(unit, amount);
  }
  return margin <= amount / 2 ? bytesPhrase(amount, margin) : `~ ${bytesPhrase(amount)}`;
}

/** @param {number} rate */
export function ratePhrase(rate) {
  return `+${bytesPhrase(rate)}/s`;
}

/** @param {number} share */
export function percentPhrase(share) {
  return share > 0 && share < 0.001 ? "under 0.1%" : `${Number((100 * share).toFixed(1))}%`;
}

/** @param {number} seconds */
export function durationPhrase(seconds) {
  /** @type {[number, string][]} */
  const units = [
    [86400, "days"],
    [3600, "h"],
    [60, "min"],
    [1, "s"],
    [1e-3, "ms"],
    [1e-6, "µs"],
    [1e-9, "ns"],
  ];
  // As in the text report: up to two minutes in seconds, and up to two days in hours.
  const place = units.findIndex(
    ([size]) => seconds >= (size === 60 || size === 86400 ? 2 : 1) * size,
  );
  const [size, name] = units[place] ?? [1, "s"];
  if (size <= 1) {
    return `${Number((seconds / size).toPrecision(3))} ${name}`;
  }
  const [partSize, partName] = units[place + 1];
  const parts = Math.floor((seconds % size) / partSize);
  return `${Math.floor(seconds / size)} ${name}${parts ? ` ${parts} ${partName}` : ""}`;
}

/**
 * A command that asks more of the same recording.
 * @param {Report} report
 * @param {string} options
 */
export function reportCommand(report, options) {
  const isPlain = /^[\w./+-]+$/.test(report.path);
  const path = isPlain ? report.path : `'${report.path.replaceAll("'", "'\\''")}'`;
  return ["tenure report", path, report.filters, options].filter(Boolean).join(" ");
}
