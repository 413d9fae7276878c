// The bar along the top.

import { choices, el, fill, pill } from "lockstep/dom";
import { toggleTheme } from "lockstep/theme";

const PHASES = {
  live: ["good", "Live"], starting: ["info", "Starting"], backfilling: ["info", "Warming up"],
  stale: ["critical", "Stale"], failed: ["critical", "Stopped"],
};

export function headerPanel(actions) {
  const monitors = choices(actions.chooseMonitor);
  const badges = el("span.badges");
  const logo = el("img", { src: document.querySelector("link[rel=icon]").href, alt: "" });
  const theme = el("button", { onclick: toggleTheme, ariaLabel: "Switch between light and dark" }, "◐");
  const node = el("header", el("", el("span.brand", logo, "Lockstep"), monitors.node, badges, theme));

  function update({ report, status, connection, monitors: all }) {
    monitors.forget(); // the address decides
    monitors.offer(all.map(({ name }) => [name, name]), status?.name);
    document.title = `Lockstep · ${report?.title ?? status?.name ?? "not connected"}`;
    const phase = report ? ["info", "Report"] : connection === "open" ? PHASES[status.phase] : ["critical", "Not connected"];
    fill(badges, status?.simulated && pill("warning", "Simulated"), pill(...phase));
  }
  return { node, update, everyPoll: true };
}
