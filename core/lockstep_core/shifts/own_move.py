"""How far a position has gone against its owner, beyond the median of the other assets."""

import math

import numpy as np

from lockstep_core.arrays import Bools, Floats, Ints
from lockstep_core.jit import kernel

# The asset must itself have gone this share of the way, or a stablecoin would fall behind every rally.
_ITSELF = 0.05


@kernel
def own_moves(
    returns: Floats,
    exposures: Floats,
    others: Floats,
    itself: Ints,
    floating: Bools,
    limits: tuple[float, float, float],
) -> tuple[Floats, Ints, Floats]:
    """Each position's score, which is 1 at its limit; the bars that gave it; and the others' median move over those.

    `returns` are simple, and `exposures` has a further row for the close before them. `others` has log returns, with
    a position's own in the column `itself`. A position that is not `floating` is compared with nothing.
    The `limits` are a long position's fall and a short one's rise over all the bars, and how many times that it takes
    from the best close since. Only bars for which the position has been on its present side count.
    """
    bars, size = returns.shape
    fall, rise, from_best = limits
    scores, spans, medians = np.zeros(size), np.ones(size, np.int64), np.zeros(size)
    totals = np.zeros((bars + 1, others.shape[1]))
    for span in range(1, bars + 1):
        for column in range(others.shape[1]):
            totals[span, column] = totals[span - 1, column] + others[bars - span, column]
    ordered = np.empty(others.shape[1])
    for i in range(size):
        side = np.sign(exposures[bars, i])
        limit = fall if side > 0 else rise
        growth = worst = 1.0
        held = best = 0
        while held < bars and side * exposures[bars - held - 1, i] > 0:
            held += 1
            growth *= 1 + returns[bars - held, i]
            if side * growth < side * worst:
                worst, best = growth, held
        for span, own, needed in ((held, growth, limit), (best, worst, limit * from_best)):
            if span == 0 or side * (1 - own) <= 0:
                continue
            count = 0
            for column in range(others.shape[1] if floating[i] else 0):
                if column != itself[i] and not math.isnan(totals[span, column]):
                    ordered[count] = totals[span, column]
                    count += 1
            median = math.exp(np.median(ordered[:count])) if count else 1.0
            score = min(side * (1 - own / median), side * (1 - own) / _ITSELF) / needed
            if score > scores[i]:
                scores[i], spans[i], medians[i] = score, span, median - 1
    return scores, spans, medians
