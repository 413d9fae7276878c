// The state of things, in plain words.

import { el, refill } from "lockstep/dom";
import { capital, count, duration, moment, signalName } from "lockstep/format";

const HEADLINES = {
  crash: () => "The market has fallen sharply",
  coupling: () => "Assets are moving together",
  stress: (subject) => (subject === "book" ? "Your book's volatility has jumped" : "Volatility has jumped"),
  peg: (subject) => `${subject} has left its peg`,
  loss: () => "Your book has had a large loss",
  holding: (subject) => `Your position in ${subject} needs a look`,
  cycles: () => "A volatility feedback loop runs through your book",
  rule: (subject) => `Your rule ${subject} is met`,
};

export function statusPanel(actions) {
  const node = el("section.card.status", { role: "status" });

  function update(view) {
    const { tone, headline, lines, control } = describe(view);
    if (view.lostAlert) lines.push("The alert in the address is not on record here.");
    node.className = `card status ${tone}`;
    refill(node, [headline, lines], () => [
      el("h1", headline), lines.filter(Boolean).map((line) => el("p.soft", line)), control?.(actions),
    ]);
  }
  return { node, update, everyPoll: true };
}

function describe({ report, connection, status, picture, alerts, past }) {
  const firing = (id) => alerts.find((alert) => alert.id === id && alert.state === "firing");
  if (past) {
    const alert = firing(past.id);
    return {
      tone: alert?.severity ?? "info",
      headline: `Looking back at ${moment(alert?.time ?? picture.time)} UTC`,
      lines: [alert?.summary, "The figures and graphs below are as they stood when this alert fired."],
      control: (actions) => el("button", { onclick: actions.viewPresent }, report ? "Back to the end" : "Back to now"),
    };
  }
  if (report) return ofReport(report, alerts);
  if (connection === "locked") {
    const refused = sessionStorage.getItem("token") && "That token was refused.";
    return { tone: "info", headline: "This Lockstep needs its token", lines: [refused], control: tokenForm };
  }
  const asOf = picture && `The figures below are those of the bar of ${moment(picture.time)} UTC.`;
  if (connection === "lost") return { tone: "critical", headline: "Lockstep is not answering", lines: ["Still trying.", asOf] };
  if (status.phase === "failed") return { tone: "critical", headline: "This monitor has stopped", lines: [status.problem, asOf] };
  if (status.phase === "stale") return { tone: "critical", headline: "No recent prices, so no alert can fire", lines: [status.problem, asOf] };
  if (status.phase !== "live") {
    return status.problem
      ? { tone: "warning", headline: "Waiting for the exchange", lines: [status.problem, asOf] }
      : { tone: "info", headline: "Warming up", lines: ["Loading history and filling the windows. A first start takes a few minutes.", asOf] };
  }
  return ofMarket(picture, firing, status);
}

function ofMarket(picture, firing, { problem, holdings_problem, mutes }) {
  const paging = Object.entries(picture.signals).filter(([key]) => HEADLINES[key.split(":")[0]]);
  const active = paging.flatMap(([key, { alarms }]) => Object.values(alarms)
    .filter((alarm) => alarm.active && alarm.severity !== "info")
    .map((alarm) => ({ ...alarm, headline: HEADLINES[key.split(":")[0]](alarm.subject), alert: firing(alarm.alert_id) })));
  const unready = paging.filter(([, { ready }]) => !ready).map(([key]) => signalName(key).toLowerCase());
  const lines = [
    ...active.map(({ alert, headline }) => alert && `${moment(alert.time)} UTC: ${capital(alert.summary.replace(`${headline}: `, ""))}`),
    unready.length > 0 && `Not able to fire yet: ${unready.join(", ")}.`,
    ...mutes.map((mute) => mute.summary),
    problem,
    holdings_problem,
    `${count(picture.assets.length)} assets, in bars of ${duration(picture.bar_seconds)}. The newest opened at ${moment(picture.time)} UTC.`,
  ];
  if (holdings_problem) active.push({ severity: "warning", headline: "The holdings file cannot be used" });
  if (!active.length) return { tone: unready.length || problem || mutes.length ? "info" : "good", headline: "No alert is firing", lines };
  const tone = active.some((alarm) => alarm.severity === "critical") ? "critical" : "warning";
  return { tone, headline: active.map((alarm) => alarm.headline).join(". "), lines };
}

function ofReport({ title, notes, history }, alerts) {
  const fired = alerts.filter((alert) => alert.state === "firing" && alert.severity !== "info");
  const critical = fired.filter((alert) => alert.severity === "critical").length;
  const [first, last] = [history.time[0], history.time.at(-1)].map((seconds) => seconds && moment(1000 * seconds));
  const outcome = `From ${first} to ${last} UTC, ${count(fired.length)} ${fired.length === 1 ? "alert" : "alerts"} fired`;
  const lines = [first && `${outcome}${critical ? `, ${critical} of them critical` : ""}. The figures below are those at the end.`, ...notes];
  return { tone: critical ? "critical" : fired.length ? "warning" : "info", headline: title, lines };
}

function tokenForm(actions) {
  const input = el("input", { type: "password", ariaLabel: "Bearer token", required: true, pattern: "[ -~]+" });
  const onsubmit = (event) => {
    event.preventDefault();
    actions.unlock(input.value.trim());
  };
  return el("form", { onsubmit }, input, el("button", "Unlock"));
}
