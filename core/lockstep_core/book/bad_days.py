"""A market's worst days and falls, and how assets move on them."""

import math

import numpy as np
from scipy.ndimage import maximum_filter1d

from lockstep_core.arrays import Bools, Floats, Ints
from lockstep_core.book.value_at_risk import MOST_MOVES, recency

_WORST_SHARE, _FEWEST_WORST = 0.05, 3


def worst_days(market: Floats, days: Ints) -> tuple[Bools, int]:
    """Which bars lie in the twentieth of the days on which the market fell most, and how many days those are."""
    _, day_of = np.unique(days, return_inverse=True)
    moves = np.bincount(day_of, np.log1p(market))
    count = max(round(_WORST_SHARE * len(moves)), _FEWEST_WORST)
    return np.isin(day_of, np.argsort(moves, kind="stable")[:count]), count


def betas(returns: Floats, factors: Floats) -> Floats | None:
    """`[factor][asset]`, by least squares on the bars in which every factor is known. None if those say too little.

    There is no intercept, which on the worst days would take up the fall itself.
    """
    known = ~np.isnan(factors).any(axis=1)
    if known.sum() < factors.shape[1] + 2:
        return None
    products = factors[known].T @ factors[known]
    if np.linalg.matrix_rank(products) < len(products):
        return None
    slopes: Floats = np.linalg.solve(products, factors[known].T @ returns[known]).astype(np.float64)
    return slopes


def correlation_effect(returns: Floats, exposures: Floats, bars: Bools) -> float:
    """The book's deviation with the correlations of these `bars`, over that with today's, at today's volatility."""
    recent = returns[-MOST_MOVES:]
    weights = sum(recency(len(recent))) / 2
    now = float(weights @ (recent @ exposures) ** 2)
    then = np.sqrt((returns[bars] ** 2).mean(axis=0))
    alone = exposures * np.sqrt(weights @ recent**2)
    # An asset that stood still on those bars has no correlation to go by, and counts as independent.
    moves = returns[bars] @ np.divide(alone, then, out=np.zeros(len(then)), where=then > 0)
    return math.sqrt(((moves**2).mean() + (alone[then == 0] ** 2).sum()) / now) if now > 0 else 1.0


def deepest_falls(market: Floats, longest: int, count: int) -> list[slice]:
    """The bars of the deepest falls that took at most `longest`, deepest first, and at least that far apart."""
    levels = np.concatenate([[0.0], np.log1p(market).cumsum()])
    highs = maximum_filter1d(levels, longest + 1, mode="nearest", origin=longest // 2)
    depths, falls = highs - levels, list[slice]()
    while len(falls) < count and depths[low := int(depths.argmax())] > 0:
        first = max(low - longest, 0)
        high = first + int(levels[first:low].argmax())
        falls.append(slice(high, low))
        depths[max(high - longest, 0) : low + 2 * longest] = 0
    return falls
