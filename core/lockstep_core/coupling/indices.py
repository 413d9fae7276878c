"""Coupling indices: 0 for independent series, 1 for identical ones."""

import numpy as np
from scipy.linalg import lapack

from lockstep_core.arrays import Floats
from lockstep_core.engine import NotEnoughData


def standardise(returns: Floats) -> Floats:
    """Each column centred and scaled to unit variance (divisor T); an unknown takes the known mean."""
    unknown = np.isnan(returns)
    if unknown.any():
        centred = np.where(unknown, 0.0, returns)
        centred -= centred.sum(axis=0) / np.maximum(len(returns) - unknown.sum(axis=0), 1)
        centred[unknown] = 0.0
    else:
        centred = returns - returns.mean(axis=0)
    deviation = np.sqrt(np.einsum("ti,ti->i", centred, centred) / len(returns))
    # A constant column keeps the rounding error of its mean, so zero is too strict a test.
    for flat in np.flatnonzero(deviation <= 1e-12 * np.abs(np.nan_to_num(returns[0] - centred[0]))):
        raise NotEnoughData(f"series {flat} is constant or unknown throughout the window")
    centred /= deviation
    return centred


def correlation_of(standardised: Floats) -> Floats:
    return standardised.T @ standardised / len(standardised)


def market_index(correlation: Floats) -> float:
    """κ = (√λmax − 1)/(√N − 1): how much of all movement is one common factor."""
    return _from_squared_norm(correlation)


def ica_index(unmixing: Floats) -> float:
    """η = (‖Ŵ‖₂ − 1)/(√N − 1) of Shah and Roberts (2013), Ŵ being the unmixing with rows of unit length."""
    unit_rows = unmixing / np.sqrt(np.einsum("ij,ij->i", unmixing, unmixing))[:, np.newaxis]
    return _from_squared_norm(unit_rows @ unit_rows.T)


def _from_squared_norm(gram: Floats) -> float:
    size = len(gram)
    largest = lapack.dsyevr(gram, compute_v=False, range="I", il=size, iu=size)[0][0]
    return min(max(float((largest**0.5 - 1) / (size**0.5 - 1)), 0.0), 1.0)
