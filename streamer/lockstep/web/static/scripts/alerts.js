// The alert log.

import { card, choices, el, pill, refill } from "lockstep/dom";
import { SIGNAL_NAMES, duration, moment } from "lockstep/format";

export function alertsPanel(actions) {
  let view;
  const filter = choices(() => update(view));
  const list = el(".scroll");
  const node = card("", "Alerts", "Resolved means no longer changing, not safe.",
    filter.node, list);

  function update(next) {
    const { alerts, report, history, picture } = (view = next);
    node.hidden = !picture || !history?.time.length;
    const everything = filter.offer([[false, "Warnings"], [true, "With notes"]]);
    const ends = new Map(alerts.filter((alert) => alert.state === "resolved").map((alert) => [alert.id, alert]));
    const shown = alerts.filter((alert) => alert.state === "firing" && (everything || alert.severity !== "info"));
    refill(list, shown.map((alert) => [alert.id, ends.has(alert.id)]), () =>
      shown.length ? shown.map((alert) => row(alert, ends.get(alert.id), !report || alert.id in report.moments))
        : el("p.soft", "None has fired."));
  }

  function row(alert, end, hasMoment) {
    const ending = end?.reasons.replaced_by ? "Overtaken by a later alert" : "Resolved";
    const lasted = end ? `${ending} after ${duration((Date.parse(end.time) - Date.parse(alert.time)) / 1000)}.` : "Still firing.";
    const earlier = alert.follows && `Follows the ${alert.follows.signal} notice of ${moment(alert.follows.time)}. `;
    const arrow = ["coupling", "ica_coupling"].includes(alert.signal) ? (alert.direction === "up" ? " ↑" : " ↓") : "";
    const name = alert.signal === "stress" && alert.subject === "book" ? "Book stress" : SIGNAL_NAMES[alert.signal];
    return el(".alert",
      el("span", moment(alert.time)),
      pill(alert.severity, `${name}${arrow} ${alert.severity}`),
      el("p", alert.summary, " ", el("span.soft", earlier, lasted)),
      hasMoment && el("button", { onclick: () => actions.viewAlert(alert.id) }, "View"));
  }
  return { node, update };
}
