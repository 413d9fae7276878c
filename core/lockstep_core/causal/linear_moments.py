"""Lagged products of returns or of their squared deviations, at O(N²) a bar.

The window's mean moves on every bar, and with it every squared deviation and every unknown cell. But up to a
constant, which the fit absorbs, each series is a weighted sum of features that do not move:

    d = x − c and q = d² − v where x is known, else 0;  u = 1 where x is unknown, else 0
    returns:     z = d + g·u
    volatility:  z = q − 2δ·d + g·u

Here c and v are pivots, δ is the mean of d over the known cells, and g the mean of the other terms over them.
So the features' products are updated, and weighted afresh on each bar. They are formed anew from the rows once
per window, and whenever rounding could matter: after an outlier has left, or a mean has strayed from its pivot.
"""

import numpy as np
from scipy.linalg import blas

from lockstep_core.arrays import Floats, Ints
from lockstep_core.causal.moments import Moments
from lockstep_core.jit import kernel
from lockstep_core.window.ring import RingBuffer

# Sums that have been this much larger than the variance left in them have lost too many digits.
_MOST_CANCELLATION = 1e3
# A series whose variance is below this share of its squared level is constant but for rounding.
_ROUNDING = 1e-24
_CHUNK = 1024


class LinearMoments:
    """The moments of x, or with `squared` of (x − x̄)². An unknown takes the mean of its column's known cells."""

    def __init__(self, n_assets: int, window: int, lags: int, squared: bool) -> None:
        self._n_assets, self._window, self._lags = n_assets, window, lags
        self._powers = 2 if squared else 1
        self._most_behind = min(window // 8, _CHUNK)
        self._rows = RingBuffer(window + self._most_behind, n_assets)
        self._count = 0
        # The count of rows when the sums were last brought up to date, and when they were last formed anew.
        self._summed_at = self._formed_at = 0

    @property
    def bars(self) -> int:
        return min(self._count, self._window)

    def extend(self, rows: Floats) -> None:
        self._rows.extend(rows)
        self._count += len(rows)

    def moments(self) -> Moments:
        behind = self._count - self._summed_at
        if not self._formed_at or behind > self._most_behind or self._count - self._formed_at > self._window:
            self._form()
        elif behind:
            self._catch_up(behind)
        moments, sound = self._weigh()
        if sound or self._formed_at == self._count:
            return moments
        self._form()
        return self._weigh()[0]

    def _form(self) -> None:
        lags, window = self._lags, self._rows.last(self._window)
        inner = window[lags:-lags]
        self._pivots = _pivots(inner)
        # Only the assets that have an unknown cell carry the feature u.
        self._holed = np.flatnonzero(np.isnan(window).any(axis=0))
        size = self._powers * self._n_assets + len(self._holed)
        self._products, self._sums = np.zeros((lags + 1, size, size)), np.zeros(size)
        for start in range(0, len(inner), _CHUNK):
            features = self._features(inner[start : start + _CHUNK + lags])
            chunk = features[:_CHUNK]
            self._sums += chunk.sum(axis=0)
            self._products[0] += chunk.T @ chunk
            for lag in range(1, min(lags + 1, len(features))):
                later = features[lag : lag + _CHUNK]
                _add_product(self._products[lag], features[: len(later)], later)
        self._peaks = self._products[0].diagonal().copy()
        self._summed_at = self._formed_at = self._count

    def _catch_up(self, behind: int) -> None:
        lags = self._lags
        left = behind + min(self._summed_at, self._window) - self.bars
        rows = self._rows.last(self.bars + left)
        if (unknown := np.isnan(rows[-behind:])).any():
            self._add_holed(np.setdiff1d(np.flatnonzero(unknown.any(axis=0)), self._holed))
        old = self._features(rows[lags : 2 * lags + left])
        new = self._features(rows[-behind - 2 * lags : -lags])
        for lag in range(lags + 1):
            earlier = np.concatenate((new[lags - lag : len(new) - lag], -old[:left]))
            _add_product(self._products[lag], earlier, np.concatenate((new[lags:], old[lag : lag + left])))
            if lag == 0:
                self._sums += earlier.sum(axis=0)
        np.maximum(self._peaks, self._products[0].diagonal(), out=self._peaks)
        self._summed_at = self._count

    def _add_holed(self, assets: Ints) -> None:
        if more := len(assets):
            self._holed = np.concatenate((self._holed, assets))
            self._products = np.pad(self._products, ((0, 0), (0, more), (0, more)))
            self._sums, self._peaks = np.pad(self._sums, (0, more)), np.pad(self._peaks, (0, more))

    def _features(self, rows: Floats) -> Floats:
        # A copy, as numba would compile again for a read-only view.
        return _features(rows.copy(), self._pivots, self._powers, self._holed)

    def _weigh(self) -> tuple[Moments, bool]:
        """The moments, and whether rounding has left them sound."""
        lags, window = self._lags, self._rows.last(self._window)
        ends = self._features(np.concatenate((window[: 2 * lags], window[-2 * lags :])))
        margins = np.concatenate((ends[:lags], ends[-lags:]))
        weights = _weights(self._sums + margins.sum(axis=0), self.bars, self._n_assets, self._holed)
        products = _weigh_products(self._products, weights, self._n_assets, self._holed)
        vectors = np.concatenate((ends[lags:-lags], margins, (self._sums, np.copysign(self._peaks**0.5, weights))))
        weighed = _weigh_rows(vectors, weights, self._n_assets, self._holed)
        sums, reach = weighed[-2], weighed[-1]

        inner = self.bars - 2 * lags
        variation = products[0].diagonal() - sums**2 / inner
        noise = _ROUNDING * inner * self._pivots[self._powers + 1]
        sound = bool((reach**2 <= _MOST_CANCELLATION * np.maximum(variation, noise)).all())
        if (flat := variation < noise).any():
            products[:, flat] = products[:, :, flat] = weighed[:, flat] = 0
        return Moments(
            self.bars, products, sums, weighed[:lags], weighed[lags : 2 * lags], weighed[2 * lags : -2]
        ), sound


def _add_product(total: Floats, left: Floats, right: Floats) -> None:
    """total += leftᵀ right, in place."""
    blas.dgemm(1.0, right.T, left.T, beta=1.0, c=total.T, trans_b=True, overwrite_c=True)


def _pivots(rows: Floats) -> Floats:
    """Each column's mean c and variance v, then the squared levels at which x and (x − c)² are rounded."""
    known = ~np.isnan(rows)
    count = np.maximum(known.sum(axis=0), 1)
    mean = rows.sum(axis=0, where=known) / count
    deviations = np.subtract(rows, mean, out=np.zeros(rows.shape), where=known)
    variance = np.einsum("ti,ti->i", deviations, deviations) / count
    return np.array([mean, variance, mean**2, variance * (variance + mean**2)])


@kernel
def _features(rows: Floats, pivots: Floats, powers: int, holed: Ints) -> Floats:
    """Columns d, then q for two powers, then u for the holed assets."""
    n = rows.shape[1]
    features = np.empty((len(rows), powers * n + len(holed)))
    for t in range(len(rows)):
        for i in range(n):
            d = rows[t, i] - pivots[0, i]
            features[t, i] = d if d == d else 0.0
            if powers == 2:
                features[t, n + i] = d * d - pivots[1, i] if d == d else 0.0
        for k in range(len(holed)):
            features[t, powers * n + k] = np.isnan(rows[t, holed[k]])
    return features


@kernel
def _weights(sums: Floats, bars: int, n: int, holed: Ints) -> Floats:
    dense = len(sums) - len(holed)
    weights = np.empty(len(sums))
    for i in range(n):
        weights[i] = -2 * sums[i] / bars if dense > n else 1.0
    for f in range(n, dense):
        weights[f] = 1.0
    for k in range(len(holed)):
        i, known = holed[k], max(bars - sums[dense + k], 1.0)
        mean = sums[i] / known
        if dense > n:
            weights[i] = -2 * mean
            mean = sums[n + i] / known - 2 * mean * mean
        weights[dense + k] = mean
    return weights


@kernel
def _add_weighed(total: Floats, features: Floats, weights: Floats, scale: float, holed: Ints) -> None:
    """Add each feature, weighted and scaled, to its asset's cell."""
    n, dense = len(total), len(features) - len(holed)
    for start in range(0, dense, n):
        block, block_weights = features[start : start + n], weights[start : start + n]
        for i in range(n):
            total[i] += scale * block_weights[i] * block[i]
    for k in range(len(holed)):
        total[holed[k]] += scale * weights[dense + k] * features[dense + k]


@kernel
def _weigh_rows(rows: Floats, weights: Floats, n: int, holed: Ints) -> Floats:
    weighed = np.zeros((len(rows), n))
    for t in range(len(rows)):
        _add_weighed(weighed[t], rows[t], weights, 1.0, holed)
    return weighed


@kernel
def _weigh_products(products: Floats, weights: Floats, n: int, holed: Ints) -> Floats:
    weighed = np.zeros((len(products), n, n))
    dense = len(weights) - len(holed)
    for lag in range(len(products)):
        for f in range(len(weights)):
            asset = f % n if f < dense else holed[f - dense]
            _add_weighed(weighed[lag, asset], products[lag, f], weights, weights[f], holed)
    return weighed
