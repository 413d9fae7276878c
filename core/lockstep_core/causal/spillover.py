"""How a shock travels through a fitted autoregression: impulse responses and Diebold-Yilmaz spillover."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lockstep_core.arrays import Floats
from lockstep_core.causal.var import VarFit


@dataclass(frozen=True)
class Spillover:
    """Diebold and Yilmaz (2012), as shares from 0 to 1."""

    shares: Floats
    """`[source][target]`: how much of the target's forecast error variance is due to shocks to the source."""
    same_bar: float
    """The total at a horizon of one bar, which correlation alone gives with no lead or lag."""

    @property
    def total(self) -> float:
        """The mean share of an asset's variance that comes from the others."""
        return _from_others(self.shares)

    @property
    def given(self) -> Floats:
        """Summed over the other assets, so it may pass 1."""
        given: Floats = self.shares.sum(axis=1) - self.shares.diagonal()
        return given

    @property
    def received(self) -> Floats:
        return 1 - self.shares.diagonal()

    @property
    def net(self) -> Floats:
        return self.given - self.received


def responses(fit: VarFit, horizon: int, isolated: bool = False) -> Iterator[Floats]:
    """`[source][target]` for the bar of a one-standard-deviation surprise in the source, and each later one.

    The other assets are surprised along with it as they usually are (Pesaran and Shin's generalized response),
    or with `isolated` not at all. Neither depends on the order of the assets.
    """
    if horizon < 1:
        raise ValueError(f"horizon is {horizon}; it must be at least 1 bar")
    size = np.sqrt(fit.noise)
    recent = deque([np.diag(size) if isolated else fit.covariance / size[:, np.newaxis]], len(fit.coefficients))
    yield recent[0]
    for _ in range(horizon - 1):
        response = recent[0] @ fit.coefficients[0]
        for lag in range(1, len(recent)):
            response += recent[lag] @ fit.coefficients[lag]
        recent.appendleft(response)
        yield response


def spillover(fit: VarFit, horizon: int) -> Spillover:
    """The generalized decomposition of forecast errors `horizon` bars ahead, each target's shares scaled to 1."""
    steps = responses(fit, horizon)
    variance = next(steps) ** 2
    same_bar = _from_others(variance / variance.sum(axis=0))
    for response in steps:
        variance += response**2
    return Spillover(variance / variance.sum(axis=0), same_bar)


def _from_others(shares: Floats) -> float:
    return 1 - float(shares.trace()) / len(shares)
