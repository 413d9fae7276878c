"""Log returns from closes, by rules under which bad data is never a market event."""

from collections.abc import Sequence

import numpy as np

from lockstep.bars.rule import BREAK_RATIO
from lockstep_core.arrays import Bools, Floats

# An asset counts as listed until it has missed this many bars that others traded in. So when most assets
# are delisted at once, the rest carry on after this many bars.
LISTED_FOR = 24

# A price that has not moved for this many bars is a hole filled with the last price, or a halt. As zero returns, a
# shared one would look like volatility passing between the assets. It must be under `LISTED_FOR`, for a restart's sake.
STILL_FOR = 8

_LEAST_CHANGE_OF_UNIT = 4.0


class ReturnMaker:
    """Takes each bar's closes and gives its returns.

    A bar in which most listed assets have no price, or in which none of three or more has moved, is an outage
    and gives none; the return across it is divided by the root of the bars it spans. An asset's first return, a
    missing return and the return across its own hole are unknown, which also neutralises redenominations.
    So are those of a price that has long stood still, up to and with its next move.
    """

    def __init__(self, n_assets: int, levels: Sequence[int] = (), pegged: Sequence[int] = ()) -> None:
        """The columns in `levels` come from elsewhere, and have no say in whether a bar is an outage.

        Nor does the ticking of those in `pegged` show that the rest are alive.
        """
        self._floats = ~np.isin(np.arange(n_assets), pegged)
        self._votes = ~np.isin(np.arange(n_assets), levels) | (len(levels) == n_assets)
        self.outages = 0
        self.divisor = 1.0
        """What the newest returns were divided by."""
        self.priced = False
        """Whether the newest bar's closes were taken, as the first bar's are though it gives no return."""
        self._last = np.full(n_assets, np.nan)
        self._missed = np.full(n_assets, LISTED_FOR)
        self._still = np.zeros(n_assets, int)
        self._span = 0
        self._started = False

    def push(self, closes: Floats, length: int = 1) -> Floats | None:
        """`length` is the bar's duration, by which an outage is measured where bars differ in length."""
        closes = np.where(closes > 0, closes, np.nan)
        priced = (closes > 0) & self._votes
        self.priced = False
        if not self._started and not priced.any():
            return None
        self._span += length
        listed = self._missed < LISTED_FOR
        returns = np.log(closes / self._last)
        if (np.abs(returns) > _LEAST_CHANGE_OF_UNIT).any():
            returns[is_change_of_unit(returns)] = np.nan
        if priced.any():
            self._missed = np.where(priced, 0, self._missed + 1)
        known = returns[(returns == returns) & priced & self._floats]
        frozen = len(known) >= 3 and not known.any()
        if frozen or 2 * np.count_nonzero(priced & listed) < np.count_nonzero(listed):
            self.outages += 1
            return None
        span, self._span = self._span, 0
        if span > length:
            # No trading was seen that could have taken a price so far, unless it took the whole market along.
            shared = _shared_by_nearly_all(known)
            returns[np.minimum(np.abs(returns), np.abs(returns - shared)) > np.log(BREAK_RATIO)] = np.nan
        stood_still, self._still = self._still >= STILL_FOR, (self._still + 1) * ((returns == 0) & priced)
        returns[stood_still] = np.nan
        self._last, self.priced = closes, True
        started, self._started = self._started, True
        self.divisor = (span / length) ** 0.5
        return returns / self.divisor if started else None


def _shared_by_nearly_all(returns: Floats) -> float:
    if len(returns) < 3:
        return 0.0
    ordered, few = np.sort(returns), len(returns) // 5
    return float(np.clip(0.0, ordered[few], ordered[-1 - few]))


def is_change_of_unit(returns: Floats | float) -> Bools:
    """A step of 100, 1,000, 10,000... times, give or take a bar's trading, is a new unit. Size alone says nothing."""
    decades = np.asarray(returns) / np.log(10)
    found: Bools = (np.abs(returns) > _LEAST_CHANGE_OF_UNIT) & (np.abs(decades - np.round(decades)) < 0.05)
    return found
