// The alert log.

import { card, choices, el, pill, refill } from "lockstep/dom";
import { SIGNAL_NAMES, duration, moment } from "lockstep/format";

export function alertsPanel(actions) {
  let view;
  const filter = choices(() => update(view));
  const list = el(".scroll");
  const node = card("", "Alerts", "They report change and predict nothing. Resolved means no longer changing, not safe.",
    filter.node, list);

  function update(next) {
    const { alerts, report, history, picture } = (view = next);
    node.hidden = !picture || !history?.time.length;
    const everything = filter.offer([[false, "Warnings"], [true, "With notes"]]);
    const ends = new Map(alerts.filter((alert) => alert.state === "resolved").map((alert) => [alert.id, alert.time]));
    const shown = alerts.filter((alert) => alert.state === "firing" && (everything || alert.severity !== "info"));
    refill(list, shown.map((alert) => [alert.id, ends.get(alert.id)]), () =>
      shown.length ? shown.map((alert) => row(alert, ends.get(alert.id), !report || alert.id in report.moments))
        : el("p.soft", "None has fired."));
  }

  function row(alert, end, hasMoment) {
    const lasted = end ? `Resolved after ${duration((Date.parse(end) - Date.parse(alert.time)) / 1000)}.` : "Still firing.";
    return el(".alert",
      el("span", moment(alert.time)),
      pill(alert.severity, `${SIGNAL_NAMES[alert.signal]} ${alert.direction === "up" ? "↑" : "↓"} ${alert.severity}`),
      el("p", alert.summary, " ", el("span.soft", lasted)),
      hasMoment && el("button", { onclick: () => actions.viewAlert(alert.id) }, "View"));
  }
  return { node, update };
}
