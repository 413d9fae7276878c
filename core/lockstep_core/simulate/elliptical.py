"""The spanning-tree paper's returns: a mixture of a Gaussian and a Student distribution with one true tree."""

import numpy as np

from lockstep_core.arrays import Floats

STUDENT_FREEDOM = 3


def gaussian_student_mixture(
    correlation: Floats, bars: int, student_share: float, random: np.random.Generator
) -> Floats:
    """Independent rows, each multivariate Student with probability `student_share`, and otherwise Gaussian."""
    values, vectors = np.linalg.eigh(correlation)
    rows: Floats = random.standard_normal((bars, len(correlation))) @ (vectors * np.sqrt(np.maximum(values, 0))).T
    scales = np.sqrt(STUDENT_FREEDOM / random.chisquare(STUDENT_FREEDOM, bars))
    return rows * np.where(random.random(bars) < student_share, scales, 1.0)[:, np.newaxis]


def sector_correlation(n_assets: int, sectors: int, random: np.random.Generator) -> Floats:
    """The correlation of a market with one common factor and one for each sector."""
    loadings = np.zeros((n_assets, 1 + sectors))
    loadings[:, 0] = random.uniform(0.5, 0.75, n_assets)
    loadings[np.arange(n_assets), 1 + np.arange(n_assets) % sectors] = random.uniform(0.2, 0.55, n_assets)
    correlation = loadings @ loadings.T
    np.fill_diagonal(correlation, 1.0)
    return correlation
