// The few sites that are the news, as cards.
import { linkTo } from "./address.js";
import { button, html, note, spaced } from "./dom.js";
import { siteLabel } from "./labels.js";
import { bytesPhrase, counted, estimatePhrase, ratePhrase } from "./phrases.js";
import { SIGNS, siteMarks } from "./sites.js";
import { callersLine, placeOf, siteFrame } from "./stack.js";

const FIRST_CARDS = 3;

/** @typedef {[tone: string, figure: string, remark: string]} Gist */

/**
 * @param {Gist} gist
 * @param {import("./dom.js").Child[]} name
 * @param {import("./dom.js").Child[]} lines
 */
export function card([tone, figure, remark], name, ...lines) {
  return html(
    "li",
    tone,
    html("p", "figure", ...spaced(html("strong", {}, figure), html("span", "note", remark))),
    html("p", "name", ...spaced(...name)),
    ...lines,
  );
}

/**
 * Shows the first few, and the others on request.
 * @param {HTMLElement[]} cards
 * @param {number} leftOut How many more growing sites the page has no room for.
 */
export function cardList(cards, leftOut) {
  const later = cards.slice(FIRST_CARDS);
  const growing = later.filter((each) => each.classList.contains("growing")).length;
  const label =
    growing === later.length
      ? counted(growing, "more growing site")
      : counted(later.length, "more site") + (growing ? `, ${growing} growing` : "");
  const more = button("link more-cards", `Show ${label}`, () => {
    later.forEach((each) => (each.hidden = false));
    more.remove();
    later[0].querySelector("a")?.focus();
  });
  later.forEach((each) => (each.hidden = true));
  return (
    cards.length > 0 &&
    html(
      "div",
      "cards",
      html("ul", "findings", ...cards),
      later.length > 0 && more,
      leftOut > 0 && note(`The page has no room for ${counted(leftOut, "more growing site")}.`),
    )
  );
}

/**
 * @param {number} rate
 * @param {Estimate} size
 * @returns {Gist}
 */
export function growthGist(rate, size) {
  return [
    "growing",
    `${SIGNS.growing} ${ratePhrase(rate)}`,
    `${estimatePhrase("bytes", size)} live`,
  ];
}

/**
 * @param {Details} details
 * @param {Site} site
 * @returns {Gist | null} Null if it is no news.
 */
function gistOf({ unit, is_loss_notable }, site) {
  const size = estimatePhrase(unit, site.size);
  if (unit === "samples") {
    return ["unknown", size, ""];
  }
  if (site.verdict === "growing") {
    return growthGist(site.growth_bytes_per_s ?? 0, site.size);
  }
  if (is_loss_notable && site.lost_bytes && !site.suppressed) {
    const remark = site.verdict === "steady" ? "not growing" : "";
    return ["lost", `${SIGNS.lost} ${bytesPhrase(site.lost_bytes)} lost`, remark];
  }
  if (site.has_risen) {
    const rise = `${SIGNS.unknown} +${bytesPhrase(site.risen_bytes ?? 0)}`;
    return ["unknown", rise, `${size} live, no verdict yet`];
  }
  return site.replaces !== null && site.size_matters
    ? [site.verdict, `⇄ ${size}`, "takes over other memory"]
    : null;
}

/**
 * @param {Report} report
 * @param {Site} site
 * @param {Gist} gist
 */
function siteCard(report, site, gist) {
  const isToldByCaller = site.distinction.includes("←");
  return card(
    gist,
    [
      linkTo({ site: siteLabel(site), section: "" }, html("code", {}, site.site)),
      html("span", "place", placeOf(siteFrame(report, site.stack))),
      isToldByCaller && html("span", "place", site.distinction),
      ...siteMarks(report, site),
    ],
    site.holders !== null
      ? html("p", "sentence", site.holders)
      : !isToldByCaller && callersLine(report, site.stack),
    ...site.remarks.map((text) => html("p", "note sentence", text)),
  );
}

/**
 * @param {Report} report
 * @param {Details} details
 */
export function siteCards(report, details) {
  const order = ["growing", "lost", "unknown", "steady"];
  const news = details.sites
    .flatMap((site) => {
      const gist = gistOf(details, site);
      return gist ? [{ site, gist, tone: gist[0] }] : [];
    })
    .sort(
      (a, b) =>
        order.indexOf(a.tone) - order.indexOf(b.tone) ||
        (a.tone === "lost" ? (b.site.lost_bytes ?? 0) - (a.site.lost_bytes ?? 0) : 0),
    );
  return cardList(
    news.map(({ site, gist }) => siteCard(report, site, gist)),
    details.growing_count - news.filter(({ tone }) => tone === "growing").length,
  );
}
