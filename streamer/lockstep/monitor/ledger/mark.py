"""The price at which one holding is valued."""

import math

import msgspec

from lockstep.bars.returns import STILL_FOR, is_change_of_unit
from lockstep.bars.rule import BREAK_RATIO
from lockstep_core.cleaning import SPLIT

# A few missing bars are no halt, and a collapse may well lie in them. A new unit is at least ten times the old.
_RATIO_ACROSS_A_HOLE = 8.0
_NEAR = 2.0
# To double a holding that has halved is only to buy the dip.
_LEAST_SPLIT, _AFTER_A_SPLIT = 4, 1.25


class Mark(msgspec.Struct):
    """Every close is taken, however far from the last, unless it is at a level that no trading was seen to reach."""

    price: float = 0.0
    """0 until there is one."""
    time: int = 0
    """When it stood."""
    units: float = 0.0
    """Those held then, or when a close was first refused."""
    earlier: float = 0.0
    """The price before it."""
    refused: float = 0.0
    """The latest close, while that is at a new level which the user has yet to settle."""
    doubted: float = 0.0
    """The latest close, if it was so far above the last that it waits for the next to bear it out."""
    missed: int = 0
    """Bars since, in which the market traded."""
    still: int = 0
    """Closes in a row that have been the same."""
    guessed: float = 1.0
    """How the market has grown in the bars missed."""

    def is_new_level(self, close: float, outages: int, halt: int) -> bool:
        """`outages` is the bars just before that the whole market missed, and `halt` the number that make one."""
        if self.refused:
            # Only a leap back undoes it. A price that drifts to the old level is still that of another thing.
            return _within(close, self.refused, _NEAR) or not _within(close, self.price, BREAK_RATIO)
        if _within(close, self.price, BREAK_RATIO) or _within(close, self.earlier, _NEAR):
            return False
        if _within(close, self.doubted, BREAK_RATIO):
            return False
        away = self.missed + outages
        if away >= halt or self.still >= STILL_FOR:
            return True
        if away:
            return not _within(close, self.price, _RATIO_ACROSS_A_HOLE)
        return bool(is_change_of_unit(math.log(close) - math.log(self.price)))

    def doubts(self, close: float) -> bool:
        """One wild tick upwards would stand as the high for a whole window. One downwards does no lasting harm."""
        wild = close > _RATIO_ACROSS_A_HOLE * max(self.price, self.earlier) and not self.missed
        self.doubted = close if wild else 0.0
        return wild

    def is_split(self, close: float, units: float) -> bool:
        """Whether the units have just been multiplied by a whole number, and the price divided by it."""
        if not units * self.units > 0 or (ratio := max(units / self.units, self.units / units)) < _LEAST_SPLIT:
            return False
        return math.isclose(ratio, round(ratio)) and _within(units / self.units * close, self.price, _AFTER_A_SPLIT)

    def is_settled(self, close: float, units: float) -> bool:
        """Whether the user has changed the units for a new level. A reward or a trim is not that."""
        if not units * self.units > 0:
            return True
        change, leap = math.log(units / self.units), math.log(close) - math.log(self.price)
        return abs(change) > SPLIT if self.refused else abs(change + leap) < abs(leap) / 2

    def refuse(self, close: float, units: float) -> None:
        self.units, self.refused = self.units if self.refused else units, close

    def foresee_split(self, units: float) -> None:
        """Units that are restated 100, 1,000... times while there is no price are the same holding in a new unit."""
        if units * self.units > 0 and not self.refused and is_change_of_unit(math.log(units / self.units)):
            self.price, self.earlier, self.units = self.price * self.units / units, 0.0, units

    def take(self, close: float, time: int, units: float, comparable: bool) -> tuple[float, float]:
        """The return since the last price, and the part of it that was not guessed. None unless `comparable`."""
        growth = close / self.price if comparable else 1.0
        unguessed = growth / self.guessed if comparable else 1.0
        self.still = self.still + 1 if close == self.price else 0
        self.earlier = self.price if comparable else close
        self.price, self.time, self.units = close, time, units
        self.refused, self.doubted, self.missed, self.guessed = 0.0, 0.0, 0, 1.0
        return growth - 1, unguessed - 1

    def miss(self, guess: float) -> None:
        self.missed += 1
        self.guessed *= 1 + guess


def _within(price: float, other: float, ratio: float) -> bool:
    return price <= ratio * other and other <= ratio * price
