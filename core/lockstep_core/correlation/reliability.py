"""How much of a spanning tree is noise.

The window is cut into blocks of consecutive bars, which keeps volatility clusters whole. Each block's part of the
correlation sums is found once; a resample is then only a weighted sum of those parts, and a tree.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lockstep_core.arrays import Floats, Ints
from lockstep_core.correlation.engine import Method, correlate, estimator_for
from lockstep_core.correlation.tree import Tree, spanning_tree
from lockstep_core.engine import NotEnoughData
from lockstep_core.resampling import block_cuts, bootstrap_weights

MIN_BARS = 20

# Cells of the blocks' sums, and of the resampled matrices held at one time.
_BLOCK_CELLS, _BATCH_CELLS = 2**25, 2**22


@dataclass(frozen=True)
class Reliability:
    probabilities: Floats
    """For each pair, the share of resampled trees that hold it."""
    false_discovery_rate: float
    """The share of a resampled tree's edges that the window's own tree lacks, on average."""
    turnover: float
    """The share of edges that differ between the trees of the window's older and newer half."""
    turnover_by_chance: float
    """The same, on average, when the blocks are dealt to the two halves at random."""
    turnover_p_value: float


class BlockResampler:
    """The correlation matrix when each block is counted a given number of times.

    Means stay those of the whole window. Kendall's tau is taken to first order in the weights.
    """

    def __init__(self, returns: Floats, method: Method, matrix: Floats) -> None:
        estimator, size = estimator_for(method), len(matrix)
        self.cuts: Ints = block_cuts(len(returns), most=max(16, min(64, _BLOCK_CELLS // size**2)))
        self._order, self._matrix = estimator.order, matrix
        self._parts = np.empty((len(self.cuts) - 1, size * size), np.float32)
        for part, products in zip(self._parts, estimator.block_products(returns, self.cuts), strict=True):
            part[:] = products.ravel()
        # The parts treat unknown returns more simply than the matrix does, so they supply only the changes.
        self._offset = matrix - self._order * self._correlations(np.ones((1, len(self._parts))))[0].astype(np.float64)

    def _correlations(self, weights: Floats) -> NDArray[np.floating]:
        size = len(self._matrix)
        sums = (weights.astype(np.float32) @ self._parts).reshape(-1, size, size)
        squares = np.einsum("rii->ri", sums)
        scales = np.where(squares > 0, squares, np.nan) ** -0.5
        sums *= scales[:, :, np.newaxis] * scales[:, np.newaxis]
        return sums

    def matrices(self, weights: Floats) -> Iterator[Floats]:
        """A matrix for each row of weights."""
        batch = max(_BATCH_CELLS // self._matrix.size, 1)
        for start in range(0, len(weights), batch):
            for resampled in self._correlations(weights[start : start + batch]):
                yield self._offset + self._order * resampled

    def trees(self, weights: Floats) -> Iterator[Tree]:
        return map(spanning_tree, self.matrices(weights))


def tree_reliability(
    returns: ArrayLike,
    method: Method = "kendall",
    resamples: int = 200,
    seed: int = 0,
    *,
    matrix: Floats | None = None,
) -> Reliability:
    """Judge the tree of `returns` by a block bootstrap. Pass their correlation `matrix` if it is at hand.

    >>> noise = np.random.default_rng(0).standard_normal((500, 3))
    >>> chain = noise.cumsum(axis=1)
    >>> tree_reliability(chain).probabilities[0].tolist()
    [0.0, 1.0, 0.0]
    """
    rows = np.asarray(returns, np.float64)
    if resamples < 2:
        raise ValueError(f"resamples is {resamples}; it must be at least 2")
    if len(rows) < MIN_BARS:
        raise NotEnoughData(f"resampling a tree needs {MIN_BARS} bars, not {len(rows)}")
    matrix = correlate(rows, method).matrix if matrix is None else matrix
    tree = spanning_tree(matrix)
    if not len(tree.edges):
        raise NotEnoughData("a tree needs two assets whose returns vary")
    resampler, random = BlockResampler(rows, method, matrix), np.random.default_rng(seed)
    blocks = len(resampler.cuts) - 1

    counts = np.zeros(matrix.shape)
    for resampled in resampler.trees(bootstrap_weights(blocks, resamples, random)):
        counts[tuple(resampled.edges.T)] += 1
    probabilities = (counts + counts.T) / resamples

    in_order = 2.0 * (np.arange(blocks) < blocks // 2)
    halves = np.vstack([in_order, random.permuted(np.tile(in_order, (resamples // 2, 1)), axis=1)])
    turnover, *by_chance = map(Tree.turnover, resampler.trees(halves), resampler.trees(2 - halves))
    return Reliability(
        probabilities=probabilities,
        false_discovery_rate=float(1 - probabilities[tuple(tree.edges.T)].mean()),
        turnover=turnover,
        turnover_by_chance=float(np.mean(by_chance)),
        turnover_p_value=(1 + sum(each >= turnover for each in by_chance)) / (1 + len(by_chance)),
    )
