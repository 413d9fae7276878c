// Puts the panels together, and feeds them from the daemon or from a report's own data.

import { alertsPanel } from "lockstep/alerts";
import { bookPanel } from "lockstep/book";
import { dataPanel } from "lockstep/data";
import { el } from "lockstep/dom";
import { forecastPanel } from "lockstep/forecast";
import { groupsPanel } from "lockstep/groups";
import { headerPanel } from "lockstep/header";
import { heatPanel } from "lockstep/heat";
import { historyPanels } from "lockstep/history";
import { liveSource } from "lockstep/live";
import { networkPanel } from "lockstep/network";
import { statusPanel } from "lockstep/status";
import { tilesPanel } from "lockstep/tiles";
import { treePanel } from "lockstep/tree";

const report = JSON.parse(document.getElementById("report").textContent);
const state = { alerts: [], monitors: [], ...report, report };
const source = report
  ? { poll: draw, momentOf: async (id) => report.moments[id] }
  : liveSource(state, draw);

// The address holds the monitor and the past alert in view, so that both can be linked to.
const go = (params) => (location.hash = new URLSearchParams(params));
const actions = {
  chooseMonitor: (monitor) => go({ monitor }),
  viewAlert: (alert) => go({ alert }),
  viewPresent: () => go(report ? {} : { monitor: state.status.name }),
  unlock(token) {
    sessionStorage.setItem("token", token);
    followAddress();
  },
};

const header = headerPanel(actions);
const panels = [
  statusPanel(actions), tilesPanel(), bookPanel(), ...historyPanels(), alertsPanel(actions), groupsPanel(),
  networkPanel(), treePanel(), heatPanel(), forecastPanel(), dataPanel(),
];
const main = el("main", panels.map((panel) => panel.node));
document.body.append(header.node, main);

let drawn = [];
function draw() {
  const view = { ...state, picture: state.past?.picture ?? state.picture };
  main.classList.toggle("outdated", !report && !state.past && (state.connection !== "open" || state.status.phase !== "live"));
  const fresh = [view.picture, view.history].some((part, at) => part !== drawn[at]) || !drawn.length;
  drawn = [view.picture, view.history];
  for (const panel of [header, ...panels]) if (fresh || panel.everyPoll) panel.update(view);
}

async function followAddress() {
  const params = new URLSearchParams(location.hash.slice(1));
  const id = params.get("alert");
  const picture = id && (await source.momentOf(id).catch(() => null));
  state.past = picture ? { id, picture } : undefined;
  state.lostAlert = id && !picture;
  state.wanted = picture?.monitor ?? params.get("monitor");
  if (id) scrollTo(0, 0);
  source.poll();
}
addEventListener("hashchange", followAddress);
followAddress();
