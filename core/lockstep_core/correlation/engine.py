"""Sliding correlation matrices and their maximum spanning trees."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Protocol

import numpy as np

from lockstep_core.arrays import Floats, Ints
from lockstep_core.correlation.fechner import Fechner
from lockstep_core.correlation.kendall import Kendall
from lockstep_core.correlation.pearson import Pearson
from lockstep_core.correlation.tree import Tree, spanning_tree
from lockstep_core.engine import Engine, NotEnoughData

Method = Literal["kendall", "pearson", "fechner"]


class Estimator(Protocol):
    order: int
    """How many bars each term of its sum joins."""

    def __init__(self, n_assets: int, window: int) -> None: ...

    def extend(self, rows: Floats) -> None: ...

    def matrix(self) -> Floats: ...

    @staticmethod
    def block_products(rows: Floats, cuts: Ints) -> Iterator[Floats]:
        """Each block's part of the sums that, divided by the roots of their diagonal, are the correlations."""


_ESTIMATORS: dict[Method, type[Estimator]] = {"kendall": Kendall, "pearson": Pearson, "fechner": Fechner}
METHODS = tuple(_ESTIMATORS)


def estimator_for(method: Method) -> type[Estimator]:
    if method not in _ESTIMATORS:
        raise ValueError(f'method is {method!r}; it must be "kendall", "pearson" or "fechner"')
    return _ESTIMATORS[method]


@dataclass(frozen=True)
class Correlations:
    bars: int
    matrix: Floats
    """NaN for a pair of which one does not vary over the bars where both are known."""

    @cached_property
    def tree(self) -> Tree:
        return spanning_tree(self.matrix)

    @property
    def mean(self) -> float:
        """The mean correlation between different assets."""
        known = self.matrix == self.matrix
        own = np.count_nonzero(known.diagonal())
        pairs = np.count_nonzero(known) - own
        return float((self.matrix.sum(where=known) - own) / pairs) if pairs else np.nan


class Correlation(Engine[Correlations]):
    """The correlation of every pair of assets, over the bars of the window in which both are known.

    - "kendall" is tau-b: concordant less discordant pairs of bars, over the root of each asset's untied pairs.
    - "pearson" is the product-moment correlation.
    - "fechner" is agreements less disagreements in sign about each asset's mean, as a share of the bars. A return
      that equals the mean is a tie, and is treated as in tau-b.

    >>> engine = Correlation(n_assets=2, window=4)
    >>> engine.extend([[9, 9], [1, 1], [2, 3], [3, 2], [4, 4]])
    >>> engine.result().matrix.round(3).tolist()
    [[1.0, 0.667], [0.667, 1.0]]
    """

    def __init__(self, n_assets: int, window: int, method: Method = "kendall") -> None:
        super().__init__(n_assets, window)
        self._estimator = estimator_for(method)(n_assets, window)
        self._bars = 0

    def _push(self, rows: Floats) -> None:
        self._estimator.extend(rows)
        self._bars = min(self._bars + len(rows), self.window)

    def result(self) -> Correlations:
        if self._bars < 2:
            raise NotEnoughData(f"a correlation needs 2 bars, not {self._bars}")
        return Correlations(self._bars, self._estimator.matrix())


def correlate(returns: Floats, method: Method = "kendall") -> Correlations:
    """The correlations of all the rows as one window."""
    if np.ndim(returns) != 2:
        raise ValueError("returns must be a table with a row for each bar and a column for each asset")
    engine = Correlation(np.shape(returns)[1], max(len(returns), 2), method)
    engine.extend(returns)
    return engine.result()
