// The table of functions, which sorts by any column.
import {
  button,
  fill,
  html,
  meter,
  note,
  searchBox,
  section,
  setAttributes,
  spaced,
} from "./dom.js";
import { amountPhrase, counted, durationPhrase, ratePhrase } from "./phrases.js";
import { searchFunctions } from "./wrappers.js";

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
    { title: "Own", part: 1, phrase: sized },
    { title: "Own growth", part: 2, phrase: ratePhrase },
    { title: "With callees", part: 3, phrase: sized },
    { title: "Growth with callees", part: 4, phrase: ratePhrase },
    { title: "Allocated", part: 5, phrase: sized },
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
  const found = html("span", { class: "note", role: "status" });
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
        ...spaced(
          html("code", {}, nameOf(row)),
          html("span", "place", report.functions[row[0]][1]),
        ),
      ),
      ...columns.map(({ part, phrase, most }) =>
        html(
          "td",
          phrase === ratePhrase ? "growing" : "",
          row[part] > 0 && phrase(row[part]),
          meter(row[part] / most),
        ),
      ),
    );

  /** @param {Partial<typeof state>} change */
  function update(change) {
    const { part, isDescending, wanted, limit } = Object.assign(state, change);
    const search = searchFunctions(report, profile, wanted);
    const rows = profile.rows
      .filter((row) => wanted === "" || search.matches(nameOf(row)))
      .sort(
        (a, b) =>
          (isDescending ? -1 : 1) *
          (part
            ? a[part] - b[part] || a[2] - b[2] || a[1] - b[1]
            : nameOf(a).localeCompare(nameOf(b))),
      );
    fill(body, ...rows.slice(0, wanted ? Infinity : limit).map(tableRow));
    const count = rows.length ? `${rows.length} of ${profile.rows.length}` : "No function matches.";
    fill(found, wanted && `${search.remark} ${count}`.trim());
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
      found,
    ),
    html(
      "table",
      "functions",
      html("thead", {}, html("tr", {}, ...headers.map(({ cell }) => cell))),
      body,
    ),
    more,
    note(
      `What is live at ${durationPhrase(profile.at_s)}. Wrappers count as their callers. `,
      "Own is what a function allocates itself, and Allocated includes its callees.",
      unit === "bytes" &&
        " Allocated is too low where the recorder has shed stacks, which count as [no stack].",
      hidden > 0 && ` The page leaves out ${counted(hidden, "smaller function")}.`,
    ),
  );
}
