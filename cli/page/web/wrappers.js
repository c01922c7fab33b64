// Searching among functions, where wrappers count as their callers.

const MAX_WRAPPERS_NAMED = 3;

/**
 * @typedef {object} Search
 * @property {string} wanted In lower case.
 * @property {(name: string) => boolean} matches It has that text, or calls a wrapper that has.
 * @property {string} remark Which wrappers have it; may be empty.
 */

/**
 * @param {Report} report
 * @param {Profile} profile
 * @param {string} wanted
 * @returns {Search}
 */
export function searchFunctions({ functions }, { folded }, wanted) {
  /** @param {string} name */
  const hasText = (name) => wanted !== "" && name.toLowerCase().includes(wanted);
  const pairs = folded
    .map((pair) => pair.map((place) => functions[place][0]))
    .filter(([wrapper]) => hasText(wrapper));
  const callers = new Set(pairs.map(([, caller]) => caller));
  const wrappers = [...new Set(pairs.map(([wrapper]) => wrapper))];
  const more = wrappers.length - MAX_WRAPPERS_NAMED;
  const names =
    wrappers.slice(0, MAX_WRAPPERS_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
  return {
    wanted,
    matches: (name) => hasText(name) || callers.has(name),
    remark:
      wrappers.length > 1
        ? `${names} are wrappers, so their callers stand for them.`
        : names && `${names} is a wrapper, so its callers stand for it.`,
  };
}
