"""A forecast of mean correlation over the next 72 bars.

In Fisher's z, with c the mean correlation of each run of 6 bars, which no single outlier can move far:

    z = a · lately + b · usual + d · clip(usual − 0.8, 0, 0.3) + e · tanh(usual) · sell_off

`lately` is the mean of c with a memory of 72 bars, and `usual` its mean over the window. The third term draws an
unusually coupled month back down. `sell_off` is the market's recent fall, as correlation stays high after one. There
is no constant, so that unrelated assets are forecast to stay so.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from lockstep_core.arrays import Floats
from lockstep_core.cleaning import known_means, without_lone_moves
from lockstep_core.coupling.mean_correlation import correlation_about_zero, fading_mean, fisher, rolling_correlation
from lockstep_core.engine import Engine, NotEnoughData
from lockstep_core.window.ring import RingBuffer

HORIZON = 72
LEVEL = 0.9
"""The share of outcomes that the interval aims to hold."""
_DEVIATIONS = float(ndtri((1 + LEVEL) / 2))
DAY, WEEK, RUN = 24, 168, 6
"""In bars."""

WEIGHTS = (0.466, 0.563, -0.377, 0.122)
"""Least squares on four years of hourly crypto prices. `make calibration` fits them again."""
# Errors are this many times those of sampling alone, as correlation itself wanders.
_WANDER = 2.7
_HIGH, _HIGH_RANGE = 0.8, 0.3


@dataclass(frozen=True)
class CorrelationOutlook:
    """Mean pairwise correlations about zero."""

    forecast: float
    low: float
    high: float
    last_day: float
    last_week: float
    """Over the last 24 and 168 bars."""


class CorrelationForecaster(Engine[CorrelationOutlook]):
    """It needs 72 bars. Unknown returns are left out.

    >>> engine, random = CorrelationForecaster(10), np.random.default_rng(0)
    >>> engine.extend(random.normal(0, 0.01, (720, 10)) + random.normal(0, 0.01, (720, 1)))
    >>> outlook = engine.result()
    >>> outlook.low < 0.5 < outlook.high
    True
    """

    def __init__(self, n_assets: int, window: int = 720) -> None:
        super().__init__(n_assets, window)
        self._rows, self._runs = RingBuffer(window, n_assets), RingBuffer(max(window - RUN + 1, 1), 1)

    def _push(self, rows: Floats) -> None:
        self._rows.extend(rows)
        self._runs.extend(fisher(rolling_correlation(self._rows.last(len(rows) + RUN - 1), RUN))[:, np.newaxis])

    def result(self) -> CorrelationOutlook:
        cleaned, deviations = without_lone_moves(self._rows.last())
        z = float(self._inputs(cleaned, deviations) @ WEIGHTS)
        reach = _DEVIATIONS * _WANDER * _sampling_error(math.tanh(z), int(np.count_nonzero(deviations > 0)))
        day, week = correlation_about_zero(cleaned[-DAY:]), correlation_about_zero(cleaned[-WEEK:])
        return CorrelationOutlook(math.tanh(z), math.tanh(z - reach), math.tanh(z + reach), day, week)

    def inputs(self) -> Floats:
        """What `WEIGHTS` multiply."""
        return self._inputs(*without_lone_moves(self._rows.last()))

    def _inputs(self, cleaned: Floats, deviations: Floats) -> Floats:
        runs = self._runs.last()[:, 0]
        if len(cleaned) < HORIZON or np.isnan(runs[-DAY + RUN :]).all() or np.count_nonzero(deviations > 0) < 2:
            raise NotEnoughData(f"needs {HORIZON} bars, and 2 assets that have moved in the last {DAY}")
        lately, usual = fading_mean(runs, float(HORIZON)), fading_mean(runs, math.inf)
        excess = min(max(usual - _HIGH, 0.0), _HIGH_RANGE)
        return np.array([lately, usual, excess, math.tanh(usual) * sell_off(cleaned, deviations)])


def sell_off(cleaned: Floats, deviations: Floats) -> float:
    """The market's fall with a memory of 24 bars, in deviations, and damped by asinh. A rally is below zero."""
    moves = known_means(cleaned[-WEEK:] / deviations)
    return -math.asinh(fading_mean(moves, float(DAY)) * math.sqrt(2 * DAY))


def _sampling_error(correlation: float, size: int) -> float:
    """Of z over the horizon, for normal returns with this correlation between all pairs."""
    common = max(correlation, 0.0)
    return (1 + (size - 1) * common) / (1 + common) * math.sqrt(2 / (HORIZON * size * (size - 1)))
