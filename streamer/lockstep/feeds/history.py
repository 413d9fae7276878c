"""Bars of the past, paged out of exchanges' candles."""

import asyncio
import math
from collections import Counter, deque
from collections.abc import Callable, Sequence

import numpy as np

from lockstep.bars.candles import CandleGrid
from lockstep.bars.panel import Panel
from lockstep.bars.sealing import deadline, grace
from lockstep.feeds.failures import Unavailable
from lockstep.feeds.source import Source
from lockstep.terminal import progress
from lockstep.times import SECOND

_AT_ONCE = 8


class History:
    """The candles of one monitor's assets."""

    def __init__(self, source: Source, assets: Sequence[str]) -> None:
        self.source = source
        self.assets = tuple(assets)
        self._shares = Counter(source.listing(asset).exchange for asset in assets)

    async def now(self) -> int:
        """The time by the slowest of the exchanges' clocks. Waits until those with half of the assets answer."""
        return await self.source.insist(self._ask_time)

    def closed_by(self, now: int) -> int:
        """The end of the last bar that is closed at `now`."""
        bar = self.source.settings.bar
        return (now - grace(bar)) // bar * bar

    async def _ask_time(self) -> int:
        source, times, missing = self.source, [], 0
        for name, share in self._shares.items():
            try:
                times.append(await source.exchanges[name].time())
            except Unavailable:
                missing += share
                if 2 * missing > len(self.assets):
                    raise
        source.health.skew_seconds = min(source.exchanges[name].skew for name in self._shares) / SECOND
        return min(times)

    async def fetch(
        self, start: int, end: int, assets: Sequence[str] | None = None, dispensable: Callable[[], bool] = bool
    ) -> Panel:
        """The bars from `start` to `end`, unknown where an exchange has none that is sound.

        Failed requests are tried again for as long as it takes. But a few assets may not hold up the rest, nor any
        while candles are `dispensable`: after a while those are left unknown.
        """
        source, bar = self.source, self.source.settings.bar
        times = np.arange(start, end, bar)
        panel = Panel.blank(assets or self.assets, times, times + bar)
        waiting = deque(_Pager(source, panel, column) for column in range(len(panel.assets)))
        # The more bars would be lost, the longer it is worth waiting.
        patience = deadline(bar) * min(max(len(panel) // 4, 1), 12) if source.tries is None else math.inf
        retries, progressed, only_a_few_fail = source.retries(), source.clock.now(), False
        with progress(f"{source.name}: fetching {len(panel):,} bars", len(waiting), len(panel) > 100) as advance:
            while True:
                before = len(waiting)
                failure = await self._try_each(waiting, advance)
                source.report("candles", failure.problem if failure else None)
                if failure is None:
                    return panel
                if len(waiting) < before:
                    retries, progressed = source.retries(), source.clock.now()
                left = progressed + patience - source.clock.now()
                if (left <= 0 and only_a_few_fail) or (left <= failure.rest and dispensable()):
                    break
                await retries.pause(failure)
                # Asking the time also keeps one symbol's failures from passing for the exchange's.
                only_a_few_fail = 2 * len(waiting) <= len(self.assets) and await self._answering()
        for pager in waiting:
            pager.finish()
        return panel

    async def _answering(self) -> bool:
        try:
            return bool(await self._ask_time())
        except Unavailable:
            return False

    async def _try_each(self, waiting: deque["_Pager"], advance: Callable[[int], None]) -> Unavailable | None:
        """Leaves in `waiting` those that failed, behind those that were held back."""
        failures: dict[_Pager, Unavailable] = {}

        async def work() -> None:
            while waiting:
                pager = waiting.popleft()
                try:
                    await pager.run()
                    advance(1)
                except Unavailable as failure:
                    self.source.health.errors += failure.sent
                    failures[pager] = failure

        async with asyncio.TaskGroup() as group:
            for _ in range(min(_AT_ONCE, len(waiting))):
                group.create_task(work())
        waiting.extend(sorted(failures, key=lambda pager: failures[pager].sent))
        return max(failures.values(), key=lambda failure: failure.rest, default=None)


class _Pager:
    """Fills one column of a panel. After a failure it carries on where it stopped."""

    def __init__(self, source: Source, panel: Panel, column: int) -> None:
        self._source, self._panel, self._column = source, panel, column
        self._listing = source.listing(panel.assets[column])
        self._exchange = source.exchanges[self._listing.exchange]
        self._grid: CandleGrid | None = None
        self._since = 0

    async def run(self) -> None:
        exchange, panel = self._exchange, self._panel
        if self._grid is None:
            length = self._source.candle_length(exchange)
            assert length is not None
            self._grid = CandleGrid(int(panel.times[0]), int(panel.ends[-1]), length)
            self._since = self._grid.start
        grid, had_candles = self._grid, False
        while self._since < grid.end:
            count = min(exchange.page_size, (grid.end - self._since) // grid.length)
            rows = await exchange.candles(self._listing.symbol, grid.length, self._since, count)
            newest = grid.add(rows, exchange.now())
            if newest is not None and newest >= self._since:
                self._since, had_candles = newest + grid.length, True
            elif had_candles:
                # An empty page after a full one may be a slip, so it is asked for twice.
                had_candles = False
            else:
                # Some exchanges answer for a fixed span of time, so this is not the end.
                self._since += count * grid.length
        self.finish()

    def finish(self) -> None:
        if grid := self._grid:
            bars = grid.bars(self._source.settings.bar)
            self._panel.closes[:, self._column], self._panel.traded[:, self._column] = bars
            self._source.health.rejected += grid.rejected
            self._grid = None
