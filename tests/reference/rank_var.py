"""VAR and Rank-VAR the plain way."""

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


def filled(window, data="returns"):
    """Each column, or its squared deviations; an unknown takes the mean of the rest."""
    if data == "volatility":
        window = (window - np.nanmean(window, axis=0)) ** 2
    return np.where(np.isnan(window), np.nanmean(window, axis=0), window)


def statsmodels_fit(window, data="returns", method="rank", lags=1):
    from statsmodels.tsa.api import VAR

    return VAR(mid_ranks(window, data) if method == "rank" else filled(window, data)).fit(lags)


def statsmodels_t_values(window, data="returns", method="rank"):
    return statsmodels_fit(window, data, method).tvalues[1:]


def linear_t_values(window, data="returns"):
    """By QR of the design, which an outlier that defeats statsmodels' normal equations does not upset."""
    series = filled(window, data)
    x, y = series[:-1] - series[:-1].mean(axis=0), series[1:] - series[1:].mean(axis=0)
    q, r = np.linalg.qr(x / np.linalg.norm(x, axis=0))
    inverse, explained = np.linalg.inv(r), q.T @ y
    variance = ((y - q @ explained) ** 2).sum(axis=0) / (len(x) - x.shape[1] - 1)
    return inverse @ explained / np.sqrt(np.outer((inverse**2).sum(axis=1), variance))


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
