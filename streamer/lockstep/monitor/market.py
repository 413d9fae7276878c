"""A monitor's memory of the market."""

import math
import statistics
from collections.abc import Sequence
from functools import partial

import numpy as np

from lockstep.assets.kinds import Kind
from lockstep.bars.panel import Bar, Panel
from lockstep.bars.returns import LISTED_FOR, ReturnMaker
from lockstep.monitor.ledger.ledger import Ledger
from lockstep.settings.monitor import MonitorSettings
from lockstep.settings.naming import named_as
from lockstep.times import YEAR
from lockstep_core.arrays import Floats
from lockstep_core.window.ring import RingBuffer

# Traded value is averaged over this many bars to rank assets by size.
SIZE_WINDOW = 720


class Market:
    """Ring buffers with one row for every bar that gave a return."""

    def __init__(self, name: str, settings: MonitorSettings, assets: Sequence[str]) -> None:
        self.name = name
        self.settings = settings = named_as(settings, assets)
        self.assets = tuple(assets)
        home = settings.home
        self.kinds = dict(zip(assets, map(settings.members.kinds.of, assets), strict=True))
        self.at_home = {asset for asset in assets if home.lists(home.asset(asset))}
        """The assets of the monitor's own exchange, quote currency and market."""
        self.count = 0
        """Returns seen since the monitor first started."""
        self.time = self.end = 0
        """The open and close of the newest bar that gave a return."""
        levels = [column for column, asset in enumerate(assets) if asset in settings.members.levels]
        pegged = [column for column, asset in enumerate(assets) if self.kinds[asset] is Kind.PEGGED]
        self.return_maker = ReturnMaker(len(assets), levels, pegged)
        self.depth = self._taken = 0
        self._traded = RingBuffer(SIZE_WINDOW, len(assets))
        self.remember(SIZE_WINDOW)
        self.floating = np.setdiff1d(np.arange(len(assets)), [*levels, *pegged])
        """The columns of prices that are not pegged."""
        self.ledger = Ledger(settings, self.assets, self.kinds) if settings.holdings else None
        if self.ledger:
            self.remember(self.ledger.depth)

    def remember(self, bars: int) -> None:
        """Keep at least this many rows. Call it before the first bar."""
        if bars > self.depth:
            self.depth = bars
            self.returns = RingBuffer(bars, len(self.assets))
            self.closes = RingBuffer(bars, len(self.assets))
            self.times = RingBuffer(bars, 1)
            self._divisors = RingBuffer(bars, 1)
            self._taken_before = RingBuffer(bars + LISTED_FOR + 1, 1)

    @property
    def outages_held(self) -> int:
        """The bars without a return among those that it takes to fill the buffers again."""
        before = self._taken_before.last()
        return self._taken - len(before) - (int(before[0, 0]) if len(before) > self.depth + LISTED_FOR else 0)

    def push(self, bar: Bar) -> bool:
        """Take a bar; False if it gave no return."""
        returns = self.return_maker.push(bar.closes, max(bar.end - bar.time, 1))
        self._taken += 1
        if self.ledger and self.return_maker.priced:
            self.ledger.push(bar, partial(self._median_return, returns))
        elif self.ledger:
            self.ledger.skip()
        if returns is None:
            return False
        self._taken_before.append(self._taken - 1)
        self.returns.append(returns)
        self.closes.append(bar.closes)
        self._traded.append(bar.traded)
        self.times.append(bar.time)
        self._divisors.append(self.return_maker.divisor)
        self.time, self.end = bar.time, bar.end
        self.count += 1
        return True

    def _median_return(self, returns: Floats | None) -> float:
        known = [] if returns is None else [each for each in returns[self.floating].tolist() if each == each]
        return math.expm1(statistics.median(known) * self.return_maker.divisor) if known else 0.0

    def per_bar(self, returns: Floats) -> Floats:
        """The reverse of `in_full`."""
        return returns / self._divisors.last(len(returns))

    def in_full(self, returns: Floats) -> Floats:
        """These newest returns, with the one across an outage at its whole size. A move is made of these."""
        return returns * self._divisors.last(len(returns))

    def close_before(self, bars: int) -> int:
        """When the prices stood from which the last `bars` returns start."""
        opens = self.times.last(bars + 1)[:, 0]
        return int(opens[0]) + (min(self.settings.bar, int(opens[1] - opens[0])) if len(opens) > bars > 0 else 0)

    def yearly_factor(self, bars: int) -> float:
        """What turns a bar's deviation into a year's, from the pace of the last `bars`, since some markets shut."""
        times = self.times.last(bars)
        return math.sqrt(len(times) * YEAR / (self.end - times[0, 0]))

    def load(self, panel: Panel) -> None:
        for bar in panel:
            self.push(bar)

    def sizes(self) -> tuple[Floats, str]:
        """Each asset's size, NaN where it is not known, and what that size is."""
        if values := self.settings.members.market_values:
            return np.array([values.get(asset, np.nan) for asset in self.assets]), "market value"
        traded = np.nansum(self._traded.last(), axis=0) / max(len(self._traded), 1)
        if traded.any():
            return np.where(traded > 0, traded, np.nan), "traded value"
        return np.full(len(self.assets), np.nan), "unknown"

    def largest_first(self) -> list[int]:
        """Columns by size; where that is not known, by how often the price moves, as large assets' prices do."""
        moves = np.count_nonzero(np.abs(self.returns.last(SIZE_WINDOW)) > 0, axis=0)
        order: list[int] = np.lexsort((np.array(self.assets), -moves, -np.nan_to_num(self.sizes()[0]))).tolist()
        return order
