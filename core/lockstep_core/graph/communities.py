"""Communities by greedy modularity (Clauset, Newman and Moore)."""

from dataclasses import dataclass

import numpy as np

from lockstep_core.arrays import Bools, Floats, Ints
from lockstep_core.jit import kernel

RESOLUTION = 0.75
"""The paper's γ."""

_APART = -np.inf


@dataclass(frozen=True)
class Communities:
    labels: Ints
    """Each node's community; 0 for a node with no link."""
    modularity: float

    @property
    def count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.labels)[1:]))

    @property
    def largest_share(self) -> float:
        """Of all nodes."""
        return int(np.bincount(self.labels)[1:].max(initial=0)) / len(self.labels)


def find_communities(links: Bools, resolution: float = RESOLUTION) -> Communities:
    """Greedily raise Q = Σ_c [L_c/m − γ(k_c/2m)²] on the graph with its directions dropped.

    The partition is networkx's `greedy_modularity_communities`, ties included. The largest is labelled 1.

    >>> pairs = np.zeros((5, 5), bool)
    >>> pairs[0, 3] = pairs[1, 4] = True
    >>> find_communities(pairs).labels.tolist()
    [1, 2, 0, 1, 2]
    """
    if not resolution > 0:
        raise ValueError(f"resolution is {resolution}; it must be above 0")
    roots, modularity = _merge_greedily(np.ascontiguousarray(links, np.bool_), float(resolution))
    return Communities(number_by_size(roots, links), modularity)


def number_by_size(groups: Ints, links: Bools) -> Ints:
    """Labels from 1 for the largest group, and 0 for a node with no link."""
    linked = links.any(axis=0) | links.any(axis=1)
    _, first, group, sizes = np.unique(groups[linked], return_index=True, return_inverse=True, return_counts=True)
    labels = np.zeros(len(links), np.int64)
    labels[linked] = np.argsort(np.lexsort((first, -sizes)))[group] + 1
    return labels


def best_modularity(links: Bools, resolution: float) -> float:
    """The modularity that `find_communities` reaches."""
    return _merge_greedily(links, float(resolution))[1]


@kernel
def _merge_greedily(links: Bools, resolution: float) -> tuple[Ints, float]:
    """Each node's community, named by one of its nodes, and the modularity.

    Gains are updated by the same floating-point steps as in networkx, so ties fall the same way.
    """
    size = len(links)
    roots = np.arange(size)
    gain = np.empty((size, size))
    share = np.zeros(size)
    ends = 0
    for u in range(size):
        degree = 0
        for w in range(size):
            joined = links[u, w] | links[w, u]
            gain[u, w] = joined
            degree += joined
        share[u] = degree
        ends += degree
    if ends == 0:
        return roots, 0.0
    per_link, modularity = 1 / (ends // 2), 0.0
    for u in range(size):
        share[u] = share[u] * per_link * 0.5
        modularity -= resolution * share[u] ** 2
    # Only gains of 0 or more matter, and those order as their bits do, which is far quicker to search.
    keys = gain.view(np.int64)
    bounds = np.empty(size, np.int64)
    for u in range(size):
        row, own = gain[u], share[u]
        for w in range(size):
            row[w] = per_link - resolution * (2 * (own * share[w])) if row[w] else _APART
        bounds[u] = _largest(keys[u])

    while True:
        # A row's bound may be out of date, but is never too low.
        bound = _largest(bounds)
        if bound < 0:
            return roots, modularity
        u = _first(bounds, bound)
        bounds[u] = _largest(keys[u])
        if bounds[u] < bound:
            continue
        v = _first(keys[u], bound)
        modularity += gain[u, v]
        _merge_rows(gain[u], gain[v], share, share[u], share[v], resolution)
        gain[v, u] = gain[v, v] = _APART
        for w in range(size):
            roots[w] = v if roots[w] == u else roots[w]
            bounds[w] = max(bounds[w], keys[v, w])
        for w in range(size):
            gain[w, u], gain[w, v] = _APART, gain[v, w]
        share[v] += share[u]
        bounds[u], bounds[v] = -1, _largest(keys[v])


@kernel
def _merge_rows(gone: Floats, stays: Floats, share: Floats, of_gone: float, of_stays: float, resolution: float) -> None:
    for w in range(len(share)):
        one = gone[w] if gone[w] > _APART else -resolution * (2 * (of_gone * share[w]))
        other = stays[w] if stays[w] > _APART else -resolution * (2 * (of_stays * share[w]))
        stays[w] = one + other if (gone[w] > _APART) | (stays[w] > _APART) else _APART


@kernel
def _largest(keys: Ints) -> int:
    largest = -1
    for k in range(len(keys)):
        largest = max(largest, keys[k])
    return largest


@kernel
def _first(keys: Ints, wanted: int) -> int:
    first = len(keys)
    for k in range(len(keys)):
        first = min(first, k if keys[k] == wanted else len(keys))
    return first
