"""Least-squares vector autoregression with a constant, fitted from a window's moments."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack

from lockstep_core.arrays import Floats
from lockstep_core.causal.moments import Moments

# A regressor with less than this share of its variance left, given those before it, is collinear with them.
_LEAST_OWN_VARIANCE = 1e-10


class DegenerateSeries(ValueError):
    """One series makes the fit impossible."""

    def __init__(self, index: int, reason: str) -> None:
        super().__init__(f"series {index} is {reason}")
        self.index = index
        self.reason = reason


@dataclass(frozen=True)
class VarFit:
    """Both matrices are `[lag × source][target]`, the shortest lag first."""

    coefficients: Floats
    t_values: Floats


def fit_var(moments: Moments) -> VarFit:
    """Regress rows p+1..T on their p lags and a constant; residual variance has divisor (T − p) − Np − 1."""
    lags, n_assets = moments.head.shape
    regressors, cross, response = _centred_sums(moments)
    spread = regressors.diagonal().copy()
    for flat in np.flatnonzero(np.concatenate([response, spread]) <= 0):
        raise DegenerateSeries(int(flat) % n_assets, "constant")
    factor, failed = lapack.dpotrf(regressors.T, lower=True, overwrite_a=True)
    sound = failed - 1 if failed else len(spread)
    weak = np.flatnonzero(factor.diagonal()[:sound] ** 2 < _LEAST_OWN_VARIANCE * spread[:sound])
    if failed or len(weak):
        raise DegenerateSeries(int(weak[0] if len(weak) else sound) % n_assets, "collinear with others")

    inverse, _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)
    explained = blas.dtrmm(1.0, inverse, cross.T, side=1, lower=True, trans_a=True, overwrite_b=True)
    residual = response - np.einsum("ij,ij->i", explained, explained)
    for exact in np.flatnonzero(residual < _LEAST_OWN_VARIANCE * response):
        raise DegenerateSeries(int(exact), "an exact function of earlier bars")
    coefficients = blas.dtrmm(1.0, inverse, explained, side=1, lower=True, overwrite_b=True).T
    freedom = moments.bars - lags - n_assets * lags - 1
    t_values = coefficients * np.sqrt(freedom / residual)
    t_values /= np.sqrt(np.einsum("ij,ij->j", inverse, inverse))[:, np.newaxis]
    return VarFit(coefficients, t_values)


def _centred_sums(moments: Moments) -> tuple[Floats, Floats, Floats]:
    """XᵀX, XᵀY and the diagonal of YᵀY, about the means.

    Padding the window with zeros makes the design's Gram matrix block-Toeplitz in the lagged products. The
    padded rows, p at each end, and the means are then taken off as one low-rank correction.
    """
    lags, n = moments.head.shape
    padded = np.concatenate([moments.tail, np.zeros((lags, n)), moments.head])
    edges = np.array([padded[row : row + lags + 1][::-1].ravel() for row in range(2 * lags)])
    sums = np.tile(moments.sums, lags + 1) - edges.sum(axis=0)
    excess = np.vstack([edges, sums / np.sqrt(moments.bars - lags)])
    of_response, of_regressors = excess[:, :n], excess[:, n:]

    products = moments.products
    regressors = -of_regressors.T @ of_regressors
    for a in range(lags):
        for b in range(lags):
            block = products[a - b] if a >= b else products[b - a].T
            regressors[a * n : (a + 1) * n, b * n : (b + 1) * n] += block
    cross = -of_regressors.T @ of_response
    cross += products[1:].reshape(lags * n, n)
    return regressors, cross, products[0].diagonal() - (of_response**2).sum(axis=0)
