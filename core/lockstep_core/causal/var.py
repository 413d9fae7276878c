"""Least-squares vector autoregression with a constant, fitted from a window's moments."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.linalg import blas, lapack

from lockstep_core.arrays import Floats, Ints
from lockstep_core.causal.moments import Moments

# A series with less than this share of its variance left, given others, is a function of them.
_LEAST_OWN_VARIANCE = 1e-10
# LAPACK inverts a triangle up to this size quickly; beyond it, halves joined by products are faster.
_SMALL_TRIANGLE = 72


class DegenerateSeries(ValueError):
    """Some series make the fit impossible."""

    def __init__(self, indices: Ints, reason: str) -> None:
        self.indices: list[int] = np.unique(indices).tolist()
        self.reason = reason
        super().__init__(f"series {', '.join(map(str, self.indices))}: {reason}")


@dataclass(frozen=True)
class VarFit:
    coefficients: Floats
    """`[lag][source][target]`, the shortest lag first."""
    t_values: Floats
    """`[lag][source][target]`."""
    noise: Floats
    """Each equation's residual variance."""
    _moments: Moments
    _inverse_factor: Floats

    @cached_property
    def covariance(self) -> Floats:
        """Of the residuals."""
        lags, n_assets, _ = self.coefficients.shape
        _, cross, response = _centred_sums(self._moments)
        explained = cross.T @ self.coefficients.reshape(lags * n_assets, n_assets)
        covariance: Floats = (response - (explained + explained.T) / 2) / _freedom(self._moments)
        return covariance

    def standard_deviations(self) -> Floats:
        """Of the series themselves."""
        lags = len(self.coefficients)
        return np.sqrt(_centred_sums(self._moments)[2].diagonal() / (self._moments.bars - lags - 1))

    def wald(self) -> Floats:
        """bᵀV⁻¹b for all of a source's lags in a target's equation: χ² with p degrees if they are all zero."""
        lags, n_assets, _ = self.coefficients.shape
        by_source = self._inverse_factor.T.reshape(lags, n_assets, -1).transpose(1, 0, 2)
        whitening = np.linalg.inv(np.linalg.cholesky(by_source @ by_source.transpose(0, 2, 1)))
        whitened = whitening @ self.coefficients.transpose(1, 0, 2)
        statistic: Floats = np.einsum("ilj,ilj->ij", whitened, whitened) / self.noise
        return statistic


def fit_var(moments: Moments) -> VarFit:
    """Regress rows p+1..T on their p lags and a constant; residual variance has divisor (T − p) − Np − 1."""
    lags, n_assets = moments.head.shape
    regressors, cross, response = _centred_sums(moments)
    spreads = np.concatenate((response.diagonal(), regressors.diagonal())).reshape(lags + 1, n_assets)
    if (flat := spreads <= _LEAST_OWN_VARIANCE * moments.products[0].diagonal()).any():
        raise DegenerateSeries(np.nonzero(flat)[1], "constant")
    factor, failed = lapack.dpotrf(regressors.T, lower=True, overwrite_a=True)
    sound = failed - 1 if failed else len(factor)
    weak = factor.diagonal()[:sound] ** 2 < _LEAST_OWN_VARIANCE * spreads[1:].ravel()[:sound]
    if failed or weak.any():
        raise DegenerateSeries(np.append(np.flatnonzero(weak), sound)[:1] % n_assets, "collinear with others")

    inverse = _invert_triangle(factor)
    explained = blas.dtrmm(1.0, inverse, cross.T, side=1, lower=True, trans_a=True, overwrite_b=True)
    residual = spreads[0] - np.einsum("ij,ij->i", explained, explained)
    if (exact := residual < _LEAST_OWN_VARIANCE * spreads[0]).any():
        raise DegenerateSeries(np.flatnonzero(exact), "an exact function of earlier bars")
    coefficients = blas.dtrmm(1.0, inverse, explained, side=1, lower=True, overwrite_b=True).T
    noise = residual / _freedom(moments)
    t_values = coefficients * noise**-0.5
    t_values *= np.einsum("ij,ij->j", inverse, inverse)[:, np.newaxis] ** -0.5
    shape = (lags, n_assets, n_assets)
    return VarFit(coefficients.reshape(shape), t_values.reshape(shape), noise, moments, inverse)


def _freedom(moments: Moments) -> int:
    return moments.bars - len(moments.head) - moments.head.size - 1


def _invert_triangle(lower: Floats) -> Floats:
    """The inverse, in place, of a lower triangle."""
    if len(lower) <= _SMALL_TRIANGLE:
        lower[:] = lapack.dtrtri(lower, lower=True)[0]
        return lower
    half = len(lower) // 2
    top, bottom = _invert_triangle(lower[:half, :half]), _invert_triangle(lower[half:, half:])
    corner = blas.dtrmm(1.0, top, lower[half:, :half], side=1, lower=True)
    lower[half:, :half] = blas.dtrmm(-1.0, bottom, corner, lower=True, overwrite_b=True)
    return lower


def _centred_sums(moments: Moments) -> tuple[Floats, Floats, Floats]:
    """XᵀX, XᵀY and YᵀY, about the means.

    Padding the rows with zeros makes the design's Gram matrix block-Toeplitz in the lagged products. One
    low-rank correction then takes off the padded rows, p at each end, puts on the rows that reach into the
    margins, and takes off the means.
    """
    lags, n = moments.head.shape
    ends = [moments.tail, np.zeros((lags, n)), moments.head]
    if moments.margins is not None:
        ends += [moments.margins[:lags], moments.head, moments.tail, moments.margins[lags:]]
    cells, signs = _edge_layout(lags, moments.margins is not None)
    rows = np.concatenate(ends)[cells].reshape(len(cells), -1)
    rows[-1] = ((signs[:-1].T @ rows[:-1]).reshape(lags + 1, n) + moments.sums).ravel() / (moments.bars - lags) ** 0.5
    signed = signs * rows

    products = moments.products
    regressors = signed[:, n:].T @ rows[:, n:]
    for a in range(lags):
        for b in range(lags):
            regressors[a * n : (a + 1) * n, b * n : (b + 1) * n] += products[a - b] if a >= b else products[b - a].T
    cross = signed[:, n:].T @ rows[:, :n]
    cross += products[1:].reshape(lags * n, n)
    response = signed[:, :n].T @ rows[:, :n]
    response += products[0]
    return regressors, cross, response


@cache
def _edge_layout(lags: int, with_margins: bool) -> tuple[Ints, Floats]:
    """For each row of the correction, which of the end rows are its response and its lags; and its sign.

    The last is a placeholder for the means.
    """
    taken_off = [*range(lags, 3 * lags)]
    put_on = [*range(4 * lags, 5 * lags), *range(6 * lags, 7 * lags)] if with_margins else []
    signs = [-1.0] * len(taken_off) + [1.0] * len(put_on) + [-1.0]
    return np.subtract.outer([*taken_off, *put_on, lags], np.arange(lags + 1)), np.array(signs)[:, np.newaxis]
