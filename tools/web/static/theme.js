import { byId } from "./dom.js";

const THEME_KEY = "rota-theme";

/**
 * Follows the system between light and dark, until the user chooses.
 * @param {() => void} redraw What is on a canvas does not change its colours by itself.
 */
export function followTheme(redraw) {
  const root = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    root.dataset.theme = localStorage.getItem(THEME_KEY) ?? (prefersDark.matches ? "dark" : "light");
    redraw();
  };
  prefersDark.addEventListener("change", apply);
  byId("theme", HTMLElement).addEventListener("click", () => {
    localStorage.setItem(THEME_KEY, root.dataset.theme === "dark" ? "light" : "dark");
    apply();
  });
  apply();
}
