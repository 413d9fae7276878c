// The indices and the detectors' scores over time.

import { timeChart } from "lockstep/chart";
import { card, choices } from "lockstep/dom";
import { amount, compact, percent } from "lockstep/format";

const DAY = 86400;
const RANGES = [[DAY / 4, "6 h"], [DAY, "Day"], [7 * DAY, "Week"], [30 * DAY, "Month"], [90 * DAY, "Quarter"]];
const LEAST_FOR_BAND = 200;
const USUAL = "Middle 90% of its past";

/** Picks the alerts of the alarm whose columns of history begin so. */
const rising = (column) => (alert) =>
  alert.direction === "up" && column === (alert.subject === "book" ? `book_${alert.signal}` : alert.signal);

export function historyPanels() {
  let view;
  const range = choices(() => panels.forEach((panel) => panel.update(view, true)));

  function chartPanel({ selector, title, howToRead, controls, marked, columns, ...options }) {
    const chart = timeChart(options);
    const node = card(selector, title, howToRead, controls, chart.node);
    function update(next, rescale) {
      rescale ||= next.past?.id !== view?.past?.id;
      view = next;
      const { history, alerts } = view;
      const all = columns.map((name) => history?.columns[name]);
      node.hidden = !all[0]?.some((value) => value != null);
      if (node.hidden) return;
      if (options.band === USUAL) all.push(...usualRange(all[0]));
      const [first, stop] = shownRows(view, range);
      const marks = alerts
        .filter((alert) => alert.state === "firing" && marked(alert))
        .map((alert) => ({ severity: alert.severity, seconds: Date.parse(alert.time) / 1000 - view.picture?.bar_seconds }));
      chart.draw(history.time.slice(first, stop), all.map((column) => column.slice(first, stop)), marks, rescale);
    }
    return { node, update };
  }

  const score = (column, title, howToRead, label = "Score", format) => chartPanel({
    selector: ".half", title, howToRead, marked: rising(column), height: 150, columns: [`${column}_score`, `${column}_threshold`],
    lines: [{ label, colour: "accent" }, { label: "Fires above", colour: "warning", dash: [5, 4] }], format,
  });
  const panels = [
    chartPanel({
      selector: ".half", title: "Your book's net value", height: 150, columns: ["book_value"], format: amount, tick: compact,
      howToRead: "In the quote currency. Triangles mark alerts on a loss or a holding.", lines: [{ label: "Net value", colour: "accent" }],
      marked: (alert) => ["loss", "holding"].includes(alert.signal) && alert.severity !== "info",
    }),
    score("book_loss", "Your book's loss within a day", "As a share of net value. It fires beyond the value at risk.", "Loss", (loss) => percent(loss, 1)),
    chartPanel({
      selector: "", title: "Market coupling", controls: range.node, marked: rising("coupling"), height: 250,
      howToRead: "How much of all movement is one common factor: 0 is independent, 1 is moving as one. Triangles mark coupling alerts.",
      columns: ["market_index", "market_index_short"], band: USUAL,
      lines: [{ label: "Full window", colour: "accent" }, { label: "Short window", colour: "second" }],
    }),
    score("crash", "Fall from the recent high", "The largest assets, in equal parts.", "Fall", (fall) => percent(fall, 1)),
    chartPanel({
      selector: ".half", title: "Correlation forecast", marked: rising("coupling"), height: 150, band: "90% interval",
      howToRead: "The largest assets' mean correlation, as expected at each time of the next 72 bars.",
      columns: ["correlation_forecast", "correlation_forecast_low", "correlation_forecast_high"],
      lines: [{ label: "Expected", colour: "accent" }],
    }),
    score("coupling", "Coupling signal", "Rises when assets suddenly move together more than they did."),
    score("stress", "Stress signal", "Rises when the market is suddenly far more volatile."),
    score("book_stress", "Book stress signal", "Rises when your book is suddenly far more volatile."),
    score("cycles", "Feedback loop signal", "The weakest link of the strongest volatility loop, as a t-value. It pages only for a holding."),
    chartPanel({
      selector: ".half", title: "ICA coupling index", marked: (alert) => alert.signal === "ica_coupling", height: 150,
      howToRead: "Follows the most redundant few assets, not the whole market. It informs and never pages.",
      columns: ["ica_index"], band: USUAL, lines: [{ label: "Index", colour: "third" }],
    }),
  ];
  return panels;
}

/** The chosen range ends now, or a little after the past alert in view. */
function shownRows({ history: { time }, report, past }, range) {
  const span = time.at(-1) - time[0];
  const offered = RANGES.filter(([length]) => length < span && length > (20 * span) / time.length);
  const usual = report ? Infinity : (offered.findLast(([length]) => length <= (1000 * span) / time.length)?.[0] ?? Infinity);
  const length = range.offer([...offered, [Infinity, "All"]], usual);
  const end = Math.min(past ? Date.parse(past.picture.time) / 1000 + length / 4 : Infinity, time.at(-1));
  return [time.findIndex((seconds) => seconds >= end - length), time.findLastIndex((seconds) => seconds <= end) + 1];
}

/** At each bar, the 5th and 95th percentiles of the values before it: no hindsight. */
function usualRange(values) {
  const sorted = [], [lows, highs] = [[], []];
  for (const value of values) {
    const enough = sorted.length >= LEAST_FOR_BAND;
    lows.push(enough ? sorted[Math.floor(0.05 * sorted.length)] : null);
    highs.push(enough ? sorted[Math.floor(0.95 * sorted.length)] : null);
    if (value == null) continue;
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (sorted[middle] < value) low = middle + 1;
      else high = middle;
    }
    sorted.splice(low, 0, value);
  }
  return [lows, highs];
}
