"""Telling a tokenised stock from a coin by when its price moves."""

import numpy as np

from lockstep.times import FIRST_MONDAY, HOUR, WEEK
from lockstep_core.arrays import Floats, Ints
from lockstep_core.jit import kernel

# Over fewer weeks a coin may look quieter by chance, so the limit falls with them.
_LIMIT, _FULL_WEEKS, _FEWEST_WEEKS = 1 / 3, 5, 2
_TO_RETURN = 1.2

_OPEN, _NIGHT, _WEEKEND, _BETWEEN = range(4)


def off_hours_activity(times: Ints, closes: Floats, bar: int) -> Floats:
    """How much each column moves while New York is shut, scaled so that below 1 it trades like a stock.

    Each week gives the ratio of the mean move at night and at the weekend to that in New York's trading hours.
    The median of the weeks is taken, since a coin that collapses does so in one. It is NaN, for no verdict, with
    under two weeks of prices, without weekends, and on bars of over an hour.
    """
    activity = np.full(closes.shape[1], np.nan)
    if bar > HOUR or not len(times):
        return activity
    weeks, parts = (times[-1] - times) // WEEK, _parts_of_week(times)
    moves, counts = _summed_moves(closes, weeks, parts)
    # A week counts if the asset was listed for most of its weekend and of its trading hours.
    whole = (counts[:, [_OPEN, _WEEKEND]] * bar >= 24 * HOUR).all(axis=1) & (moves[:, _OPEN] > 0)
    with np.errstate(all="ignore"):
        shut = (moves[:, _NIGHT] + moves[:, _WEEKEND]) / (counts[:, _NIGHT] + counts[:, _WEEKEND])
        ratios = np.sort(np.where(whole, shut * counts[:, _OPEN] / moves[:, _OPEN], np.inf), axis=0)
    judged = np.flatnonzero(whole.sum(axis=0) >= _FEWEST_WEEKS)
    n_weeks = whole.sum(axis=0)[judged]
    median = (ratios[(n_weeks - 1) // 2, judged] + ratios[n_weeks // 2, judged]) / 2
    activity[judged] = median / (_LIMIT * np.minimum(n_weeks / _FULL_WEEKS, 1))
    return activity


def trades_like_stock(activity: float, did: bool) -> bool:
    """One that `did` at the last look must pass a stricter limit, or it would come and go."""
    return activity < (_TO_RETURN if did else 1)


def _parts_of_week(times: Ints) -> Ints:
    """By hours of UTC that hold in summer and in winter. Trading before and after the session counts as neither."""
    of_week = (times - FIRST_MONDAY) % WEEK // HOUR
    weekday, of_day = of_week < 5 * 24, of_week % 24
    return np.select(
        [
            weekday & (of_day >= 13) & (of_day < 21),
            weekday & (of_day >= 1) & (of_day < 8),
            (of_week >= 5 * 24 + 1) & (of_week < 6 * 24 + 22),
        ],
        [_OPEN, _NIGHT, _WEEKEND],
        _BETWEEN,
    )


@kernel
def _summed_moves(closes: Floats, weeks: Ints, parts: Ints) -> tuple[Floats, Floats]:
    """Sums and counts by week, part of the week and column. A bar without a price has not moved."""
    shape = (weeks[0] + 1, _BETWEEN + 1, closes.shape[1])
    moves, counts, last = np.zeros(shape), np.zeros(shape), np.zeros(closes.shape[1])
    for row in range(len(closes)):
        move, count = moves[weeks[row], parts[row]], counts[weeks[row], parts[row]]
        for column in range(len(last)):
            before = last[column]
            now = closes[row, column] if closes[row, column] > 0 else before
            if before > 0:
                move[column] += abs(now - before) / (now + before)
                count[column] += 1
            last[column] = now
    return moves, counts
