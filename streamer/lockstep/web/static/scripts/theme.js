// Light and dark. Canvases cannot read CSS variables, so they ask here and redraw when the theme changes.

import { el } from "lockstep/dom";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const listeners = [];
let resolved = {};

function changed() {
  resolved = {};
  for (const listener of listeners) listener();
}
prefersDark.addEventListener("change", changed);

export const onThemeChange = (listener) => listeners.push(listener);

export function toggleTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : prefersDark.matches;
  dataset.theme = dark ? "light" : "dark";
  changed();
}

/** The red, green and blue of a colour of page.css. */
export function channels(name) {
  if (!resolved[name]) {
    const probe = document.body.appendChild(el("span", { style: `color: var(--${name})` }));
    resolved[name] = getComputedStyle(probe).color.match(/[\d.]+/g).slice(0, 3).map(Number);
    probe.remove();
  }
  return resolved[name];
}

export const colour = (name, alpha = 1) => `rgba(${channels(name)},${alpha})`;

// Mid-tones, which read on both grounds.
const GROUPS = ["#4c82ee", "#ec9a2f", "#27b0a0", "#d85fa6", "#9570e6", "#7fae3a", "#e2695a", "#45a9d6", "#b08a5a"];
export const groupColour = (group) => GROUPS[group] ?? colour("soft");
