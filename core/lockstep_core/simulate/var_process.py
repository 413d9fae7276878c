"""The processes of Cornell, Mitchell and Roughan's simulation study: y(t) = φ(y(t − 1))·A + ε(t)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from scipy.special import expit

from lockstep_core.arrays import Bools, Floats

Noise = Literal["gaussian", "fat_tails", "spikes", "varch"]
Recurrence = Literal["linear", "relu", "sigmoid"]

_ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "linear": lambda y: y,
    "relu": lambda y: np.maximum(y, 0),
    "sigmoid": expit,
}
_OUTLIER_SHARE = 0.03
_MARGIN = 1.05
_BURN_IN = 100


@dataclass(frozen=True)
class VarProcess:
    rows: Floats
    coefficients: Floats
    """A, as `[source][target]`."""

    @property
    def links(self) -> Bools:
        """The true network, self-links included."""
        links: Bools = self.coefficients != 0
        return links


def simulate_var(
    noise: Noise = "gaussian",
    recurrence: Recurrence = "linear",
    n_assets: int = 100,
    bars: int = 1_000,
    *,
    link_probability: float = 0.05,
    outlier_scale: float = 10.0,
    seed: int = 0,
) -> VarProcess:
    """A is a sparse Gaussian matrix scaled to be stable, and ε's covariance a random rotation of |N(0, 1)| values.

    With "fat_tails", 3% of the errors are `outlier_scale` times as large. With "spikes", 3% of the cells have
    noise of that many times the error's standard deviation added, which the recurrence does not see. With
    "varch", each error's variance rises with a sparse mix of the last squared errors.

    >>> simulate_var("spikes", "sigmoid", n_assets=10, bars=200).rows.shape
    (200, 10)
    """
    for name, value, kind in (("noise", noise, Noise), ("recurrence", recurrence, Recurrence)):
        if value not in get_args(kind):
            raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(get_args(kind))}")
    if n_assets < 1 or bars < 1:
        raise ValueError(f"n_assets is {n_assets} and bars is {bars}; each must be at least 1")
    if not 0 <= link_probability <= 1:
        raise ValueError(f"link_probability is {link_probability}; it must be from 0 to 1")
    random = np.random.default_rng(seed)
    coefficients = _stable(_sparse_gaussian(n_assets, link_probability, random))
    rotation, _ = np.linalg.qr(random.standard_normal((n_assets, n_assets)))
    mixing = rotation * np.sqrt(np.abs(random.standard_normal(n_assets)))
    deviations = np.linalg.norm(mixing, axis=1)
    errors = random.standard_normal((_BURN_IN + bars, n_assets)) @ mixing.T
    outliers = random.random(errors.shape) < _OUTLIER_SHARE

    if noise == "fat_tails":
        errors[outliers] *= outlier_scale
    elif noise == "varch":
        feedback = _stable(np.abs(_sparse_gaussian(n_assets, link_probability, random)))
        for t in range(1, len(errors)):
            errors[t] *= np.sqrt(1 + errors[t - 1] ** 2 @ feedback / deviations**2)

    rows, activation = errors, _ACTIVATIONS[recurrence]
    for t in range(1, len(rows)):
        rows[t] += activation(rows[t - 1]) @ coefficients
    if noise == "spikes":
        rows += outliers * outlier_scale * deviations * random.standard_normal(rows.shape)
    return VarProcess(rows[_BURN_IN:], coefficients)


def _sparse_gaussian(size: int, probability: float, random: np.random.Generator) -> Floats:
    return random.standard_normal((size, size)) * (random.random((size, size)) < probability)


def _stable(matrix: Floats) -> Floats:
    """Scaled down, if need be, until no eigenvalue lies beyond 1/1.05."""
    return matrix / max(float(np.abs(np.linalg.eigvals(matrix)).max()) * _MARGIN, 1.0)
