"""Independent series whose volatility clusters, as `[bar][series]`."""

import numpy as np

from lockstep_core.arrays import Floats

_BURN_IN = 300


def garch_returns(bars: int, n_series: int, random: np.random.Generator) -> Floats:
    """GARCH(1, 1) of unit variance, with α = 0.1, β = 0.88 and Student shocks of five degrees of freedom."""
    returns: Floats = random.standard_t(5, (_BURN_IN + bars, n_series)) * (3 / 5) ** 0.5
    variance = np.ones(n_series)
    for row in returns:
        row *= np.sqrt(variance)
        variance = 0.02 + 0.1 * row**2 + 0.88 * variance
    return returns[_BURN_IN:]


def volatility_levels(bars: int, n_series: int, random: np.random.Generator, persistence: float = 0.98) -> Floats:
    """Levels like the VIX: the logarithm is autoregressive, with a standard deviation of a half."""
    logs = random.normal(0, 0.5 * (1 - persistence**2) ** 0.5, (_BURN_IN + bars, n_series))
    for bar in range(1, len(logs)):
        logs[bar] += persistence * logs[bar - 1]
    return np.exp(logs[_BURN_IN:])
