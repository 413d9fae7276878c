"""How far has the equal-weighted market fallen from its recent high?"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lockstep_core.arrays import Floats
from lockstep_core.cleaning import few_of, known_means, splits_in

_TIMES_TYPICAL = 4.0


class Decline(NamedTuple):
    fall: float
    """As a share of the high."""
    bars: int
    slowness: float
    """How many times larger than a quick fall it must be to be as grave: the root of the time that it took."""


class MarketPath(NamedTuple):
    levels: Floats
    """The log of the index before the first bar, which is zero, and after each."""
    strays: NDArray[np.intp]
    """The columns that were left out."""

    def decline(self, bars: int, quick: int) -> Decline:
        """The gravest fall to now from any of the last `bars` levels. Of equal ones, the latest."""
        depths = self.levels[: -bars - 2 : -1] - self.levels[-1]
        slowness = np.sqrt(np.maximum(np.arange(len(depths)) / quick, 1.0))
        falls = -np.expm1(-depths)
        age = int((falls / slowness).argmax())
        return Decline(abs(float(falls[age])), age, float(slowness[age]))


def equal_weighted(returns: Floats) -> Floats:
    """The log of an index that is rebalanced each bar among the assets known in it, starting from zero."""
    moves = np.log1p(known_means(np.expm1(returns)))
    levels = np.zeros(len(returns) + 1)
    np.cumsum(np.where(moves == moves, moves, 0.0), out=levels[1:])
    return levels


def market_path(returns: Floats, reach: float) -> MarketPath:
    """The index without its strays: the few assets that went `reach` or more from the median asset's path, in logs,
    further than that path itself went, and four times as far as most. A bad tick, a redenomination and one coin's
    collapse are all such. So is any asset with a split.

    >>> returns = np.full((2, 5), -0.1)
    >>> returns[1, 3] = -7
    >>> path = market_path(returns, 0.4)
    >>> path.levels.round(9).tolist(), path.strays.tolist()
    ([0.0, -0.1, -0.2], [3])
    """
    strays = _strays(np.where(returns == returns, returns, 0.0).cumsum(axis=0), reach)
    if (split := splits_in(returns).any(axis=0)).any():
        strays = np.union1d(strays, np.flatnonzero(split))
    return MarketPath(equal_weighted(np.delete(returns, strays, axis=1) if len(strays) else returns), strays)


def _strays(paths: Floats, reach: float) -> NDArray[np.intp]:
    bars, size = paths.shape
    if (paths.max(axis=1) - paths.min(axis=1)).max() <= reach:
        return np.empty(0, np.intp)
    # Of two middle paths the calmer is taken, which tells even one of two assets from the other.
    median = np.median(np.hstack([paths, np.zeros((bars, 1 - size % 2))]), axis=1, keepdims=True)
    typical = np.sort(np.abs(paths - median).max(axis=0))[(size - 1) // 2]
    limit = max(reach, np.abs(median).max(), _TIMES_TYPICAL * typical)
    sides = [np.flatnonzero((sign * (paths - median)).max(axis=0) > limit) for sign in (1, -1)]
    return np.union1d(*(side if len(side) <= few_of(size) else side[:0] for side in sides))
