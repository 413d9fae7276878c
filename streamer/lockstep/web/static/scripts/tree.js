// The spanning tree.

import { card, choices, el, fill } from "lockstep/dom";
import { capital, percent } from "lockstep/format";
import { graphView } from "lockstep/graph";
import { colour, onThemeChange } from "lockstep/theme";

const MOST_LABELS = 50;

export function treePanel() {
  let view;
  const which = choices(() => update(view));
  const graph = graphView({ directed: false, label: "Spanning tree" });
  const caption = el("p.note");
  const node = card(".half", "Spanning tree", "Each asset joins its closest companions. Dashed edges are in under half of resampled trees.",
    which.node, graph.node, caption);
  onThemeChange(() => update(view));

  function update(next) {
    const { picture } = (view = next);
    const names = Object.keys(picture?.trees ?? {});
    node.hidden = !names.length;
    if (node.hidden) return;
    const name = which.offer(names.map((each) => [each, capital(each)]));
    const { assets, edges, hubs, noise } = picture.trees[name];
    const crowded = assets.length > MOST_LABELS;
    graph.draw(`${picture.monitor} ${name}`,
      assets.map((asset) => ({
        name: asset,
        size: (crowded ? 3 : 6) + 3 * Math.sqrt(hubs[asset] ?? 1),
        colour: colour(hubs[asset] > 2 ? "accent" : "soft"),
        labelled: !crowded || asset in hubs,
      })),
      edges.map(({ source, target, reliability }) => ({
        source, target, colour: colour("accent"), dashed: !(reliability >= 0.5),
        width: 0.7 + (crowded ? 1.3 : 2.8) * (reliability ?? 0), opacity: 0.35 + 0.6 * (reliability ?? 0),
      })));
    fill(caption, noise
      ? `About ${percent(noise.false_discovery_rate)} of these edges are probably false. ${percent(noise.turnover)} differ between ` +
        `the window's halves, where noise alone would change ${percent(noise.turnover_by_chance)}.`
      : "Reliability has not been measured for this bar.");
  }
  return { node, update };
}
