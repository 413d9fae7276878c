// The volatility forecast beside its rivals.

import { timeChart } from "lockstep/chart";
import { card, choices, el, fill, table } from "lockstep/dom";
import { capital, count, duration, fixed, percent } from "lockstep/format";

const MODELS = { gmdh: "GMDH network", har: "HAR", ewma: "EWMA", persistence: "Same as last" };
const SHOWN = 120;

export function forecastPanel() {
  let view;
  const which = choices(() => update(view, true));
  const [lead, rivals] = [el("p"), el(".stack")];
  const chart = timeChart({
    height: 170, band: "Interval", format: (value) => fixed(value, 0), sync: false,
    lines: [{ label: "Measured", colour: "ink" }, { label: "Forecast", colour: "accent" }],
  });
  const node = card(".half", "Volatility forecast", "Each past forecast used only what was known before it.",
    which.node, lead, chart.node, rivals);

  function update(next, rescale) {
    const { picture } = (view = next);
    const names = Object.keys(picture?.nonlinear ?? {});
    node.hidden = !names.length;
    if (node.hidden) return;
    const name = which.offer(names.map((each) => [each, each]));
    const section = picture.nonlinear[name];
    const scores = section.review?.scores;
    const level = (value) => fixed(value, 1) + (section.kind === "realised" ? "%" : "");
    fill(lead,
      el("b", `${capital(name)}: ${level(section.forecast)}${section.kind === "realised" ? " a year" : ""} over the next ${duration(section.horizon_seconds).replace(/^1 /, "")}`),
      `, after ${level(section.last)}. The ${percent(section.interval)} interval is ${level(section.low)} to ${level(section.high)}`,
      scores ? `, and held ${percent(scores.coverage)} of ${count(scores.periods)} past outcomes.` : ".");
    chart.node.hidden = !scores;
    if (scores) {
      const columns = [scores.actual, scores.forecast, scores.low, scores.high].map((column) => column.slice(-SHOWN));
      chart.draw(scores.times.slice(-SHOWN).map((time) => Date.parse(time) / 1000), columns, [], rescale);
    }
    fill(rivals, table(["Model", "Forecast", "Past error (QLIKE)"],
      Object.entries({ gmdh: section.forecast, ...section.rivals })
        .map(([model, forecast]) => [MODELS[model], level(forecast), fixed(scores?.qlike[model], 3)])));
  }
  return { node, update };
}
