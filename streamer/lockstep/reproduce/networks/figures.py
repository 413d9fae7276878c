"""The paper's figures 2 to 5: degree distributions and communities."""

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from lockstep.reproduce.networks.empirical import survey_of
from lockstep.reproduce.study import Study
from lockstep.snapshot.networks import NetworkSection
from lockstep.wording import some_of

_NAMED = 3
# In the layout, a link between communities pulls this much less than one within.
_OUTSIDE_PULL = 0.08


def empirical_figures(study: Study, networks: dict[str, NetworkSection]) -> None:
    with study.figure("degrees", (10, 4.5)) as figure:
        for axes, direction in zip(figure.subplots(1, 2, sharey=True), ("out", "in"), strict=True):
            for title, network in networks.items():
                counts = getattr(network, f"{direction}_degree_counts")
                at_least = counts[::-1].cumsum()[::-1] / counts.sum()
                axes.step(np.arange(1, len(counts)), at_least[1:], ".-", markersize=3, label=title)
            # Limits first: with no link at all there is nothing to scale a logarithmic axis by.
            size = max(len(network.assets) for network in networks.values())
            axes.set(xlim=(0.9, size), ylim=(0.7 / size, 1.1))
            axes.set(xscale="log", yscale="log", xlabel=f"{direction}-degree")
        axes.legend()
        figure.supylabel("share of assets with at least this degree", fontsize="medium")

    with study.figure("resolution", (11, 3.8)) as figure:
        labels = {"modularity": "modularity", "communities": "communities", "largest_share": "share in the largest"}
        for axes, (measure, label) in zip(figure.subplots(1, 3), labels.items(), strict=True):
            for title, network in networks.items():
                points = [(one.resolution, getattr(one, measure)) for one in survey_of(network).resolutions]
                axes.plot(*zip(*points, strict=True), ".-", label=title)
            axes.set(xlabel="γ", ylabel=label)
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=len(networks))

    with study.figure("communities", (11, 11)) as figure:
        for axes, (title, network) in zip(figure.subplots(2, 2).flat, networks.items(), strict=True):
            partition = survey_of(network).partition
            axes.set_title(f"{title}: {partition.communities} communities at γ = {partition.resolution:g}")
            _draw_communities(axes, network)


def _draw_communities(axes: Axes, network: NetworkSection) -> None:
    """The linked assets, coloured by community and sized by out-degree; the legend names each one's leaders."""
    axes.set_axis_off()
    community, out_degree = survey_of(network).community, network.nodes.out_degree
    links = (np.abs(network.t_values) > network.critical_t) & ~np.eye(len(community), dtype=bool)
    if not links.any():
        return
    graph = nx.Graph()
    graph.add_weighted_edges_from(
        (one, other, 1 if community[one] == community[other] else _OUTSIDE_PULL) for one, other in np.argwhere(links)
    )
    place = nx.spring_layout(graph, k=2 / len(graph) ** 0.5, iterations=200, seed=0)
    lines = [(place[one], place[other]) for one, other in graph.edges]
    axes.add_collection(LineCollection(lines, colors="0.5", linewidths=0.4, alpha=min(0.6, 10 / len(lines) ** 0.5)))
    for label in range(1, community.max() + 1):
        nodes = sorted(np.flatnonzero(community == label), key=lambda node: -out_degree[node])
        x, y = np.transpose([place[node] for node in nodes])
        leaders = some_of([network.assets[node] for node in nodes], _NAMED)
        sizes = 14 + 220 * out_degree[nodes] / out_degree.max()
        axes.scatter(x, y, sizes, edgecolors="white", linewidths=0.5, zorder=2, label=leaders if label <= 10 else None)
    legend = axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, fontsize="small", frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
