"""Pearson's correlation of a sliding window.

Each sum is carried as two floats, to about 32 digits. So a bar that leaves takes out exactly what it brought: nothing
drifts, a crash leaves no trace, and a restart gives the same digits.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from lockstep_core.arrays import Floats, Ints
from lockstep_core.jit import kernel
from lockstep_core.window.ring import RingBuffer

# What is summed for each asset alone. The count of values that are not zero tells a constant zero from rounding.
_KNOWN, _SUM, _SQUARES, _NONZERO = range(4)
_MOMENTS = 4


class Pearson:
    order = 1

    def __init__(self, n_assets: int, window: int) -> None:
        self._rows = RingBuffer(window, n_assets)
        self._products = np.zeros((n_assets, 2, n_assets))
        self._moments = np.zeros((n_assets + 1, 2, _MOMENTS * n_assets))
        """Row j holds every asset's moments over the bars where j is unknown, and the last row over all bars."""

    def extend(self, rows: Floats) -> None:
        leaving = max(len(self._rows) + len(rows) - self._rows.capacity, 0)
        _accumulate(self._rows.last()[:leaving].copy(), -1.0, self._products, self._moments)
        _accumulate(np.require(rows, requirements="W"), 1.0, self._products, self._moments)
        self._rows.extend(rows)

    def matrix(self) -> Floats:
        return _correlate(self._products, self._moments)

    @staticmethod
    def block_products(rows: Floats, cuts: Ints) -> Iterator[Floats]:
        return block_products(centred(rows), cuts)


def centred(rows: Floats) -> Floats:
    """Each value less its column's known mean, and zero where it is unknown."""
    known = ~np.isnan(rows)
    filled = np.where(known, rows, 0.0)
    filled -= filled.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    filled *= known
    return filled


def block_products(rows: Floats, cuts: Ints) -> Iterator[Floats]:
    return (rows[start:stop].T @ rows[start:stop] for start, stop in pairwise(cuts))


@kernel
def _add(sums: Floats, row: int, count: int, factor: float, values: Floats) -> None:
    """sums[row] += factor · values, in its first `count` cells, as a rounded part and the remainder."""
    high, low = sums[row, 0], sums[row, 1]
    for cell in range(count):
        term = factor * values[cell]
        total = high[cell] + term
        taken = total - high[cell]
        rest = low[cell] + ((high[cell] - (total - taken)) + (term - taken))
        high[cell] = total + rest
        low[cell] = rest - (high[cell] - total)


@kernel
def _accumulate(rows: Floats, weight: float, products: Floats, moments: Floats) -> None:
    n = rows.shape[1]
    values, terms = np.empty(n), np.empty(_MOMENTS * n)
    for t in range(len(rows)):
        for i in range(n):
            known = rows[t, i] == rows[t, i]
            values[i] = value = rows[t, i] if known else 0.0
            terms[_KNOWN * n + i], terms[_NONZERO * n + i] = known, value != 0
            terms[_SUM * n + i], terms[_SQUARES * n + i] = value, value * value
        _add(moments, n, len(terms), weight, terms)
        for i in range(n):
            if rows[t, i] == rows[t, i]:
                _add(products, i, i + 1, weight * values[i], values)
            else:
                _add(moments, i, len(terms), weight, terms)


@kernel
def _correlate(products: Floats, moments: Floats) -> Floats:
    n = len(products)
    matrix, means, spreads = np.empty((n, n)), np.empty((n, n)), np.empty((n, n))
    beside = np.empty(_MOMENTS * n)
    for j in range(n):
        for cell in range(len(beside)):
            beside[cell] = moments[n, 0, cell] - moments[j, 0, cell]
        for i in range(n):
            # Scaled by the root of the count, so that the product of two is what centring takes off.
            means[j, i] = beside[_SUM * n + i] / np.sqrt(beside[_KNOWN * n + i])
            squares = beside[_SQUARES * n + i] - means[j, i] ** 2
            varies = beside[_NONZERO * n + i] > 0 and squares > 1e-13 * moments[n, 0, _SQUARES * n + i]
            spreads[j, i] = np.sqrt(squares) if varies else np.nan
    for i in range(n):
        for j in range(i + 1):
            value = (products[i, 0, j] - means[i, j] * means[j, i]) / (spreads[i, j] * spreads[j, i])
            if abs(value) > 1 or (i == j and value == value):
                value = np.sign(value)
            matrix[i, j] = matrix[j, i] = value
    return matrix
