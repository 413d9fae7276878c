"""Bars of the past, paged out of exchanges' candles."""

import asyncio
import math
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from lockstep.bars.panel import Panel
from lockstep.bars.sealing import deadline, grace
from lockstep.feeds.exchange import LONGEST_BACKOFF
from lockstep.feeds.failures import Unavailable
from lockstep.feeds.pager import Pager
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
        self._given_up: set[str] = set()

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
        waiting = deque(Pager(source, panel, column) for column in range(len(panel.assets)))
        # The more bars would be lost, the longer it is worth waiting.
        patience = deadline(bar) * min(max(len(panel) // 4, 1), 12) if source.tries is None else math.inf
        retries, progressed, only_a_few_fail = source.retries(), source.clock.now(), False
        with progress(f"{source.name}: fetching {len(panel):,} bars", len(waiting), len(panel) > 100) as advance:
            while True:
                before = len(waiting)
                failure = await self._try_each(waiting, advance)
                source.report("candles", failure.problem if failure else None)
                failing = {pager.asset for pager in waiting}
                self._given_up -= {*panel.assets} - failing
                if failure is None:
                    return panel
                if len(waiting) < before:
                    retries, progressed = source.retries(), source.clock.now()
                left = progressed + patience - source.clock.now()
                if failing <= self._given_up and 2 * len(failing) <= len(self.assets) and await self._answering():
                    break
                # A request held back by our own short rest says nothing of whether the exchange is back.
                out_of_reach = left <= failure.rest and (failure.sent or failure.rest > LONGEST_BACKOFF)
                if (left <= 0 and only_a_few_fail) or (out_of_reach and dispensable()):
                    break
                await retries.pause(failure)
                # Asking the time also keeps one symbol's failures from passing for the exchange's.
                only_a_few_fail = 2 * len(waiting) <= len(self.assets) and await self._answering()
        for pager in waiting:
            pager.finish()
        if only_a_few_fail:
            await self._give_up_on(failing)
        return panel

    def answered(self, panel: Panel) -> Panel:
        """Without the assets that were given up on. Stored so, their past is asked for again at the next start."""
        kept = [column for column, asset in enumerate(panel.assets) if asset not in self._given_up]
        assets = tuple(panel.assets[column] for column in kept)
        return Panel(assets, panel.times, panel.ends, panel.closes[:, kept], panel.traded[:, kept])

    async def _give_up_on(self, assets: set[str]) -> None:
        """They are not waited for again until they have answered."""
        # Not every exchange says plainly that a symbol is gone, but its list of markets does.
        for name in {self.source.listing(asset).exchange for asset in assets - self._given_up}:
            with suppress(Unavailable):
                await self.source.exchanges[name].markets(reload=True)
        self._given_up |= assets

    async def _answering(self) -> bool:
        try:
            return bool(await self._ask_time())
        except Unavailable:
            return False

    async def _try_each(self, waiting: deque[Pager], advance: Callable[[int], None]) -> Unavailable | None:
        """Leaves in `waiting` those that failed, behind those that were held back."""
        failures: dict[Pager, Unavailable] = {}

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
