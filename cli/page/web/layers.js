// Which sites get a layer of their own in the timeline, and in what order.
import { siteLabel } from "./labels.js";

// page.css has a shade for each.
const MAX_LAYERS = 8;
const MAX_GROWING_LAYERS = 5;

/** @typedef {{name: string, classes: string, amounts: number[], site?: Site}} Layer */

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
  return (
    amountsOf(site).reduce((sum, amount, i, all) => sum + Math.abs(amount - (all[i - 1] ?? 0)), 0) /
    heightOf(site)
  );
}

/**
 * From the bottom up. The growing sites rise from a level base, and the jagged ones lie on top,
 * where they shake no other.
 * @param {Details} details
 * @returns {Layer[]}
 */
export function layersOf({ sites, moments }) {
  const stacked = sites.filter((site) => site.adds_up && heightOf(site) > 0);
  const least = Math.max(0, ...stacked.map(heightOf)) / 100;
  const growing = stacked.filter((site) => site.verdict === "growing");
  const others = stacked.filter((site) => site.verdict !== "growing");
  const warm = growing.slice(0, MAX_GROWING_LAYERS);
  const cool = others
    .filter((site) => heightOf(site) >= least)
    .sort((a, b) => heightOf(b) - heightOf(a))
    .slice(0, MAX_LAYERS - warm.length)
    .sort((a, b) => jaggedness(a) - jaggedness(b));
  /** @type {(group: Site[], shade: string) => Layer[]} */
  const named = (group, shade) =>
    group.map((site, i) => ({
      name: siteLabel(site),
      classes: shade + i,
      amounts: amountsOf(site),
      site,
    }));
  /** @type {(group: Site[]) => number[]} */
  const sumOf = (group) =>
    moments.map((_, i) => group.reduce((sum, site) => sum + site.series[i][0], 0));
  const rest = sumOf(others.filter((site) => !cool.includes(site))).map(
    (amount, i) => amount + moments[i].rest,
  );
  return [
    ...named(warm, "warm"),
    {
      name: "other growing sites",
      classes: "warm-rest",
      amounts: sumOf(growing.slice(warm.length)),
    },
    ...named(cool, "cool"),
    { name: "other sites", classes: "rest", amounts: rest },
  ].filter((layer) => layer.amounts.some(Boolean));
}

/**
 * The parts of resident memory that lie on top of the sites.
 * @param {Details} details
 * @returns {Layer[]}
 */
export function layersWithoutSites({ moments }) {
  return [
    {
      name: "from before the attach",
      classes: "older",
      amounts: moments.map(({ older }) => older ?? 0),
    },
    {
      name: "free in the allocator",
      classes: "free",
      amounts: moments.map(({ free }) => free ?? 0),
    },
  ].filter((layer) => layer.amounts.some(Boolean));
}

/**
 * @param {Layer[]} layers
 * @param {number} count Of the moments.
 * @returns {number[][]} Where each layer starts, and then where the last one ends.
 */
export function floorsOf(layers, count) {
  const floors = [Array.from({ length: count }, () => 0)];
  layers.forEach((layer, i) =>
    floors.push(floors[i].map((floor, at) => floor + layer.amounts[at])),
  );
  return floors;
}
