"""Rank-VAR the plain way."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.stats import rankdata


def mid_ranks(window, data="returns"):
    """Centred mid-ranks of each column; an unknown takes the middle."""
    if data == "volatility":
        known = np.maximum((~np.isnan(window)).sum(axis=0), 1)
        window = (window - np.nansum(window, axis=0) / known) ** 2
    ranks = rankdata(window, axis=0, nan_policy="omit")
    return np.nan_to_num(ranks - ((~np.isnan(window)).sum(axis=0) + 1) / 2)


def statsmodels_t_values(window, data="returns"):
    from statsmodels.tsa.api import VAR

    return VAR(mid_ranks(window, data)).fit(1).tvalues[1:]


def numpy_refit(window, data="returns"):
    """The baseline for speed, on a window without unknowns: rank, two products, a Cholesky solve."""
    if data == "volatility":
        window = (window - window.mean(axis=0)) ** 2
    ranks = rankdata(window, axis=0)
    x, y = ranks[:-1] - ranks[:-1].mean(axis=0), ranks[1:] - ranks[1:].mean(axis=0)
    factor, cross = cho_factor(x.T @ x), x.T @ y
    coefficients = cho_solve(factor, cross)
    residual = np.einsum("ti,ti->i", y, y) - np.einsum("ij,ij->j", coefficients, cross)
    variance = residual / (len(x) - x.shape[1] - 1)
    return coefficients / np.sqrt(np.outer(cho_solve(factor, np.eye(x.shape[1])).diagonal(), variance))
