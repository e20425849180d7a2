/** Light or dark: the system's choice, until the user makes another. */

import { Stored } from "../storage.js";

const chosen = new Stored("localStorage", "theme", "");

export function isDark() {
  return chosen.value
    ? chosen.value === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
}

export function applyTheme() {
  document.documentElement.style.colorScheme = chosen.value;
}

/** @param {boolean} dark */
export function chooseTheme(dark) {
  chosen.value = dark ? "dark" : "light";
  applyTheme();
}
