// Buttons that copy text, and commands to copy.
import { button, html, spaced } from "./dom.js";

/**
 * A page that is served over plain HTTP has only the older way.
 * @param {string} text
 */
async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    /** @param {ClipboardEvent} event */
    const give = (event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", give);
    const wasCopied = document.execCommand("copy");
    document.removeEventListener("copy", give);
    return wasCopied;
  }
}

/**
 * @param {string} label
 * @param {string} text
 */
export function copyButton(label, text) {
  const node = button({ class: "copy", "aria-live": "polite" }, label, async () => {
    node.textContent = (await copyText(text)) ? "Copied" : "The browser refused";
  });
  node.addEventListener("blur", () => (node.textContent = label));
  return node;
}

/** @param {string} text */
export function commandLine(text) {
  return html("span", "command", ...spaced(html("code", {}, text), copyButton("Copy", text)));
}
