// The processes of one program that ran side by side, summed.
import { linkTo } from "./address.js";
import { card, cardList, growthGist } from "./cards.js";
import { html, note } from "./dom.js";
import { siteLabel } from "./labels.js";
import { counted } from "./phrases.js";
import { heapMark, SIGNS } from "./sites.js";
import { placeOf, siteFrame } from "./stack.js";

/**
 * @param {Report} report
 * @param {WorkersSite} row
 */
function workersCard(report, row) {
  const most = report.processes.find(({ id }) => id === row.most_in);
  const site = most?.details?.sites.find(({ trace }) => trace === row.trace);
  const name = html("code", {}, row.site);
  const pid = `pid ${parseInt(row.most_in)}`;
  return card(
    growthGist(row.growth_bytes_per_s, row.size),
    [
      most ? linkTo({ process: most.id, site: site && siteLabel(site), section: "" }, name) : name,
      html("span", "place", placeOf(siteFrame(report, row.stack))),
      heapMark(row),
    ],
    note(
      row.process_count > 1
        ? `In ${counted(row.process_count, "process")}, the most in ${pid}`
        : `Only in ${pid}`,
    ),
  );
}

/**
 * @param {Report} report
 * @param {Process} process
 */
export function workersSection(report, { id, command, pid }) {
  const workers = report.workers.find(({ members }) => members.includes(id));
  if (!workers) {
    return null;
  }
  const members = report.processes.filter((each) => workers.members.includes(each.id));
  const tone = /** @type {const} */ (["growing", "lost", "unknown", "steady"]).find((wanted) =>
    members.some((each) => each.tone === wanted),
  );
  return html(
    "section",
    { id: "workers", class: tone ?? "" },
    note(command, workers.ending),
    html(
      "h2",
      {},
      html("span", { "aria-hidden": true }, `${SIGNS[tone ?? "unknown"]} `),
      `All workers: ${workers.conclusion}.`,
    ),
    cardList(
      workers.sites.map((row) => workersCard(report, row)),
      workers.site_count - workers.sites.length,
    ),
    note(
      workers.site_count > 0 &&
        "In the sum, a process counts with its sites or its resident memory, whichever grows faster. ",
      `The rest of this page is about pid ${pid}; the list above chooses another.`,
    ),
  );
}
