// Who leads whom.

import { card, choices, el, fill, table } from "lockstep/dom";
import { capital, count, duration, fixed, percent, words } from "lockstep/format";
import { graphView } from "lockstep/graph";
import { colour, groupColour, onThemeChange } from "lockstep/theme";

const MOST_LINKS = 50;
const MOST_LABELS = 75;

export function networkPanel() {
  let view, usual;
  const redraw = () => update(view);
  const [which, when] = [choices(redraw), choices(redraw)];
  const graph = graphView({ directed: true, label: "Lead-lag network" });
  const [key, side] = [el("p.note"), el(".stack")];
  const node = card("", "Who leads whom", "An arrow means that one asset's last bar helps to predict another's next. Tap an asset to single it out.",
    el(".controls", when.node, which.node), el(".beside", el(".stack", graph.node, key), side));
  onThemeChange(redraw);

  function update(next) {
    view = next;
    const comparable = !view.past && Object.keys(view.before?.networks ?? {}).length;
    const atStart = when.offer(comparable ? [[true, "Before"], [false, "After"]] : [], false);
    const picture = atStart ? view.before : view.picture;
    const names = Object.keys(picture?.networks ?? {});
    node.hidden = !names.length;
    if (node.hidden) return;
    // The linear networks' extra links are mostly false, so open on whichever rank network has more to show.
    const survivors = (each) => picture.networks[each]?.survivors ?? -1;
    usual ??= survivors("rank_returns") > survivors("rank_volatility") ? "rank_returns" : "rank_volatility";
    const name = which.offer(names.map((each) => [each, capital(words(each))]), usual);
    const network = picture.networks[name];
    const links = network.strongest_links.slice(0, MOST_LINKS);
    graph.draw(`${picture.monitor} ${name}`, nodesOf(network, links), edgesOf(network, links));
    fill(key,
      links.length < network.links && `The strongest ${links.length} of ${count(network.links)} links. `,
      "Solid links survive a false-discovery test; dashed ones may well be chance. Red is the strongest loop. ",
      "Colours are communities, and larger assets lead more others.");
    fill(side, facts(network, picture.bar_seconds));
  }
  return { node, update };
}

function nodesOf({ assets, nodes }, links) {
  const linked = new Set(links.flatMap(({ source, target }) => [source, target]));
  const most = Math.max(...nodes.out_degree, 1);
  return assets
    .map((name, at) => ({
      name,
      size: 8 + 18 * Math.sqrt(nodes.out_degree[at] / most),
      colour: groupColour(nodes.community?.[at] ? (nodes.community[at] - 1) % 9 : undefined),
    }))
    .filter(({ name }) => linked.has(name))
    .sort((one, other) => other.size - one.size)
    .map((each, rank) => ({ ...each, labelled: rank < MOST_LABELS }));
}

function edgesOf({ strongest_cycles: [loop] }, links) {
  const inLoop = ({ source, target }) =>
    loop?.assets.some((asset, at) => asset === source && loop.assets[(at + 1) % loop.assets.length] === target);
  return links.map((link) => ({
    source: link.source,
    target: link.target,
    width: Math.min(Math.abs(link.t) / 3, 3.5),
    colour: colour(inLoop(link) ? "critical" : "soft"),
    opacity: link.survives || inLoop(link) ? 0.85 : 0.45,
    dashed: !link.survives,
  }));
}

function facts(network, barSeconds) {
  const { assets, nodes, survey, strongest_links, strongest_cycles } = network;
  const chance = Math.max(network.links_by_chance, survey?.links_when_scrambled ?? 0);
  const real = network.links ? Math.max(1 - chance / network.links, 0) : 0;
  const leaders = assets.map((_, at) => at)
    .filter((at) => nodes.net_degree[at] > 0)
    .sort((one, other) => nodes.net_degree[other] - nodes.net_degree[one]);
  const age = (bars) => (bars == null ? "–" : bars ? `${duration(bars * barSeconds)}+` : "new");
  return [
    el("p", el("b", `${count(network.links)} links, against ${count(chance)} by chance. `),
      real < 0.5 ? "Most are probably noise" : `About ${percent(real)} are real`,
      `. The false-discovery test keeps ${count(network.survivors)}. The window is ${duration(network.bars * barSeconds)}.`),
    leaders.length > 0 && table(["Leaders", "Leads", "Follows"],
      leaders.slice(0, 4).map((at) => [assets[at], count(nodes.out_degree[at]), count(nodes.in_degree[at])])),
    leaders.length > 0 && survey && el("p.note", `By chance alone the top asset would lead about ${count(survey.out_degree_when_scrambled)}.`),
    strongest_links.length > 0 && table(["Strongest links", "t", "Has lasted"],
      strongest_links.slice(0, 4).map((link) => [`${link.source} → ${link.target}`, fixed(link.t, 1), age(link.age_bars)])),
    strongest_cycles.length > 0 && table(["Strongest loops", "Weakest t"],
      strongest_cycles.slice(0, 3).map((loop) => [[...loop.assets, loop.assets[0]].join(" → "), fixed(loop.strength, 1)])),
  ];
}
