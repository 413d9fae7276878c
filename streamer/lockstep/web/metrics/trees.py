"""The spanning trees."""

from collections.abc import Iterator

from lockstep.snapshot.snapshot import Snapshot
from lockstep.web.metrics.metric import Metric, Sample

# Edges served for the first tree and for each other one, which bounds the number of series.
_EDGES_OF_FIRST, _EDGES_OF_OTHERS = 200, 50

_TREE = ("tree",)
_EDGE = ("tree", "source", "target")

BARS = Metric("tree_window_bars", "Bars in the tree's window so far.", _TREE)
MEAN = Metric("tree_mean_correlation", "The mean correlation between different assets.", _TREE)
LENGTH = Metric("tree_length", "The mean distance along an edge. It shrinks as assets move together.", _TREE)
HUB = Metric("tree_hub_degree", "Edges at each of the ten best-connected assets.", ("tree", "asset"))
FDR = Metric("tree_false_discovery_rate", "The bootstrap's estimate of the share of edges that are false.", _TREE)
TURNOVER = Metric("tree_turnover", "The share of edges that differ between the window's two halves.", _TREE)
BY_CHANCE = Metric("tree_turnover_by_chance", "The turnover that sampling noise alone would give.", _TREE)
P_VALUE = Metric("tree_turnover_p_value", "How often noise alone gives at least this turnover.", _TREE)
WEIGHT = Metric(
    "tree_edge_weight",
    f"An edge's correlation: the strongest {_EDGES_OF_FIRST} of the first tree and {_EDGES_OF_OTHERS} of each other.",
    _EDGE,
)
RELIABILITY = Metric("tree_edge_reliability", "The share of resampled trees that hold each of those edges.", _EDGE)


def samples(snapshot: Snapshot) -> Iterator[Sample]:
    for position, (name, tree) in enumerate(snapshot.trees.items()):
        yield BARS(tree.bars, name)
        yield MEAN(tree.mean_correlation, name)
        yield LENGTH(tree.length, name)
        for asset, degree in tree.hubs.items():
            yield HUB(degree, name, asset)
        if noise := tree.noise:
            yield FDR(noise.false_discovery_rate, name)
            yield TURNOVER(noise.turnover, name)
            yield BY_CHANCE(noise.turnover_by_chance, name)
            yield P_VALUE(noise.turnover_p_value, name)
        for edge in tree.edges[: _EDGES_OF_OTHERS if position else _EDGES_OF_FIRST]:
            yield WEIGHT(edge.weight, name, edge.source, edge.target)
            yield RELIABILITY(edge.reliability, name, edge.source, edge.target)
