// A stack, with the source lines that the report has for it.
import { copyButton } from "./clipboard.js";
import { html, spaced } from "./dom.js";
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
  return html("span", "mark", html("span", "unseen", "["), text, html("span", "unseen", "]"));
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
function frameMarks({ inlined, unloaded, module }, outward) {
  return [
    outward < 0 && "wrapper",
    inlined && "inlined",
    unloaded && `module ${module} unloaded`,
  ].filter((text) => text !== false);
}

/** @param {Stack} stack */
function stackRemarks({ frames, left_out, is_cut }) {
  return [
    left_out > 0 && `and ${counted(left_out, "more frame")}`,
    frames.length === 0 && "No stack was recorded.",
    is_cut && "The outermost frames are missing.",
  ].filter((text) => text !== false);
}

/**
 * @param {Frame} frame
 * @param {number} outward
 */
function frameItem(frame, outward) {
  const title = spaced(
    html("code", {}, frame.function),
    html("span", { class: "place", title: frame.path ?? "" }, placeOf(frame)),
    ...frameMarks(frame, outward).map(mark),
  );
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
 * One frame a line.
 * @param {Report} report
 * @param {Stack} stack
 */
function stackText(report, stack) {
  const lines = stack.frames.map((place, i) => {
    const frame = report.frames[place];
    const marks = frameMarks(frame, i - stack.wrappers).map((text) => `[${text}]`);
    return [frame.function, placeOf(frame), ...marks].filter(Boolean).join("  ");
  });
  return `${[...lines, ...stackRemarks(stack)].join("\n")}\n`;
}

/**
 * @param {Report} report
 * @param {string} title
 * @param {Stack} stack
 */
export function stackPart(report, title, stack) {
  return html(
    "div",
    "wide",
    html(
      "div",
      "titled",
      html("h3", {}, title),
      copyButton("Copy stack", stackText(report, stack)),
    ),
    html(
      "ol",
      "stack",
      ...stack.frames.map((place, i) => frameItem(report.frames[place], i - stack.wrappers)),
      ...stackRemarks(stack).map((text) => html("li", "note", text)),
    ),
  );
}
