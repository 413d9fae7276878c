"""Returns made ready for a detector."""

import math

import numpy as np
from numpy.typing import NDArray

from lockstep_core.arrays import Floats
from lockstep_core.jit import summing_kernel

# In mean absolute returns: how large a lone move is, and how many times the other assets' in its bar.
_LARGE = 10.0
_TIMES_THE_REST = 6.0

SPLIT = math.log(1.9)
"""Just short of a two-for-one split, the mildest redenomination."""


def splits_in(returns: Floats) -> NDArray[np.bool_]:
    """The moves as large as a split, in bars where most assets moved far less. No trading does that to several."""
    splits = np.abs(returns) > SPLIT
    for bar in np.flatnonzero(splits.any(axis=1)) if splits.any() else ():
        splits[bar] &= np.abs(returns[bar]) > _TIMES_THE_REST * np.nanmedian(np.abs(returns[bar]))
    return splits


def few_of(size: int) -> int:
    """The most assets that may go their own way. More than these are a move of the market."""
    return max(size // 5, 1)


@summing_kernel
def without_lone_moves(returns: Floats) -> tuple[Floats, Floats]:
    """The returns with every huge move that no other asset shares made unknown, and each column's deviation after.

    A redenomination or a bad tick is such a move. Size alone cannot tell them from a crash, but company can.
    A column that never moves has deviation NaN.
    """
    bars, size = returns.shape
    totals, counts = np.zeros(size), np.zeros(size)
    for t in range(bars):
        for i in range(size):
            known = returns[t, i] == returns[t, i]
            totals[i] += abs(returns[t, i]) if known else 0.0
            counts[i] += 1.0 if known else 0.0
    per_unit = np.empty(size)
    for i in range(size):
        per_unit[i] = counts[i] / totals[i] if totals[i] > 0 else math.nan
    cleaned, deviations = np.empty((bars, size)), np.zeros(size)
    for t in range(bars):
        total = present = 0.0
        for i in range(size):
            move = abs(returns[t, i]) * per_unit[i]
            total += move if move == move else 0.0
            present += 1.0 if move == move else 0.0
        others = max(present - 1, 1.0)
        limit = max(_LARGE, _TIMES_THE_REST * total / (others + _TIMES_THE_REST))
        for i in range(size):
            value = returns[t, i]
            kept = abs(value) * per_unit[i] <= limit
            cleaned[t, i] = value if kept else math.nan
            deviations[i] += value * value if kept else 0.0
    for i in range(size):
        deviations[i] = math.sqrt(deviations[i] / counts[i]) if deviations[i] > 0 else math.nan
    return cleaned, deviations


@summing_kernel
def known_means(returns: Floats) -> Floats:
    """Each bar's mean over the assets known in it; NaN if there are none."""
    bars, size = returns.shape
    means = np.empty(bars)
    for t in range(bars):
        total = count = 0.0
        for i in range(size):
            known = returns[t, i] == returns[t, i]
            total += returns[t, i] if known else 0.0
            count += 1.0 if known else 0.0
        means[t] = total / count
    return means
