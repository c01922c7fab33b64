// A stack, with the source lines that the report has for it.
import { html } from "./dom.js";
import { counted } from "./phrases.js";

/**
 * @param {Report} report
 * @param {Stack} stack
 * @returns {Frame | undefined} The site's own.
 */
export function siteFrame(report, stack) {
  return report.frames[stack.frames[stack.wrappers]];
}

/**
 * The nearest two, which tell apart the sites of one function.
 * @param {Report} report
 * @param {Stack} stack
 */
export function callersLine(report, stack) {
  const names = stack.callers.map((i) => `← ${report.frames[stack.frames[i]].function}`);
  return html("small", "callers", names.join(" "));
}

/** @param {Frame | undefined} frame */
export function placeOf(frame) {
  return frame?.line ? `${frame.file}:${frame.line}` : (frame?.module ?? "");
}

/** @param {string} text */
export function mark(text) {
  return html("span", "mark", text);
}

/** @param {Frame} frame */
function excerpt({ source, line }) {
  return (
    source &&
    html(
      "pre",
      { class: "source", tabindex: 0 },
      ...source.lines.map((text, i) => {
        const number = source.first_line + i;
        return html("span", { class: number === line ? "current" : "", "data-line": number }, text);
      }),
    )
  );
}

/**
 * @param {Frame} frame
 * @param {number} outward From the site; negative for a wrapper.
 */
function frameItem(frame, outward) {
  const title = [
    html("code", {}, frame.function),
    html("span", { class: "place", title: frame.path ?? "" }, placeOf(frame)),
    outward < 0 && mark("wrapper"),
    frame.inlined && mark("inlined"),
    frame.unloaded && mark(`module ${frame.module} unloaded`),
  ];
  const body = frame.source
    ? html(
        "details",
        outward === 0 ? { open: "" } : {},
        html("summary", {}, ...title),
        excerpt(frame),
      )
    : html("div", {}, ...title);
  return html("li", outward < 0 ? "wrapper" : outward === 0 ? "own" : "", body);
}

/**
 * @param {Report} report
 * @param {Stack} stack
 */
export function stackList(report, stack) {
  return html(
    "ol",
    "stack",
    ...stack.frames.map((place, i) => frameItem(report.frames[place], i - stack.wrappers)),
    stack.left_out > 0 && html("li", "note", `and ${counted(stack.left_out, "more frame")}`),
    stack.frames.length === 0 && html("li", "note", "No stack was recorded."),
    stack.is_cut && html("li", "note", "The outermost frames are missing."),
  );
}
