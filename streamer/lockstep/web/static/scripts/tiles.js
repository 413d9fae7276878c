// The headline numbers: coupling, and how near each signal is to firing.

import { el, fill, pill } from "lockstep/dom";
import { duration, fixed, percent } from "lockstep/format";

const TITLES = { crash: "Crash", coupling: "Coupling", stress: "Stress" };

const tile = (title, badge, ...body) => el(".card", el(".top", el("h3", title), badge), ...body);
const meter = (share, tone) => el(`.meter${tone}`, el("", { style: `width: ${100 * Math.max(0, Math.min(share, 1))}%` }));

export function tilesPanel() {
  const node = el(".tiles");

  function update({ picture, history }) {
    node.hidden = !picture?.coupling && !Object.keys(picture?.signals ?? {}).length;
    if (node.hidden) return;
    const signals = Object.keys(TITLES).filter((signal) => picture.signals[signal]);
    fill(node,
      picture.coupling && couplingTiles(picture, history),
      picture.correlation_forecast && forecastTile(picture.correlation_forecast),
      signals.map((signal) => signalTile(signal, picture.signals[signal])));
  }
  return { node, update };
}

function couplingTiles({ coupling, time, bar_seconds }, history) {
  const until = Date.parse(time) / 1000;
  const earlier = history.columns.market_index.filter((value, at) => value != null && history.time[at] < until);
  const below = earlier.filter((value) => value < coupling.market_index).length / earlier.length;
  const band = coupling.bands?.market_index;
  return [
    tile("Market coupling", null, el("strong", fixed(coupling.market_index)), meter(coupling.market_index, ""),
      el("p.note", band && `95% band ${fixed(band[0])} to ${fixed(band[1])}. `,
        earlier.length > 100 && `Higher than ${percent(below)} of earlier bars.`)),
    coupling.market_index_short != null && tile(`Last ${duration(coupling.short_bars * bar_seconds)}`, null,
      el("strong", fixed(coupling.market_index_short)), meter(coupling.market_index_short, ""),
      el("p.note", `The same over a short window. The full one is ${duration(coupling.bars * bar_seconds)}.`)),
  ];
}

function forecastTile({ forecast, low, high, bars, last_168_bars }) {
  return tile("Forecast", null, el("strong", fixed(forecast)), meter(forecast, ""),
    el("p.note", `Mean correlation in the next ${bars} bars: ${fixed(low)} to ${fixed(high)}. Last 168: ${fixed(last_168_bars)}.`));
}

function signalTile(signal, { ready, alarms: { up } }) {
  const tone = up.active ? (up.severity ?? "warning") : "info";
  const badge = up.active ? pill(tone, "Firing") : ready ? pill("good", "Quiet") : pill("info", "Not ready");
  const shown = signal === "crash" ? (fall) => percent(fall, 1) : fixed;
  return tile(TITLES[signal], badge, el("strong", shown(up.score)), meter((up.score ?? 0) / up.threshold, `.${tone}`),
    el("p.note", `${signal === "crash" ? "Below the recent high. " : ""}Fires above ${shown(up.threshold)}, set for ${up.budget}.`));
}
