// Light or dark: the system's, until the reader chooses.
import { button } from "./dom.js";

const THEME_KEY = "tenure-theme";

/**
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // a browser may refuse it, and the choice then lasts until a reload
  }
}

export function themeButton() {
  const { classList } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = withStorage((storage) => storage.getItem(THEME_KEY));
  const toggle = button({}, "", () => {
    const theme = classList.contains("dark") ? "light" : "dark";
    withStorage((storage) => storage.setItem(THEME_KEY, theme));
    chosen = theme;
    apply();
  });
  function apply() {
    const isDark = chosen ? chosen === "dark" : system.matches;
    classList.toggle("dark", isDark);
    toggle.textContent = isDark ? "Light" : "Dark";
  }
  system.addEventListener("change", apply);
  apply();
  return toggle;
}
