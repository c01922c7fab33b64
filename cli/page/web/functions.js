// The table of functions, which sorts by any column.
import { button, fill, html, meter, note, searchBox, section, setAttributes } from "./dom.js";
import { amountPhrase, counted, durationPhrase, ratePhrase } from "./phrases.js";

const FIRST_FUNCTIONS = 12;

/**
 * @param {Report} report
 * @param {Details} details
 */
export function functionsSection(report, { profile, unit }) {
  if (profile.rows.length === 0) {
    return null;
  }
  /** @param {number} amount */
  const sized = (amount) => amountPhrase(unit, amount);
  const columns = [
    { title: "Own", part: 2, phrase: sized },
    { title: "With callees", part: 1, phrase: sized },
    { title: "Growth", part: 3, phrase: ratePhrase },
    { title: "Allocated", part: 4, phrase: sized },
  ]
    .map((column) => ({
      ...column,
      most: Math.max(...profile.rows.map((row) => row[column.part])),
    }))
    .filter((column) => column.most > 0);
  /** @param {FunctionRow} row */
  const nameOf = (row) => report.functions[row[0]][0];
  const state = {
    part: columns[0]?.part ?? 0,
    isDescending: true,
    wanted: "",
    limit: FIRST_FUNCTIONS,
  };
  const body = html("tbody", {});
  const more = button("more", `Show all ${profile.rows.length}`, () => update({ limit: Infinity }));
  const headers = [{ title: "Function", part: 0 }, ...columns].map(({ title, part }) => ({
    part,
    cell: html(
      "th",
      { scope: "col" },
      button("link", title, () =>
        update({ part, isDescending: part === state.part ? !state.isDescending : part > 0 }),
      ),
    ),
  }));

  /** @param {FunctionRow} row */
  const tableRow = (row) =>
    html(
      "tr",
      {},
      html(
        "th",
        { scope: "row" },
        html("code", {}, nameOf(row)),
        html("span", "place", report.functions[row[0]][1]),
      ),
      ...columns.map(({ title, part, phrase, most }) =>
        html(
          "td",
          title === "Growth" ? "growing" : "",
          row[part] > 0 && phrase(row[part]),
          meter(row[part] / most),
        ),
      ),
    );

  /** @param {Partial<typeof state>} change */
  function update(change) {
    const { part, isDescending, wanted, limit } = Object.assign(state, change);
    const rows = profile.rows
      .filter((row) => nameOf(row).toLowerCase().includes(wanted))
      .sort(
        (a, b) =>
          (isDescending ? -1 : 1) * (part ? a[part] - b[part] : nameOf(a).localeCompare(nameOf(b))),
      );
    fill(body, ...rows.slice(0, wanted ? Infinity : limit).map(tableRow));
    more.hidden = wanted !== "" || rows.length <= limit;
    for (const header of headers) {
      const order = isDescending ? "descending" : "ascending";
      setAttributes(header.cell, { "aria-sort": header.part === part ? order : "none" });
    }
  }

  update({});
  const hidden = profile.function_count - profile.rows.length;
  return section(
    "functions",
    "Functions",
    html(
      "div",
      "controls",
      searchBox("Filter the table", (wanted) => update({ wanted })),
    ),
    html(
      "div",
      "scrolls",
      html(
        "table",
        "functions",
        html("thead", {}, html("tr", {}, ...headers.map(({ cell }) => cell))),
        body,
      ),
    ),
    more,
    note(
      `What is live at ${durationPhrase(profile.at_s)}. Wrappers count as their callers, `,
      "and all columns but Own include callees.",
      unit === "bytes" &&
        " Allocated is too low where the recorder has shed stacks, which count as [no stack].",
      hidden > 0 && ` The page leaves out ${counted(hidden, "smaller function")}.`,
    ),
  );
}
