"""Coupled, fat-tailed series as Shah and Roberts (2013) make them: Pearson IV margins, reordered by Iman-Conover."""

import math

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.special import ndtri

from lockstep_core.arrays import Floats

_GRID = 20_001


def pearson_iv(random: np.random.Generator, shape: tuple[int, ...], skewness: float, kurtosis: float) -> Floats:
    """Draws with mean 0, variance 1 and these moments, from a density ∝ (1 + x²)^(−m) exp(−ν arctan x)."""
    excess = 2 * kurtosis - 3 * skewness**2 - 6
    r = 6 * (kurtosis - skewness**2 - 1) / excess if excess > 0 else 0.0
    if not (room := 16 * (r - 1) - skewness**2 * (r - 2) ** 2) > 0:
        raise ValueError(f"no Pearson IV has skewness {skewness} and kurtosis {kurtosis}; raise the kurtosis")
    nu = -r * (r - 2) * skewness / math.sqrt(room)
    # The angle arctan x has a smooth density on a bounded range, so a grid inverts it well.
    angles = np.linspace(-math.pi / 2, math.pi / 2, _GRID)
    log_density = r * np.log(np.cos(angles)) - nu * angles
    cumulative = cumulative_trapezoid(np.exp(log_density - log_density.max()), initial=0)
    drawn = np.interp(random.random(shape) * cumulative[-1], cumulative, angles)
    return np.asarray((math.sqrt(room) * np.tan(drawn) - (r - 2) * skewness) / 4)


def iman_conover(random: np.random.Generator, samples: Floats, correlation: Floats) -> Floats:
    """Each column reordered to follow normal scores that have exactly this correlation matrix."""
    bars, size = samples.shape
    scores = random.permuted(np.tile(ndtri(np.arange(1, bars + 1) / (bars + 1)), (size, 1)), axis=1)
    white = np.linalg.solve(np.linalg.cholesky(np.corrcoef(scores)), scores)
    ranks = (np.linalg.cholesky(correlation) @ white).T.argsort(axis=0).argsort(axis=0)
    return np.take_along_axis(np.sort(samples, axis=0), ranks, axis=0)


def coupled_pair(
    random: np.random.Generator, bars: int, correlation: float, skewness: float = -0.3, kurtosis: float = 6.0
) -> Floats:
    """
    >>> pair = coupled_pair(np.random.default_rng(0), 5_000, 0.6)
    >>> round(float(np.corrcoef(pair.T)[0, 1]), 1)
    0.6
    """
    samples = pearson_iv(random, (bars, 2), skewness, kurtosis)
    return iman_conover(random, samples, np.array([[1, correlation], [correlation, 1]]))


def one_factor(random: np.random.Generator, bars: int, size: int, correlation: float) -> Floats:
    """Series that share one factor, with Student's t of 4 degrees of freedom for it and for the noise."""
    factor, noise = random.standard_t(4, (bars, 1)), random.standard_t(4, (bars, size))
    return math.sqrt(correlation) * factor + math.sqrt(1 - correlation) * noise
