"""Mean pairwise correlation about zero, over known cells, in time linear in the assets."""

import math

import numpy as np

from lockstep_core.arrays import Floats
from lockstep_core.jit import kernel, summing_kernel

# Keeps Fisher's z finite, and one perfect stretch from outweighing a week.
_HIGHEST = 0.99


@summing_kernel
def _rolling(returns: Floats, span: int) -> Floats:
    bars, size = returns.shape
    values, known = np.empty((bars, size)), np.empty((bars, size))
    for t in range(bars):
        for i in range(size):
            known[t, i] = 1.0 if returns[t, i] == returns[t, i] else 0.0
            values[t, i] = returns[t, i] if returns[t, i] == returns[t, i] else 0.0
    correlations, per_unit, counts = np.empty(max(bars - span + 1, 0)), np.empty(size), np.empty(size)
    for first in range(len(correlations)):
        for i in range(size):
            per_unit[i] = counts[i] = 0.0
        for t in range(first, first + span):
            for i in range(size):
                per_unit[i] += values[t, i] * values[t, i]
                counts[i] += known[t, i]
        for i in range(size):
            per_unit[i] = math.sqrt(counts[i] / per_unit[i]) if per_unit[i] > 0 else 0.0
        products = scale = 0.0
        for t in range(first, first + span):
            total = squares = present = 0.0
            for i in range(size):
                value = values[t, i] * per_unit[i]
                total += value
                squares += value * value
                present += known[t, i] if per_unit[i] > 0 else 0.0
            products += total * total - squares
            # Each pair's squares on the bars that it shares, so that a hole cannot take the ratio past 1.
            scale += (present - 1) * squares
        correlations[first] = products / scale if scale > 0 else math.nan
    return correlations


def rolling_correlation(returns: Floats, span: int) -> Floats:
    """One value for each run of `span` rows. An asset that stood still is left out, and no pair at all gives NaN."""
    return _rolling(np.ascontiguousarray(returns), span)


def correlation_about_zero(returns: Floats) -> float:
    return float(rolling_correlation(returns, len(returns))[0])


def fisher(correlations: Floats) -> Floats:
    """Fisher's z, on which a change means the same at every level."""
    return np.arctanh(np.minimum(np.maximum(correlations, -_HIGHEST), _HIGHEST))


@kernel
def fading_mean(values: Floats, memory: float) -> float:
    """The mean of the known values, each weighing 1 − 1/memory times the next."""
    total = weight = 0.0
    for value in values:
        total, weight = total * (1 - 1 / memory), weight * (1 - 1 / memory)
        if value == value:
            total, weight = total + value, weight + 1
    return total / weight
