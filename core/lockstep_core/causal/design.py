"""A vector autoregression's normal equations, from a window's moments."""

from functools import cache

import numpy as np

from lockstep_core.arrays import Floats, Ints
from lockstep_core.causal.moments import Moments


class CentredSums:
    """XᵀX, XᵀY and YᵀY about the means, where Y holds rows p+1..T and X their p lags, the shortest first.

    Padding the rows with zeros makes the design's Gram matrix block-Toeplitz in the lagged products. One
    low-rank correction then takes off the padded rows, p at each end, puts on the rows that reach into the
    margins, and takes off the means.
    """

    def __init__(self, moments: Moments) -> None:
        lags, n = moments.head.shape
        self.freedom = moments.bars - lags - n * lags - 1
        self._products = moments.products
        ends = [moments.tail, np.zeros((lags, n)), moments.head]
        if moments.margins is not None:
            ends += [moments.margins[:lags], moments.head, moments.tail, moments.margins[lags:]]
        cells, signs = _correction(lags, moments.margins is not None)
        rows = np.concatenate(ends)[cells].reshape(len(cells), -1)
        totals = (signs[:-1] @ rows[:-1]).reshape(lags + 1, n) + moments.sums
        rows[-1] = totals.ravel() / (moments.bars - lags) ** 0.5
        signed = rows.T * signs
        self._y, self._x, self._signed_y, self._signed_x = rows[:, :n], rows[:, n:], signed[:n], signed[n:]

    def regressors(self) -> Floats:
        products, n = self._products, len(self._signed_y)
        sums = self._signed_x @ self._x
        for a in range(len(products) - 1):
            for b in range(len(products) - 1):
                sums[a * n : (a + 1) * n, b * n : (b + 1) * n] += products[a - b] if a >= b else products[b - a].T
        return sums

    def cross(self) -> Floats:
        sums = self._signed_x @ self._y
        sums += self._products[1:].reshape(sums.shape)
        return sums

    def response(self) -> Floats:
        sums: Floats = self._signed_y @ self._y + self._products[0]
        return sums

    def response_diagonal(self) -> Floats:
        sums: Floats = np.einsum("ik,ki->i", self._signed_y, self._y) + self._products[0].diagonal()
        return sums


@cache
def _correction(lags: int, with_margins: bool) -> tuple[Ints, Floats]:
    """For each row of the correction, which of the end rows are its response and its lags; and its sign.

    The last is a placeholder for the means.
    """
    taken_off = [*range(lags, 3 * lags)]
    put_on = [*range(4 * lags, 5 * lags), *range(6 * lags, 7 * lags)] if with_margins else []
    signs = [-1.0] * len(taken_off) + [1.0] * len(put_on) + [-1.0]
    return np.subtract.outer([*taken_off, *put_on, lags], np.arange(lags + 1)), np.array(signs)
