"""Bars of the past, paged out of exchanges' candles."""

import asyncio
import math
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from lockstep.bars.panel import Panel
from lockstep.bars.sealing import deadline, grace
from lockstep.feeds.context import FeedContext
from lockstep.feeds.exchange import LONGEST_BACKOFF
from lockstep.feeds.failures import RequestFailed
from lockstep.feeds.pager import Pager
from lockstep.terminal import progress
from lockstep.times import SECOND

_AT_ONCE = 8


class _Patience:
    """How long a fetch goes on without progress. The more bars would be lost, the longer it is worth waiting."""

    def __init__(self, context: FeedContext, bars: int) -> None:
        self._context = context
        self._length = deadline(context.settings.bar) * min(max(bars // 4, 1), 12)
        self.renew()

    def renew(self) -> None:
        self.retries, self._since = self._context.retries(), self._context.clock.now()

    @property
    def left(self) -> float:
        """A command has a number of tries instead."""
        return math.inf if self._context.tries else self._since + self._length - self._context.clock.now()

    def outlasted_by(self, failure: RequestFailed) -> bool:
        # A request held back by our own short rest says nothing of whether the exchange is back.
        return self.left <= failure.rest and (failure.sent or failure.rest > LONGEST_BACKOFF)


class CandleFetcher:
    """The candles of one monitor's assets."""

    def __init__(self, context: FeedContext, assets: Sequence[str]) -> None:
        self.context = context
        self.assets = tuple(assets)
        self._shares = Counter(context.asset(asset).segment for asset in assets)
        self._given_up: set[str] = set()

    async def now(self) -> int:
        """The time by the slowest of the exchanges' clocks. Waits until those with half of the assets answer."""
        return await self.context.keep_trying(self._ask_time)

    def closed_by(self, now: int) -> int:
        """The end of the last bar that is closed at `now`."""
        bar = self.context.settings.bar
        return (now - grace(bar)) // bar * bar

    async def _ask_time(self) -> int:
        context, times, missing = self.context, [], 0
        for segment, share in self._shares.items():
            try:
                times.append(await context.exchanges[segment].time())
            except RequestFailed:
                missing += share
                if 2 * missing > len(self.assets):
                    raise
        context.health.skew_seconds = min(context.exchanges[segment].skew for segment in self._shares) / SECOND
        return min(times)

    async def fetch(
        self, start: int, end: int, assets: Sequence[str] | None = None, can_do_without: Callable[[], bool] = bool
    ) -> Panel:
        """The bars from `start` to `end`, unknown where an exchange has none that is sound.

        Failed requests are tried again for as long as it takes. But a few assets may not hold up the rest, nor any
        while the caller `can_do_without` candles: after a while those are left unknown.
        """
        context, bar = self.context, self.context.settings.bar
        times = np.arange(start, end, bar)
        panel = Panel.blank(assets or self.assets, times, times + bar)
        waiting = deque(Pager(context, panel, column) for column in range(len(panel.assets)))
        with progress(f"{context.name}: fetching {len(panel):,} bars", len(waiting), len(panel) > 100) as advance:
            await self._work_off(waiting, _Patience(context, len(panel)), advance, can_do_without)
        for pager in waiting:
            pager.finish()
        return panel

    def answered(self, panel: Panel) -> Panel:
        """Without the assets that were given up on. Stored so, their past is asked for again at the next start."""
        return panel.select([asset for asset in panel.assets if asset not in self._given_up])

    async def _work_off(
        self,
        waiting: deque[Pager],
        patience: _Patience,
        advance: Callable[[int], None],
        can_do_without: Callable[[], bool],
    ) -> None:
        """Leaves in `waiting` those that are not worth waiting for."""
        only_these_fail = False
        while True:
            before = len(waiting)
            if (failure := await self._try_each(waiting, advance)) is None:
                return
            if len(waiting) < before:
                patience.renew()
            failing = {pager.asset for pager in waiting}
            if failing <= self._given_up and await self._only_these_fail(failing):
                return
            if (only_these_fail and patience.left <= 0) or (patience.outlasted_by(failure) and can_do_without()):
                if only_these_fail:
                    await self._give_up_on(failing)
                return
            await patience.retries.pause(failure)
            only_these_fail = await self._only_these_fail(failing)

    async def _give_up_on(self, assets: set[str]) -> None:
        """They are not waited for again until they have answered."""
        # Not every exchange says plainly that a symbol is gone, but its list of markets does.
        for segment in {self.context.asset(asset).segment for asset in assets - self._given_up}:
            with suppress(RequestFailed):
                await self.context.exchanges[segment].markets(reload=True)
        self._given_up |= assets

    async def _only_these_fail(self, assets: set[str]) -> bool:
        """Asking the time also keeps one symbol's failures from passing for the exchange's."""
        try:
            return 2 * len(assets) <= len(self.assets) and bool(await self._ask_time())
        except RequestFailed:
            return False

    async def _try_each(self, waiting: deque[Pager], advance: Callable[[int], None]) -> RequestFailed | None:
        """Leaves in `waiting` those that failed, behind those that were held back."""
        failures: dict[Pager, RequestFailed] = {}

        async def work() -> None:
            while waiting:
                pager = waiting.popleft()
                try:
                    await pager.run()
                    self._given_up.discard(pager.asset)
                    advance(1)
                except RequestFailed as failure:
                    self.context.health.errors += failure.sent
                    failures[pager] = failure

        async with asyncio.TaskGroup() as group:
            for _ in range(min(_AT_ONCE, len(waiting))):
                group.create_task(work())
        waiting.extend(sorted(failures, key=lambda pager: failures[pager].sent))
        gravest = max(failures.values(), key=lambda failure: failure.rest, default=None)
        self.context.report("candles", gravest.problem if gravest else None)
        return gravest
