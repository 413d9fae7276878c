"""Communities that stay put while a graph changes a little at a time."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components

from lockstep_core.arrays import Bools, Ints
from lockstep_core.graph.communities import RESOLUTION, Communities, find_communities, number_by_size

# How much better a fresh search must score to replace the communities that people have got used to. Its score
# varies by about this much among sparse random graphs of one size.
MARGIN = 0.02
# A smaller rise in modularity, in links, is rounding.
_LEAST_GAIN = 1e-9


def track_communities(links: Bools, earlier: Ints, resolution: float = RESOLUTION) -> Communities:
    """The `earlier` communities (0 for none) brought up to date, within `MARGIN` of a fresh search's modularity.

    A few changed links can send the greedy search to a quite different partition of the same quality. So the
    earlier one is adjusted node by node, and gives way only if the fresh one is clearly better.
    """
    best = find_communities(links, resolution)
    if earlier.any() and links.any():
        joined = links | links.T
        groups = _move_nodes(joined, earlier, resolution)
        inside = joined & (groups[:, np.newaxis] == groups)
        # A community whose parts have come apart scores more as those parts.
        groups = connected_components(inside, directed=False)[1]
        shares = np.bincount(groups, joined.sum(axis=1)) / joined.sum()
        modularity = float(inside.sum() / joined.sum() - resolution * shares @ shares)
        if modularity >= best.modularity - MARGIN:
            best = Communities(number_by_size(groups, links), modularity)
    return Communities(carry_labels(best.labels, earlier), best.modularity)


def carry_labels(labels: Ints, earlier: Ints) -> Ints:
    """Rename communities so that as many nodes as possible keep their `earlier` label; 0 is no community.

    A community with no forerunner takes the lowest label that was not in use, so labels stay small.

    >>> carry_labels(np.array([1, 1, 1, 2, 2, 3, 0]), np.array([2, 2, 1, 1, 1, 0, 4])).tolist()
    [2, 2, 2, 1, 1, 3, 0]
    """
    overlap = np.zeros((labels.max() + 1, earlier.max() + 1), np.int64)
    np.add.at(overlap, (labels, earlier), 1)
    overlap[0] = overlap[:, 0] = 0
    names = np.zeros(len(overlap), np.int64)
    for now, before in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
        if overlap[now, before]:
            names[now] = before
    unnamed = np.flatnonzero(names == 0)[1:]
    names[unnamed] = np.setdiff1d(np.arange(1, sum(overlap.shape)), earlier)[: len(unnamed)]
    return names[labels]


def share_kept(labels: Ints, earlier: Ints) -> float | None:
    """Of the nodes in a community both times, the share whose label is the same."""
    kept = (labels == earlier)[(labels > 0) & (earlier > 0)]
    return float(kept.mean()) if len(kept) else None


def _move_nodes(joined: Bools, earlier: Ints, resolution: float) -> Ints:
    """Move one node at a time to the group that raises modularity most, until none does. Newcomers start alone."""
    size, degrees = len(joined), joined.sum(axis=1)
    groups = np.where(earlier > 0, earlier, earlier.max() + 1 + np.arange(size))
    totals = np.bincount(groups, degrees)
    cost = resolution * degrees / degrees.sum()
    moved = True
    while moved:
        moved = False
        for node in np.flatnonzero(degrees):
            totals[groups[node]] -= degrees[node]
            neighbours = np.bincount(groups[joined[node]], minlength=len(totals))
            gains = neighbours - cost[node] * totals
            if gains.max() > gains[groups[node]] + _LEAST_GAIN:
                groups[node], moved = gains.argmax(), True
            totals[groups[node]] += degrees[node]
    return groups
