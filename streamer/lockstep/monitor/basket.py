"""The market as the signals see it: the largest fit assets, in equal parts."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lockstep.assets.spelling import pairs_in
from lockstep.monitor.members import Members, Roster
from lockstep.monitor.stand_ins import RosterWithStandIns
from lockstep.times import DAY, HOUR, MINUTE
from lockstep_core.arrays import Floats
from lockstep_core.cleaning import splits_in
from lockstep_core.shifts.fall import MarketPath, market_path
from lockstep_core.shifts.volatility_jump import market_moves, usual_move

WINDOW = 720
"""Bars over which the signals' assets must be fit, and on which their shipped tails were measured."""

# By bar length: the fall that is a crash in crypto, and the median absolute move below which a smaller one is.
CRASH_SIZES = {MINUTE: (0.055, 0.00045), HOUR: (0.127, 0.0032), DAY: (0.36, 0.019)}
_LEAST_TO_SCALE = 240
# An asset strays if it parts from the rest by this many crashes.
_STRAY = 4.5

Result = TypeVar("Result")


class Orientation(NamedTuple):
    """Exchange rates that share a currency are all turned to price the other one in it, or they would cancel."""

    currency: str | None
    """None if nothing is turned."""
    signs: Floats


@lru_cache(maxsize=64)
def orientation_of(assets: Sequence[str]) -> Orientation:
    """
    >>> orientation_of(("EURUSD", "USDJPY"))
    Orientation(currency='USD', signs=array([ 1., -1.]))
    """
    rates = [pair for asset in assets for pair in pairs_in(asset) if pair.of_currencies]
    if not rates or len(rates) != len(assets):
        return Orientation(None, np.ones(len(assets)))
    currency = min(set.intersection(*({pair.base, pair.quote} for pair in rates)), default=None)
    signs = np.array([-1.0 if pair.base == currency else 1.0 for pair in rates])
    return Orientation(currency if signs.min() < 0 else None, signs)


class Basket:
    def __init__(self, members: Members) -> None:
        self.market = members.market
        self.fit = members.roster(WINDOW, self.market.settings.signals.assets)
        self._members = RosterWithStandIns(self.fit)
        logs = np.log([(bar, *sizes) for bar, sizes in CRASH_SIZES.items()])
        bar = math.log(self.market.settings.bar)
        self._largest_crash, self._calm = (math.exp(np.interp(bar, logs[:, 0], logs[:, at])) for at in (1, 2))
        self._known: dict[Hashable, Any] = {}
        self._known_at = -1

    @property
    def roster(self) -> Roster:
        return self._members.now()

    @property
    def orientation(self) -> Orientation:
        return orientation_of(self.roster.assets)

    @property
    def name(self) -> str:
        currency = self.orientation.currency
        return f"the basket of currencies against {currency}" if currency else "the market"

    def returns(self, count: int = WINDOW) -> Floats:
        """Splits are unknown. The array is shared, and must not be changed."""

        def without_splits() -> Floats:
            returns = self._oriented(count)
            returns[splits_in(returns)] = np.nan
            return returns

        return self._once(("returns", count), without_splits)

    def moves(self, count: int = WINDOW) -> Floats:
        return self._once(("moves", count), lambda: market_moves(self.returns(count)))

    def crash_size(self) -> float:
        """The fall that counts as a crash. It shrinks for a calm market, and never grows: crashes come in runs."""

        def size() -> float:
            scaled = self.roster.bars >= _LEAST_TO_SCALE and len(self.roster.assets) >= 2
            usual = usual_move(self.moves()) if scaled else None
            return self._largest_crash * min(usual / self._calm if usual else 1.0, 1.0)

        return self._once("crash size", size)

    def grave_size(self) -> float:
        """What severity is measured in. It shrinks less, as a loss is as large however calm the market had been."""
        return float(self.crash_size() ** 0.75 * self._largest_crash**0.25)

    def path(self, bars: int, among: slice = slice(None)) -> MarketPath:
        """Over the last `bars`, or a stretch `among` them."""
        reach = min(_STRAY, len(self.roster.assets) / 2) * self.crash_size()
        return market_path(self.market.in_full(self._oriented(bars))[among], reach)

    def strays_in_words(self, path: MarketPath) -> str:
        """A sentence to follow a figure from the path, or nothing."""
        names = [self.roster.assets[at] for at in path.strays]
        return f" That leaves out {', '.join(names)}, far from the rest." if names else ""

    def _oriented(self, count: int) -> Floats:
        returns, (currency, signs) = self.roster.returns(count), self.orientation
        return returns * signs if currency else returns

    def _once(self, key: Hashable, work: Callable[[], Result]) -> Result:
        """Several signals ask for the same on each bar."""
        if self._known_at != self.market.count:
            self._known, self._known_at = {}, self.market.count
        result: Result = self._known[key] if key in self._known else self._known.setdefault(key, work())
        return result
