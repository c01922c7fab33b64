// Names that tell apart the sites of one function.
import { placeOf, siteFrame } from "./stack.js";

/**
 * What might differ from another site of that name, the most telling first.
 * @param {Report} report
 * @param {Site} site
 */
function traitsOf(report, { stack, heap, type, suppressed }) {
  const callers = stack.frames.slice(stack.wrappers + 1).map((place) => report.frames[place]);
  const own = siteFrame(report, stack);
  return [
    [`in heap ${heap}`, `in ${own?.file ?? own?.module}`, suppressed ? "suppressed" : "reported"],
    callers.map((frame) => `← ${frame.function}`),
    [`at ${placeOf(own)}`, type ? `of ${type}` : ""],
    callers.map((frame) => `← ${frame.function} ${placeOf(frame)}`),
  ];
}

/**
 * @param {{site: Site, traits: string[][]}[]} twins
 * @returns {((twin: {traits: string[][]}) => string) | undefined} The first in which they differ.
 */
function firstDifference(twins) {
  return twins[0].traits
    .flatMap((_, kind) =>
      Array.from(
        { length: Math.max(...twins.map(({ traits }) => traits[kind].length)) },
        (_unused, place) => (/** @type {{traits: string[][]}} */ twin) =>
          twin.traits[kind][place] ?? "",
      ),
    )
    .find((trait) => twins.some((twin) => trait(twin) !== trait(twins[0])));
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
function groupsOf(items, keyOf) {
  return [...new Set(items.map(keyOf))].map((key) => items.filter((item) => keyOf(item) === key));
}

/** @param {{site: Site, traits: string[][]}[]} twins */
function tellApart(twins) {
  const trait = twins.length > 1 && firstDifference(twins);
  if (twins.length > 1) {
    twins.forEach((twin, i) => {
      const more = trait ? trait(twin) : `(${i + 1})`;
      twin.site.distinction = `${twin.site.distinction} ${more}`.trim();
    });
  }
  (trait ? groupsOf(twins, trait) : []).forEach(tellApart);
}

/**
 * Gives each site its `distinction`.
 * @param {Report} report
 * @param {Site[]} sites
 */
export function distinguishSites(report, sites) {
  sites.forEach((site) => (site.distinction = ""));
  for (const twins of groupsOf(sites, ({ site }) => site)) {
    tellApart(twins.map((site) => ({ site, traits: traitsOf(report, site) })));
  }
}

/**
 * No other site of its process has it, so the page's address uses it too.
 * @param {Site} site
 */
export function siteLabel({ site, distinction }) {
  return distinction ? `${site} ${distinction}` : site;
}
