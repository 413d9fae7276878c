"""Coupling indices: 0 for independent series, 1 for identical ones."""

import math

import numpy as np
from scipy.linalg import lapack
from scipy.sparse.linalg import LinearOperator, eigsh
from scipy.special import ndtri

from lockstep_core.arrays import Floats
from lockstep_core.engine import NotEnoughData
from lockstep_core.jit import kernel
from lockstep_core.window.ranks import write_ranks

# From here on, iterating on the data is quicker than forming the correlation matrix.
_MANY_SERIES = 150


def standardise(returns: Floats) -> Floats:
    """Each column centred and scaled to unit variance (divisor T); an unknown takes the known mean."""
    standardised, flat = _standardise(np.ascontiguousarray(returns))
    if flat >= 0:
        raise NotEnoughData(f"series {flat} is constant or unknown throughout the window")
    return standardised


@kernel
def _standardise(returns: Floats) -> tuple[Floats, int]:
    """The second value is the first column that cannot be scaled, or −1."""
    bars, size = returns.shape
    means, counts, scales = np.zeros(size), np.zeros(size), np.zeros(size)
    for t in range(bars):
        for i in range(size):
            known = returns[t, i] == returns[t, i]
            means[i] += returns[t, i] if known else 0.0
            counts[i] += 1.0 if known else 0.0
    for i in range(size):
        means[i] /= max(counts[i], 1.0)
    centred = np.empty((bars, size))
    for t in range(bars):
        for i in range(size):
            value = returns[t, i] - means[i] if returns[t, i] == returns[t, i] else 0.0
            centred[t, i] = value
            scales[i] += value * value
    for i in range(size):
        deviation = math.sqrt(scales[i] / bars)
        # A constant column keeps the rounding error of its mean, so zero is too strict a test.
        if not deviation > 1e-10 * abs(means[i]):
            return centred, i
        scales[i] = 1 / deviation
    for t in range(bars):
        for i in range(size):
            centred[t, i] *= scales[i]
    return centred, -1


def correlation_of(standardised: Floats) -> Floats:
    return standardised.T @ standardised / len(standardised)


def market_index(standardised: Floats) -> float:
    """κ = (√λmax − 1)/(√N − 1), λmax being the correlation matrix's: how much of all movement is one common factor."""
    return index_from(_largest_factor(standardised), standardised.shape[1])


def mean_correlation(standardised: Floats) -> float:
    """The mean of the correlations of all pairs."""
    bars, size = standardised.shape
    total = standardised @ np.ones(size)
    return min(float(total @ total / bars - size) / (size * (size - 1)), 1.0)


def absorption(returns: Floats) -> float:
    """(λmax − 1)/(N − 1) on normal scores, so that no outlier can move it. An unknown takes the middle rank."""
    bars, size = returns.shape
    ranks = np.empty((size, bars), np.int32)
    write_ranks(np.ascontiguousarray(returns.T), ranks)
    known = bars - np.isnan(returns).sum(axis=0)
    scores = np.empty((bars, size))
    for count in np.unique(known):
        # A doubled, centred rank runs from 1 − count to count − 1, so its normal score is looked up.
        table = ndtri(0.5 + np.arange(-count, count + 1) / (2 * count + 2))
        scores[:, known == count] = table[ranks[known == count] + count].T
    return min(max((_largest_factor(standardise(scores)) - 1) / (size - 1), 0.0), 1.0)


def ica_index(unmixing: Floats) -> float:
    """η = (‖Ŵ‖₂ − 1)/(√M − 1) of Shah and Roberts (2013), Ŵ being the M rows of the unmixing at unit length."""
    unit_rows = unmixing / np.sqrt(np.einsum("ij,ij->i", unmixing, unmixing))[:, np.newaxis]
    return index_from(_largest_eigenvalue(unit_rows @ unit_rows.T), len(unmixing))


def index_from(eigenvalue: float, size: int) -> float:
    return min(max(float((eigenvalue**0.5 - 1) / (size**0.5 - 1)), 0.0), 1.0)


def leading_factor(standardised: Floats) -> tuple[float, Floats]:
    """The correlation matrix's largest eigenvalue and its vector, by Lanczos iteration."""
    bars, size = standardised.shape
    correlation = LinearOperator((size, size), lambda vector: standardised @ vector @ standardised / bars, dtype=float)
    # Near the market, but not equal weights, which two opposite series would cancel.
    values, vectors = eigsh(correlation, 1, which="LA", v0=np.linspace(1, 2, size), ncv=min(size, 8), tol=1e-9)
    return float(values[0]), vectors[:, 0]


def _largest_factor(standardised: Floats) -> float:
    if standardised.shape[1] >= _MANY_SERIES:
        return leading_factor(standardised)[0]
    return _largest_eigenvalue(correlation_of(standardised))


def _largest_eigenvalue(gram: Floats) -> float:
    size = len(gram)
    return float(lapack.dsyevr(gram, compute_v=False, range="I", il=size, iu=size)[0][0])
