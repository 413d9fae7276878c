"""What was held at each close, what it was worth, and what it made or lost."""

import math
from collections.abc import Callable, Mapping, Sequence
from copy import copy

import numpy as np

from lockstep.assets.holdings import ALWAYS
from lockstep.assets.kinds import Kind
from lockstep.bars.panel import Bar
from lockstep.monitor.ledger.checkpoints import Checkpoint, Checkpoints
from lockstep.monitor.ledger.mark import Mark
from lockstep.monitor.ledger.sources import PriceSources
from lockstep.settings.monitor import MonitorSettings
from lockstep.times import DAY, HOUR, from_datetime
from lockstep_core.arrays import Bools, Floats
from lockstep_core.window.ring import RingBuffer

_HALT = 6 * HOUR


class Ledger:
    """Its rings have a row for the first close and for each that gave a return, and a column for each of `assets`."""

    def __init__(self, settings: MonitorSettings, columns: Sequence[str], kinds: Mapping[str, Kind]) -> None:
        self._holdings, self.currency = settings.holdings, settings.quote
        if settings.book.stated:
            self._holdings = self._holdings.stated_at(from_datetime(settings.book.stated))
        self.sources = PriceSources(settings, columns)
        self.assets, size = self.sources.assets, len(self.sources.assets)
        self.floating = [kinds[asset] is not Kind.PEGGED for asset in self.assets]
        self._repriced = [asset in settings.book.repriced for asset in self.assets]
        self._halt = max(_HALT // settings.bar, 2)
        self.depth = max(settings.book.history, settings.coupling.window, settings.signals.stress.reference)
        self.ends, self.sizes, self.profits, self.likely_profits = (RingBuffer(self.depth + 1, 1) for _ in range(4))
        """Likely profits are from `returns`."""
        self.growths, self.holes = (RingBuffer(self.depth + 1, 1) for _ in range(2))
        """What a change of holdings multiplied net value by, and the bars of the longest hole that a close ended."""
        self.exposures, self.moves, self.returns = (RingBuffer(self.depth + 1, size) for _ in range(3))
        """Moves are of the marks. Returns are for risk: where there is no price, the median coin's stands in."""
        self.marks = [Mark() for _ in self.assets]
        self.stated: dict[str, float] = {}
        self.units, self.exposure = np.zeros(size), np.zeros(size)
        self.cash = self.value = self.perpetual_profit = self._before_emptied = 0.0
        self.end = self.changed_at = ALWAYS
        """The newest close, and the latest at which the holdings changed."""
        self._statements = self._outages = 0
        self.checkpoints = Checkpoints(self.depth, settings.bars_of_profit)

    @property
    def bars(self) -> int:
        return max(len(self.ends) - 1, 0)

    @property
    def begun(self) -> bool:
        return self._statements > 0

    @property
    def gross(self) -> float:
        return float(np.abs(self.exposure).sum())

    @property
    def has_net_value(self) -> bool:
        """Without cash, what is left of longs after shorts is no measure of the book."""
        return self.value > 0 and (self.currency in self.stated or math.isclose(self.value, self.gross))

    @property
    def size(self) -> float:
        """What a loss is a share of."""
        return self.value if self.has_net_value else self.gross

    def shares(self, profits: Floats) -> Floats:
        """The last 1, 2, ... of these newest profits, as shares of the book's size, whatever was paid in or out."""
        sizes = self.sizes.last(len(profits) + 1)[:-1, 0]
        each = np.divide(profits, sizes, out=np.zeros(len(sizes)), where=sizes > 0)
        shares: Floats = np.maximum(1 + each[::-1], 0.0).cumprod() - 1
        return shares

    def bars_since(self, time: int) -> int:
        """Those after the last close at or before `time`, or all."""
        return min(len(self.ends) - int(self.ends.last()[:, 0].searchsorted(time, "right")), self.bars)

    def close_before(self, bars: int) -> int:
        return int(self.ends.last(bars + 1)[0, 0])

    def last_day(self) -> int:
        return self.bars_since(self.end - DAY)

    def gains(self, bars: int) -> Floats:
        """What each holding made on each of the last `bars`, with the units that were held then."""
        return self.exposures.last(bars + 1)[:-1] * self.moves.last(min(bars, self.bars))

    def price_ratios(self, bars: int) -> Floats:
        """What each mark has been multiplied by over the last `bars`."""
        ratios: Floats = np.prod(1 + self.moves.last(bars), axis=0)
        return ratios

    def guessed(self, bars: int) -> Bools:
        """Where the median coin stood in for a holding, among the last `bars`."""
        guessed: Bools = (self.moves.last(bars) == 0) & (self.returns.last(bars) != 0)
        return guessed

    def skip(self) -> None:
        self.checkpoints.taken += 1
        self._outages += 1

    def push(self, bar: Bar, median_return: Callable[[], float]) -> None:
        cash, held, units = self.cash, self.exposure, self.units
        restated, likely = self._restate(bar.end), held * [mark.guessed for mark in self.marks]
        moves, returns, joined = self._mark(bar, units.tolist(), median_return)
        gains = held * moves
        if self.cash != cash:
            self.perpetual_profit = 0.0
        elif bar.end > self._holdings.cash_as_of:
            self.perpetual_profit += float(gains @ self.sources.perpetual)
        if saved := self.checkpoints.inherited(bar.end):
            self._inherit(saved)
        profit = float(gains.sum())
        unchanged = self.value + profit
        self.exposure = self.units * [mark.price for mark in self.marks]
        self.value = float(self.exposure @ ~self.sources.perpetual) + self.cash + self.perpetual_profit
        changed = (restated or joined) and len(self.ends) > 0
        self.end, self.changed_at = bar.end, bar.end if changed else self.changed_at
        self.ends.append(bar.end)
        self.profits.append(profit)
        self.likely_profits.append(float(likely @ returns))
        self.growths.append(self._growth(unchanged) if changed else 1.0)
        self.sizes.append(self.size)
        self.exposures.append(self.exposure)
        self.moves.append(moves)
        self.returns.append(returns)
        self.checkpoints.taken, self._outages = self.checkpoints.taken + 1, 0
        if self.checkpoints.due():
            marks = dict(zip(self.assets, map(copy, self.marks), strict=True))
            self.checkpoints.keep(Checkpoint(self.end, marks, self.perpetual_profit, self._basis))

    def _growth(self, unchanged: float) -> float:
        """A book that is emptied carries on from its last value when it is filled again."""
        before, self._before_emptied = unchanged or self._before_emptied, 0.0
        if self.value == 0:
            self._before_emptied = before
        return self.value / before if min(self.value, before) > 0 else 1.0

    def _restate(self, end: int) -> bool:
        """Take up the statement that is in force at this close. True if it is another book."""
        count, before = self._holdings.count_before(end), self.stated
        if count != self._statements:
            self._statements, self.stated = count, self._holdings.statements[count - 1].units
            self.units = np.array([self.stated.get(asset, 0.0) for asset in self.assets])
            self.cash = self.stated.get(self.currency, 0.0)
        return self.stated is not before and self.stated != before

    def _mark(self, bar: Bar, held: list[float], median_return: Callable[[], float]) -> tuple[Floats, Floats, bool]:
        """Each holding's move and return, and whether one has a first price or is at a new level."""
        rows, joined, guess, hole = [], False, None, 0
        closes = self.sources.closes(bar.closes)
        for at, (mark, close, units) in enumerate(zip(self.marks, closes, self.units.tolist(), strict=True)):
            usable, comparable = close > 0, mark.price > 0
            if usable and comparable and units != mark.units and mark.is_split(close, units):
                comparable = False
            elif usable and comparable and mark.is_new_level(close, self._outages, self._halt):
                # Units that were stated later, or just bought, are those of the new level.
                settled = not held[at] or bar.end <= self._holdings.units_as_of or mark.is_settled(close, units)
                comparable = self._repriced[at] and not settled
                if not (usable := settled or comparable):
                    mark.refuse(close, units)
            elif usable and comparable:
                usable = not mark.doubts(close)
            elif not usable and units != mark.units:
                mark.foresee_split(units)
            if usable:
                hole = max(hole, mark.missed) if mark.missed and comparable and held[at] else hole
                rows.append(mark.take(close, bar.end, units, comparable))
                joined |= not comparable and units != 0
            else:
                guess = median_return() if guess is None else guess
                rows.append((0.0, guess * self.floating[at]))
                mark.miss(rows[-1][1])
        self.holes.append(hole)
        moves, returns = np.array(rows).reshape(-1, 2).T
        return moves, returns, joined

    def _inherit(self, saved: Checkpoint) -> None:
        known = {asset: mark for asset, mark in saved.marks.items() if mark.price}
        self.marks = [known.get(asset, mark) for asset, mark in zip(self.assets, self.marks, strict=True)]
        if saved.basis == self._basis:
            self.perpetual_profit = saved.perpetual_profit

    @property
    def _basis(self) -> tuple[dict[str, float], int]:
        return self.stated, self._holdings.cash_as_of
