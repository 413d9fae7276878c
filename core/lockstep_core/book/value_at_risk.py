"""One day's value at risk and expected shortfall, as multiples of a forecast scale.

Today's exposures are applied to past returns. The scale is √(bars in a day) times the mean of two exponential
averages of the moves' sizes: a quick one in which a loss counts three times as much as a gain, and a slow one.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lockstep_core.arrays import Floats
from lockstep_core.engine import NotEnoughData
from lockstep_core.jit import summing_kernel

LEAST_MOVES = 48
MOST_MOVES = 2_880
"""Four of the slow average's half-lives. Older moves would cost time and add nothing."""
_QUICK, _SLOW = 0.5 ** (1 / 12), 0.5 ** (1 / 720)
_TILT = 0.5
# A year has too few bad days to place a tail, so the book's own past counts for half only after this many.
_EVEN_AFTER = 365.0
# In scales. One collapse must not set the tail for a year.
_LARGEST_LESSON = 10.0


class DayRisk(NamedTuple):
    """Losses, in the exposures' currency: at 99%, and at 95%."""

    var: float
    es: float
    var_95: float
    es_95: float


SHAPE = DayRisk(3.7, 4.9, 2.25, 3.2)
"""In scales, as found on books of large coins."""


def value_at_risk(returns: Floats, exposures: Floats, day: float = 24.0, step: int = 1) -> DayRisk:
    """`returns` is `[bar][asset]`, with `day` bars in a day. Runs of `step` bars count as one, as suits minutes.

    >>> returns = np.random.default_rng(0).normal(0, 0.01, (720, 2))
    >>> round(value_at_risk(returns, np.array([1_000.0, -1_000.0])).var, -2)  # a day's deviation is 69
    200.0
    """
    moves = in_steps(returns[-MOST_MOVES * step :] @ exposures, step)
    if len(moves) < LEAST_MOVES:
        raise NotEnoughData(f"needs {LEAST_MOVES * step:,} bars, and has {len(returns):,}")
    scale = _stretched_scale(moves, day / step, SHAPE.var_95, SHAPE.es_95)
    most = most_to_lose(exposures)
    return DayRisk(*(min(multiple * scale, most) for multiple in SHAPE))


def most_to_lose(exposures: Floats) -> float:
    return math.inf if exposures.min(initial=0.0) < 0 else float(exposures.sum())


def risk_shares(returns: Floats, exposures: Floats, step: int = 1) -> Floats:
    """Each exposure times the scale's slope in it, over the scale. They sum to 1, unless there is no risk."""
    returns = in_steps(returns[-MOST_MOVES * step :], step)
    parts: Floats = exposures * (_slopes(returns @ exposures, *recency(len(returns))) @ returns)
    return parts / total if (total := parts.sum()) > 0 else np.zeros(len(parts))


@lru_cache(maxsize=4)
def recency(bars: int) -> tuple[Floats, Floats]:
    """The two averages' weights, oldest first, of up to `MOST_MOVES`. They are shared, and must not be changed."""
    ages = np.arange(bars)[::-1]
    quick, slow = (decay**ages * ((1 - decay) / (1 - decay**bars)) for decay in (_QUICK, _SLOW))
    return quick, slow


def in_steps(values: Floats, step: int) -> Floats:
    """The sums of runs of `step` rows, the last of which ends with the newest."""
    if step == 1:
        return values
    sums: Floats = values[len(values) % step :].reshape(len(values) // step, step, *values.shape[1:]).sum(axis=1)
    return sums


@summing_kernel
def _slopes(moves: Floats, quick: Floats, slow: Floats) -> Floats:
    slopes = np.empty(len(moves))
    for t in range(len(moves)):
        slopes[t] = (quick[t] + slow[t]) * ((moves[t] > 0) - (moves[t] < 0)) - _TILT * quick[t]
    return slopes


@summing_kernel
def _stretched_scale(moves: Floats, day: float, usual_var: float, usual_es: float) -> float:
    """The newest scale, times how much longer than usual the tail has been of each day's loss over its scale."""
    bars, ahead = len(moves), max(int(day + 0.5), 1)
    scales, levels = np.empty(bars), np.empty(bars)
    quick = slow = quick_weight = slow_weight = level = 0.0
    for t in range(bars):
        # The small term spares a book that begins still a division by zero.
        quick = _QUICK * quick + (abs(moves[t]) - _TILT * moves[t] + 1e-200)
        slow = _SLOW * slow + abs(moves[t])
        quick_weight, slow_weight = _QUICK * quick_weight + 1, _SLOW * slow_weight + 1
        level += moves[t]
        scales[t], levels[t] = (quick * slow_weight + slow * quick_weight) / (2 * quick_weight * slow_weight), level
    if slow == 0:
        return 0.0
    judged, excess = bars - ahead - LEAST_MOVES, 0.0
    before, after, then = levels[LEAST_MOVES:], levels[LEAST_MOVES + ahead :], scales[LEAST_MOVES:]
    root = math.sqrt(ahead)
    for t in range(judged):
        excess += max(min((before[t] - after[t]) / (root * then[t]), _LARGEST_LESSON) - usual_var, 0.0)
    stretch = 1.0
    if judged > 0:
        days = judged / ahead
        stretch += days / (days + _EVEN_AFTER) * ((usual_var + excess / judged / 0.05) / usual_es - 1)
    return float(math.sqrt(day) * scales[-1] * stretch)
