"""95% bands for the coupling indices."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from scipy.linalg import expm

from lockstep_core.arrays import Floats, Ints
from lockstep_core.coupling.fit import IcaFit, fit_ica
from lockstep_core.coupling.indices import ica_index, index_from, leading_factor, standardise
from lockstep_core.engine import NotEnoughData

Band = tuple[float, float]

DRAWS = 100
MOST_HESSIAN_SOURCES = 40
"""The Hessian has N⁴/4 cells."""

_LEAST_CURVATURE = 1e-6
_POWER_STEPS = 6


def hessian_band(fit: IcaFit, random: np.random.Generator, draws: int = DRAWS) -> Band:
    """The paper's band: η at rotations exp(J) Q, J being normal with covariance (T · Hessian)⁻¹.

    It leaves out the error in the correlation matrix, so it is far narrower than the index's real uncertainty.
    """
    size, bars = fit.whitened.shape
    curvatures, axes = np.linalg.eigh(rotation_hessian(fit))
    angles = random.standard_normal((draws, len(axes))) / np.sqrt(bars * np.maximum(curvatures, _LEAST_CURVATURE))
    turns = np.zeros((draws, size, size))
    turns[:, *np.triu_indices(size, 1)] = angles @ axes.T
    unmixings = expm(turns - turns.transpose(0, 2, 1)) @ fit.unmixing.rotation @ fit.whitening
    low, high = np.quantile([ica_index(unmixing) for unmixing in unmixings], [0.025, 0.975])
    return float(low), float(high)


def rotation_hessian(fit: IcaFit) -> Floats:
    """Second derivatives of the loss in the entries of J above the diagonal, the scales held fixed."""
    sources, scales = fit.sources, fit.unmixing.scales[:, np.newaxis]
    size, bars = sources.shape
    tanh = np.tanh(scales * sources)
    moments = (scales * tanh) @ sources.T / bars
    bends = np.array([(sources * weights) @ sources.T / bars for weights in scales**2 * (1 - tanh**2)])

    def of_cells(i: Ints, j: Ints, k: Ints, m: Ints) -> Floats:
        return np.asarray((i == k) * bends[i, j, m] + ((j == k) * moments[i, m] + (m == i) * moments[k, j]) / 2)

    c, d = np.triu_indices(size, 1)
    a, b = c[:, np.newaxis], d[:, np.newaxis]
    return of_cells(a, b, c, d) - of_cells(b, a, c, d) - of_cells(a, b, d, c) + of_cells(b, a, d, c)


def ica_band(standardised: Floats, fit: IcaFit, random: np.random.Generator, draws: int = DRAWS) -> Band:
    """A block bootstrap of η, each resample whitened afresh and fitted from `fit`."""
    indices = []
    for rows in _resamples(len(standardised), draws, random):
        with suppress(NotEnoughData):
            indices.append(fit_ica(standardise(standardised[rows]), fit.unmixing, sources=len(fit.whitened)).index)
    return _around(fit.index, indices)


def market_band(standardised: Floats, random: np.random.Generator, draws: int = DRAWS) -> Band:
    """A block bootstrap of κ.

    A resample is a weighting of the rows, so all are iterated at once from the window's own leading factor.
    """
    bars, size = standardised.shape
    eigenvalue, factor = leading_factor(standardised)
    weights = np.array([np.bincount(rows, minlength=bars) for rows in _resamples(bars, draws, random)]) / bars
    means = weights @ standardised
    deviations = np.sqrt(np.maximum(weights @ standardised**2 - means**2, 1e-12))
    vectors = np.tile(factor, (draws, 1))
    for _ in range(_POWER_STEPS):
        loadings = vectors / deviations
        series = loadings @ standardised.T - (loadings * means).sum(axis=1, keepdims=True)
        vectors = (series * weights) @ standardised / deviations
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        vectors /= lengths
    return _around(index_from(eigenvalue, size), [index_from(length, size) for length in lengths[:, 0]])


def _resamples(bars: int, draws: int, random: np.random.Generator) -> Ints:
    """Rows in circular blocks of √T, which keep spells of high volatility together."""
    block = math.isqrt(bars)
    starts = random.integers(bars, size=(draws, -(-bars // block), 1))
    return (starts + np.arange(block)).reshape(draws, -1)[:, :bars] % bars


def _around(estimate: float, resampled: Sequence[float]) -> Band:
    if len(resampled) < 2:
        raise NotEnoughData("too few resamples could be fitted")
    reach = 1.96 * float(np.std(resampled, ddof=1))
    return max(estimate - reach, 0.0), min(estimate + reach, 1.0)
