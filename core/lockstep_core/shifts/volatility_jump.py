"""Is a series suddenly far more volatile?"""

import math
from collections.abc import Sequence

import numpy as np

from lockstep_core.arrays import Floats
from lockstep_core.cleaning import few_of, known_means, without_lone_moves
from lockstep_core.engine import NotEnoughData
from lockstep_core.shifts.shift import Shift

# A rise that lasts e times as long is as rare as one this much larger in its logarithm.
_LASTING = 0.33
# An asset so many times as volatile as the median one is in an event of its own.
_WILD = 3.0


def market_moves(returns: Floats) -> Floats:
    """Each bar's mean return over the assets known in it; NaN if there are none.

    Lone moves are left out, and so is a wild asset or two, or one coin's collapse would pass for a rough month.
    """
    cleaned, deviations = without_lone_moves(returns)
    ordered = np.sort(deviations)
    typical = ordered[(np.count_nonzero(ordered > 0) - 1) // 2]
    wild = deviations > _WILD * typical
    if 0 < np.count_nonzero(wild) <= few_of(len(wild)):
        cleaned[:, wild] = np.nan
    return known_means(cleaned)


def usual_move(moves: Floats) -> float | None:
    """The median size of the market's moves, which a past storm hardly raises. None if it has not moved."""
    sizes = np.abs(moves)
    sizes = sizes[sizes > 0]
    return float(np.partition(sizes, len(sizes) // 2)[len(sizes) // 2]) if len(sizes) else None


def volatility_jump(moves: Floats, spans: Sequence[int]) -> Shift:
    """The log ratio of the last known moves' root mean square to that of those before, at the best of `spans`.

    The two are the shift's levels. Each span's score is adjusted to be about as rare as that of 6 bars.
    """
    squares = moves[~np.isnan(moves)] ** 2
    if len(squares) < 5 * max(spans) or not squares[: -max(spans)].any():
        raise NotEnoughData(f"needs {5 * max(spans):,} bars of moving prices")
    shifts = []
    for span in spans:
        before, now = math.sqrt(squares[:-span].sum() / (len(squares) - span)), math.sqrt(squares[-span:].sum() / span)
        shifts.append(Shift(math.log(max(now / before, 0.01)) + _LASTING * math.log(span / 6), span, before, now))
    return max(shifts)
