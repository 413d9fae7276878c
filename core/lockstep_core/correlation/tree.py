"""The maximum spanning tree of a correlation matrix."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lockstep_core.arrays import Floats, Ints
from lockstep_core.jit import kernel


@dataclass(frozen=True)
class Tree:
    n_assets: int
    edges: Ints
    """Pairs of columns, the lower first, strongest pair first."""
    weights: Floats

    @property
    def length(self) -> float:
        """The mean of Mantegna's distance √(2(1 − weight)) over the edges. It shrinks as assets move together."""
        edges = len(self.weights)
        return float(np.sqrt(2 * (1 - self.weights)).sum() / edges) if edges else np.nan

    @property
    def degrees(self) -> Ints:
        return np.bincount(self.edges.ravel(), minlength=self.n_assets)

    def turnover(self, other: "Tree") -> float:
        """The share of this tree's edges that the other lacks. Against the true tree it is the share of false edges."""
        ours, theirs = (tree.edges @ (self.n_assets, 1) for tree in (self, other))
        return 1 - len(set(ours.tolist()).intersection(theirs.tolist())) / max(len(ours), 1)


def spanning_tree(matrix: ArrayLike) -> Tree:
    """The tree that Kruskal's algorithm gives when, of equal weights, it takes the pair of lower columns first.

    A pair whose weight is NaN is no edge, so an asset without any correlation stays outside.

    >>> spanning_tree([[1, 0.2, 0.7], [0.2, 1, 0.5], [0.7, 0.5, 1]]).edges.tolist()
    [[0, 2], [1, 2]]
    """
    weights = np.require(matrix, np.float64, ("C", "W"))
    if weights.ndim != 2 or weights.shape[0] != weights.shape[1]:
        raise ValueError(f"the matrix has shape {weights.shape}; it must be square")
    pairs = np.sort(_prim(weights))
    strengths = weights.ravel()[pairs]
    order = np.argsort(-strengths, kind="stable")
    return Tree(len(weights), np.column_stack(np.divmod(pairs[order], max(len(weights), 1))), strengths[order])


@kernel
def _prim(matrix: Floats) -> Ints:
    """The edges as flat positions in the matrix. Prim's algorithm, which needs no sort."""
    n = len(matrix)
    outside, best, link = np.empty(n, np.int64), np.empty(n), np.empty(n, np.int64)
    for place in range(n):
        outside[place], best[place], link[place] = place, -np.inf, -1
    pairs, found, chosen = np.empty(n, np.int64), 0, 0
    for left in range(n - 1, -1, -1):
        joined = outside[chosen]
        if link[chosen] >= 0:
            pairs[found] = link[chosen]
            found += 1
        outside[chosen], best[chosen], link[chosen] = outside[left], best[left], link[left]
        chosen, strongest = 0, -np.inf
        for place in range(left):
            other = outside[place]
            weight = matrix[joined, np.uint64(other)]
            if weight >= best[place]:
                pair = min(joined, other) * n + max(joined, other)
                if weight > best[place] or pair < link[place]:
                    best[place], link[place] = weight, pair
            if best[place] >= strongest and (best[place] > strongest or link[place] < link[chosen]):
                chosen, strongest = place, best[place]
    return pairs[:found]
