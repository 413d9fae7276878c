"""Have assets begun to move together?

In Fisher's z of mean correlation, against the week before the last day:

    score = the mean rise over the last one, two and three days + 0.3 · the rise of short runs + 0.04 · sell_off

Short runs weigh every few bars alike, so they tell a lasting change from one wild bar. A rise that comes with a
sell-off is the likelier to last. The two weights sit on a broad plateau over four years of hourly crypto prices.
"""

import math
from dataclasses import dataclass

import numpy as np

from lockstep_core.arrays import Floats
from lockstep_core.cleaning import without_lone_moves
from lockstep_core.coupling.forecast import DAY, RUN, sell_off
from lockstep_core.coupling.mean_correlation import correlation_about_zero, fading_mean, fisher, rolling_correlation
from lockstep_core.engine import NotEnoughData
from lockstep_core.shifts.shift import Shift

_RUNS_WEIGHT, _SELL_OFF_WEIGHT = 0.3, 0.04
# The least change over the last day that may be called one.
_LEAST_CHANGE = 0.1
_MOST_UNKNOWN = 0.25


@dataclass(frozen=True)
class CouplingJump:
    """Levels are mean pairwise correlations."""

    up: Shift
    down: Shift
    scaled: Floats
    """The last day and the week before it, each column at unit deviation."""

    @property
    def size(self) -> int:
        """The assets that were counted."""
        return int(np.count_nonzero(~np.isnan(self.scaled[-self.up.span :]).all(axis=0)))

    def joiners(self) -> Floats:
        """How much each asset's correlation with the rest has risen."""
        return _with_the_rest(self.scaled[-self.up.span :]) - _with_the_rest(self.scaled[: -self.up.span])


def coupling_jump(returns: Floats, day: int = DAY) -> CouplingJump:
    """`day` bars stand for a day. Unknown returns are left out, and so is a huge move that no other asset shares."""
    if len(returns) < 8 * day:
        raise NotEnoughData(f"needs {8 * day} bars, and has {len(returns)}")
    cleaned, deviations = without_lone_moves(returns)
    recent = cleaned[-8 * day :]
    # A few bars agree by chance, so an asset that has just come back from a hole waits.
    recent[:, np.isnan(recent[-day:]).sum(axis=0) > _MOST_UNKNOWN * day] = np.nan
    stretches = (recent[:-day], *(recent[-days * day :] for days in (1, 2, 3)))
    levels = np.array([correlation_about_zero(stretch) for stretch in stretches])
    if np.isnan(levels).any():
        raise NotEnoughData("needs 2 assets whose prices move")
    z, runs = fisher(levels), fisher(rolling_correlation(recent, RUN))
    runs_rise = fading_mean(runs, float(day)) - fading_mean(runs[:-day], math.inf)
    rise = float(z[1:].mean() - z[0]) + _RUNS_WEIGHT * runs_rise
    before, now, change = float(levels[0]), float(levels[1]), float(z[1] - z[0])
    return CouplingJump(
        Shift(_if_confirmed(rise + _SELL_OFF_WEIGHT * sell_off(cleaned, deviations), change), day, before, now),
        Shift(_if_confirmed(-rise, -change), day, before, now),
        recent / deviations,
    )


def _if_confirmed(evidence: float, change: float) -> float:
    """The evidence, unless the last day's correlation has not moved that way."""
    return min(evidence, max(evidence, 0.0) * min(max(change / _LEAST_CHANGE, 0.0), 1.0))


def _with_the_rest(scaled: Floats) -> Floats:
    own = np.nan_to_num(scaled)
    rest = own.sum(axis=1, keepdims=True) - own
    scale = np.sqrt((own**2).sum(axis=0) * (rest**2).sum(axis=0))
    correlations: Floats = (own * rest).sum(axis=0) / np.where(scale > 0, scale, np.nan)
    return correlations
