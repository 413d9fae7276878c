"""Least-squares vector autoregression with a constant, fitted from a window's moments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from lockstep_core.arrays import Floats, Ints
from lockstep_core.causal.design import CentredSums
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
    standard_deviations: Floats
    """Of the series themselves."""
    _sums: CentredSums
    _inverse_factor: Floats

    @cached_property
    def covariance(self) -> Floats:
        """Of the residuals."""
        explained = self._sums.cross().T @ self.coefficients.reshape(-1, len(self.noise))
        covariance: Floats = (self._sums.response() - (explained + explained.T) / 2) / self._sums.freedom
        return covariance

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
    sums = CentredSums(moments)
    regressors = sums.regressors()
    spreads = np.concatenate((sums.response_diagonal(), regressors.diagonal())).reshape(lags + 1, n_assets)
    if (flat := spreads <= _LEAST_OWN_VARIANCE * moments.products[0].diagonal()).any():
        raise DegenerateSeries(np.nonzero(flat)[1], "constant")
    factor, failed = lapack.dpotrf(regressors.T, lower=True, overwrite_a=True)
    sound = failed - 1 if failed else len(factor)
    weak = factor.diagonal()[:sound] ** 2 < _LEAST_OWN_VARIANCE * spreads[1:].ravel()[:sound]
    if failed or weak.any():
        raise DegenerateSeries(np.append(np.flatnonzero(weak), sound)[:1] % n_assets, "collinear with others")

    inverse = _invert_triangle(factor)
    explained = blas.dtrmm(1.0, inverse, sums.cross().T, side=1, lower=True, trans_a=True, overwrite_b=True)
    residual = spreads[0] - np.einsum("ij,ij->i", explained, explained)
    if (exact := residual < _LEAST_OWN_VARIANCE * spreads[0]).any():
        raise DegenerateSeries(np.flatnonzero(exact), "an exact function of earlier bars")
    coefficients = blas.dtrmm(1.0, inverse, explained, side=1, lower=True, overwrite_b=True).T
    noise = residual / sums.freedom
    t_values = coefficients * noise**-0.5
    t_values *= np.einsum("ij,ij->j", inverse, inverse)[:, np.newaxis] ** -0.5
    shape = (lags, n_assets, n_assets)
    deviations = np.sqrt(spreads[0] / (moments.bars - lags - 1))
    return VarFit(coefficients.reshape(shape), t_values.reshape(shape), noise, deviations, sums, inverse)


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
