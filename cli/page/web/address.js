// What the reader has chosen. It is kept in the page's address, so that a reload, a link and Back
// all show the same.
import { html } from "./dom.js";

const CHOICE_NAMES = /** @type {const} */ ([
  "process",
  "site",
  "range",
  "resident",
  "view",
  "section",
]);

/** @typedef {Partial<Record<(typeof CHOICE_NAMES)[number], string>>} Choices */

/** @returns {Choices} A bare name, as in #sites, is a section's. */
function choicesInAddress() {
  const text = location.hash.slice(1);
  const given = new URLSearchParams(/^\w+$/.test(text) ? `section=${text}` : text);
  return Object.fromEntries(
    CHOICE_NAMES.filter((name) => given.get(name)).map((name) => [name, given.get(name)]),
  );
}

let currentChoices = choicesInAddress();

/** @type {(before: Choices) => void} */
let showChoices = () => {};

/** @type {WeakMap<Element, () => Choices>} */
const linkTargets = new WeakMap();

/** @returns {Readonly<Choices>} */
export function choices() {
  return currentChoices;
}

/** @param {Choices} wanted */
function addressOf(wanted) {
  const pairs = CHOICE_NAMES.filter((name) => wanted[name]).map((name) => [
    name,
    wanted[name] ?? "",
  ]);
  return `#${new URLSearchParams(pairs)}`;
}

function updateLinks() {
  for (const link of document.querySelectorAll("a")) {
    link.href = addressOf(linkTargets.get(link)?.() ?? {});
  }
}

/**
 * @param {Choices} wanted
 * @param {boolean} isStep Whether Back undoes it.
 */
function setChoices(wanted, isStep) {
  const address = addressOf(wanted);
  const method = isStep && address !== addressOf(currentChoices) ? "pushState" : "replaceState";
  currentChoices = wanted;
  try {
    history[method](null, "", address);
  } catch {
    // A sandboxed frame has no history, and some browsers limit the rate. The page works without.
  }
  updateLinks();
}

/**
 * Notes what a control has shown already.
 * @param {Choices} change
 */
export function remember(change, isStep = false) {
  setChoices({ ...currentChoices, ...change }, isStep);
}

/** @param {Choices} wanted */
export function goTo(wanted) {
  const before = currentChoices;
  setChoices(wanted, true);
  showChoices(before);
}

/**
 * A real link, so that it can be copied or opened in another tab.
 * @param {Choices} change Another process keeps none of the other choices.
 * @param {import("./dom.js").Child[]} children
 */
export function linkTo(change, ...children) {
  const target = () =>
    change.process && change.process !== currentChoices.process
      ? change
      : { ...currentChoices, ...change };
  const link = html("a", { href: addressOf(target()) }, ...children);
  linkTargets.set(link, target);
  link.addEventListener("click", (event) => {
    if (!(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
      event.preventDefault();
      goTo(target());
    }
  });
  return link;
}

/** @param {(before: Choices | null) => void} show Gets null if it must draw everything. */
export function followAddress(show) {
  showChoices = show;
  addEventListener("popstate", () => {
    currentChoices = choicesInAddress();
    show(null);
  });
  show(null);
}
