// Making elements. Names come from recordings, so strings only ever become text.

/** @typedef {Node | string | null | false} Child */
/** @typedef {Record<string, string | number | boolean>} Attributes */

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 */
export function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    node.setAttribute(name, String(value));
  }
  return node;
}

/**
 * Replaces the node's children with those that are there.
 * @template {Element} T
 * @param {T} node
 * @param {Child[]} children
 */
export function fill(node, ...children) {
  node.replaceChildren(...children.filter((child) => child !== null && child !== false));
  return node;
}

/**
 * With real spaces between those that are there, so that they can be copied as text.
 * @param {Child[]} children
 */
export function spaced(...children) {
  return children.filter(Boolean).flatMap((child, i) => (i ? [" ", child] : [child]));
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string | Attributes} attributes A string is its class.
 * @param {Child[]} children
 */
export function html(tag, attributes, ...children) {
  const all = typeof attributes === "string" ? { class: attributes } : attributes;
  return fill(setAttributes(document.createElement(tag), all), ...children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(setAttributes(node, attributes), ...children);
}

/**
 * @param {string | Attributes} attributes
 * @param {Child} label
 * @param {() => void} act
 */
export function button(attributes, label, act) {
  const node = html("button", attributes, label);
  node.addEventListener("click", act);
  return node;
}

/**
 * A form's control. After Back or a reload, a browser would restore its value but not its effect.
 * @template {"input" | "select"} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function control(tag, attributes, ...children) {
  return html(tag, { ...attributes, autocomplete: "off" }, ...children);
}

/**
 * @param {string} label
 * @param {(wanted: string) => void} search Gets the text in lower case.
 */
export function searchBox(label, search) {
  const box = control("input", { type: "search", placeholder: label, "aria-label": label });
  box.addEventListener("input", () => search(box.value.trim().toLowerCase()));
  return box;
}

/**
 * A row that opens. Its body is made when it first does.
 * @param {string} classes
 * @param {Child[]} summary
 * @param {() => Node} makeBody
 */
export function disclosure(classes, summary, makeBody) {
  const node = html("details", classes, html("summary", {}, ...summary));
  node.addEventListener("toggle", () => node.append(makeBody()), { once: true });
  return node;
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Child[]} children
 */
export function section(id, title, ...children) {
  return html("section", { id }, html("h2", {}, title), ...children);
}

/** @param {Child[]} children */
export function note(...children) {
  return html("p", "note", ...children);
}

/** @param {number} share */
export function meter(share) {
  const bar = html("span", {});
  bar.style.width = `${100 * share}%`;
  return html("span", "meter", bar);
}
