// The flame graph, with callers above their callees.
import { choices, remember } from "./address.js";
import { button, control, fill, html, note, searchBox, section } from "./dom.js";
import { amountPhrase, durationPhrase, percentPhrase, ratePhrase } from "./phrases.js";
import { SIGNS } from "./sites.js";
import { searchFunctions } from "./wrappers.js";

/** @typedef {import("./wrappers.js").Search} Search */

const ROW_HEIGHT = 22;
const NARROWEST_SHARE = 0.003;
const LONGEST_RUN = 50;

/**
 * @typedef {object} FlameNode
 * @property {string} name
 * @property {string | null} module
 * @property {number} depth
 * @property {number} start Where it begins, in the units of its amount.
 * @property {number} amount
 * @property {number} growingPercent
 * @property {number} rate
 * @property {FlameNode | undefined} caller
 * @property {FlameNode[]} callees
 * @property {boolean} [isRun] It stands in for its `callees`, neighbours that are too narrow to see.
 */

/**
 * @param {Report} report
 * @param {FlameRow[]} rows
 */
function flameTree(report, rows) {
  /** @type {FlameNode[]} */
  const path = [];
  for (const [depth, place, amount, growingPercent, rate] of rows) {
    const caller = path[depth - 1];
    const before = caller?.callees.at(-1);
    const start = before ? before.start + before.amount : (caller?.start ?? 0);
    const [name, module] =
      place === null ? [depth ? "[other]" : "all", null] : report.functions[place];
    path[depth] = { name, module, depth, start, amount, growingPercent, rate, caller, callees: [] };
    caller?.callees.push(path[depth]);
  }
  return path[0];
}

/**
 * @param {FlameNode} node
 * @param {Search} wanted
 * @returns {boolean}
 */
function matches(node, wanted) {
  if (node.isRun) {
    return node.callees.some((member) => matchedAmount(member, wanted) > 0);
  }
  return node.depth > 0 && wanted.matches(node.name);
}

/**
 * @param {FlameNode} node
 * @param {Search} wanted
 * @returns {number} A match inside another counts once.
 */
function matchedAmount(node, wanted) {
  return matches(node, wanted)
    ? node.amount
    : node.callees.reduce((sum, callee) => sum + matchedAmount(callee, wanted), 0);
}

/**
 * @param {FlameNode[]} members
 * @returns {FlameNode}
 */
function runOf(members) {
  /** @param {(member: FlameNode) => number} part */
  const sum = (part) => members.reduce((total, member) => total + part(member), 0);
  const amount = sum((member) => member.amount);
  return {
    ...members[0],
    name: `[${members.length} narrow]`,
    module: null,
    amount,
    growingPercent: sum((member) => member.growingPercent * member.amount) / amount,
    rate: sum((member) => member.rate),
    callees: members,
    isRun: true,
  };
}

/**
 * A gap would pass for the caller's own bytes, so narrow neighbours share a box.
 * @param {FlameNode} node
 * @param {number} least
 */
function visibleCallees(node, least) {
  /** @type {FlameNode[][]} */
  const groups = [];
  for (const callee of node.callees) {
    const last = groups.at(-1);
    if (last && Math.max(last[0].amount, callee.amount) < least && last.length < LONGEST_RUN) {
      last.push(callee);
    } else {
      groups.push([callee]);
    }
  }
  return groups
    .map((group) => (group.length > 1 ? runOf(group) : group[0]))
    .filter(({ amount }) => amount >= least);
}

/**
 * @param {FlameNode} zoomed
 * @returns {FlameNode[]} It, its callers, and those below it that are wide enough to see.
 */
function nodesInView(zoomed) {
  const least = NARROWEST_SHARE * zoomed.amount;
  const nodes = zoomed.isRun ? visibleCallees(zoomed, least) : [zoomed];
  for (let i = 0; i < nodes.length; i++) {
    nodes.push(...(nodes[i].isRun ? [] : visibleCallees(nodes[i], least)));
  }
  for (let caller = zoomed.caller; caller; caller = caller.caller) {
    nodes.unshift(caller);
  }
  return nodes;
}

/**
 * @param {FlameNode} node
 * @param {FlameNode} zoomed
 */
function flameBox(node, zoomed) {
  const isCaller = node.depth < zoomed.depth;
  const share = isCaller ? 1 : node.amount / zoomed.amount;
  const label = node.growingPercent > 95 ? `${SIGNS.growing} ${node.name}` : node.name;
  const box = html(
    "button",
    { class: isCaller ? "caller" : "", tabindex: -1 },
    share > 0.015 && label,
  );
  box.classList.toggle("grows", node.growingPercent > 0);
  box.style.top = `${node.depth * ROW_HEIGHT}px`;
  box.style.left = `${isCaller ? 0 : (100 * (node.start - zoomed.start)) / zoomed.amount}%`;
  box.style.width = `${100 * share}%`;
  box.style.setProperty("--growing", `${node.growingPercent}%`);
  return box;
}

/**
 * @param {FlameNode[]} inView
 * @param {FlameNode} node
 * @param {string} key
 */
function neighbour(inView, node, key) {
  const row = inView.filter((other) => other.depth === node.depth);
  const callees = inView.filter((other) => other.caller === node);
  return {
    ArrowUp: node.caller ?? node,
    ArrowDown: callees.sort((a, b) => b.amount - a.amount)[0] ?? node,
    ArrowLeft: row[row.indexOf(node) - 1] ?? node,
    ArrowRight: row[row.indexOf(node) + 1] ?? node,
  }[key];
}

/**
 * @param {FlameNode} root
 * @param {Unit} unit
 * @param {Search} wanted
 */
function flameGraph(root, unit, wanted) {
  const graph = html("div", { class: "flame", role: "group", "aria-label": "Flame graph" });
  const readout = html("p", "readout");
  const reset = button({}, "Zoom out", () => zoom(root)?.focus());
  /** @type {Map<FlameNode, HTMLElement>} */
  let boxes = new Map();

  /** @param {FlameNode} node */
  const describe = ({ name, module, amount, rate }) =>
    [
      module ? `${name} in ${module}` : name,
      `${amountPhrase(unit, amount)}, ${percentPhrase(amount / root.amount)}`,
      rate > 0 && `growing ${ratePhrase(rate)}`,
    ]
      .filter(Boolean)
      .join(" · ");

  /** @param {Search} next */
  function search(next) {
    wanted = next;
    graph.classList.toggle("searched", wanted.wanted !== "");
    boxes.forEach((box, node) => box.classList.toggle("match", matches(node, wanted)));
    const amount = matchedAmount(root, wanted);
    const figures = amount
      ? `Matches: ${amountPhrase(unit, amount)}, ${percentPhrase(amount / root.amount)}`
      : wanted.remark
        ? "They have nothing in this view."
        : "No function matches.";
    return wanted.wanted && `${wanted.remark} ${figures}`.trim();
  }

  /**
   * @param {FlameNode} node
   * @param {HTMLElement} box
   */
  function listen(node, box) {
    box.title = box.ariaLabel = describe(node);
    box.addEventListener("click", () => zoom(node)?.focus());
    box.addEventListener("pointerenter", () => fill(readout, box.title));
    box.addEventListener("focus", () => {
      fill(readout, box.title);
      boxes.forEach((other) => (other.tabIndex = other === box ? 0 : -1));
    });
    box.addEventListener("keydown", (event) => {
      const next = neighbour([...boxes.keys()], node, event.key);
      const target = event.key === "Escape" ? zoom(root) : next && boxes.get(next);
      if (target) {
        event.preventDefault();
        target.focus();
      }
    });
  }

  /** @param {FlameNode} zoomed */
  function zoom(zoomed) {
    const nodes = nodesInView(zoomed);
    boxes = new Map(nodes.map((node) => [node, flameBox(node, zoomed)]));
    boxes.forEach((box, node) => listen(node, box));
    const first = boxes.get(nodes[zoomed.depth]);
    first?.setAttribute("tabindex", "0");
    graph.style.height = `${ROW_HEIGHT * (1 + Math.max(...nodes.map((node) => node.depth)))}px`;
    fill(graph, ...boxes.values());
    fill(readout, describe(zoomed));
    reset.disabled = zoomed === root;
    search(wanted);
    return first;
  }

  zoom(root);
  return { parts: [html("div", "flame-frame", graph), readout], reset, search };
}

/**
 * @param {Report} report
 * @param {Details} details
 */
export function flameSection(report, { profile, unit, judged_s }) {
  const views = [
    {
      name: "live",
      label: `Live at ${durationPhrase(profile.at_s)}`,
      root: flameTree(report, profile.live),
    },
    { name: "allocated", label: "Allocated", root: flameTree(report, profile.allocated) },
  ].filter(({ root }) => root.amount > 0);
  if (views.length === 0) {
    return null;
  }
  const holder = html("div", {});
  const actions = html("span", {});
  const found = html("span", { class: "note", role: "status" });
  const chooser = control(
    "select",
    { "aria-label": "Width" },
    ...views.map(({ label }) => html("option", {}, label)),
  );
  chooser.selectedIndex = Math.max(
    0,
    views.findIndex(({ name }) => name === choices().view),
  );
  const total = note(profile.total);
  let wanted = searchFunctions(report, profile, "");
  function draw() {
    const { name, root } = views[chooser.selectedIndex];
    const drawn = flameGraph(root, unit, wanted);
    fill(holder, ...drawn.parts);
    fill(actions, drawn.reset);
    fill(found, drawn.search(wanted));
    total.hidden = name !== "live" || profile.total === null;
    return drawn;
  }
  let graph = draw();
  const box = searchBox("Find a function", (text) => {
    wanted = searchFunctions(report, profile, text);
    fill(found, graph.search(wanted));
  });
  chooser.addEventListener("change", () => {
    remember({ view: views[chooser.selectedIndex].name, section: "flame" }, true);
    graph = draw();
  });
  const hasOther = [...profile.live, ...profile.allocated].some(
    ([depth, place]) => depth && place === null,
  );
  return section(
    "flame",
    "Flame graph",
    html("div", "controls", chooser, box, actions, found),
    holder,
    total,
    note(
      judged_s && html("span", "key", html("span", "swatch cool1"), "No growing stack"),
      " ",
      judged_s &&
        html(
          "span",
          "key",
          html("span", "swatch ramp"),
          "From a little to all of its live bytes are in growing stacks",
        ),
    ),
    note(
      "Click to zoom. By keyboard: arrows, Enter and Escape.",
      hasOther && " The smallest callees are summed as [other], where the search does not look.",
    ),
  );
}
