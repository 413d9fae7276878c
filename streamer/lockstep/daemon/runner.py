"""One monitor's life: choose assets, resume, backfill, follow, and each week choose again."""

import asyncio
import gc
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import numpy as np
import structlog

from lockstep.bars.panel import Panel
from lockstep.daemon.backfill import Backfill
from lockstep.daemon.holdings import HoldingsKeeper
from lockstep.daemon.review import Watchlist
from lockstep.daemon.worker import Worker
from lockstep.feeds.candles import REREAD, CandleFeed
from lockstep.feeds.context import FeedContext
from lockstep.feeds.fetcher import CandleFetcher
from lockstep.feeds.trades.feed import TradeFeed
from lockstep.status.board import MonitorStatus
from lockstep.store.store import Store
from lockstep.terminal import progress
from lockstep.times import SECOND
from lockstep_core.arrays import Floats

Result = TypeVar("Result")

# Bars per commit while catching up, which is also how much work a stop has to wait for.
_CHUNK = 256

log = structlog.get_logger()


class Runner:
    def __init__(self, holdings: HoldingsKeeper, store: Store, status: MonitorStatus, slow_lane: Executor) -> None:
        self._holdings = holdings
        self._store = store
        self._status = status
        self._slow_lane = slow_lane
        self._bars = store.bars(status.series)
        self._thread = ThreadPoolExecutor(1, f"monitor-{status.name}")
        self._last_closes: Floats | None = None
        self._context: FeedContext
        self._watchlist: Watchlist
        self._worker: Worker
        self._turn = asyncio.Lock()
        """Held while bars, or new holdings, are being taken."""

    async def run(self) -> None:
        try:
            await self._holdings.start()
            while True:
                await self._choose()
                await self._watch(self._watchlist.choice.assets)
        finally:
            await asyncio.to_thread(self._thread.shutdown)

    async def _choose(self) -> None:
        self._context = self._holdings.context
        self._watchlist = Watchlist(self._context, self._store)
        await self._watchlist.load()

    async def _off_loop(self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    async def _watch(self, assets: Sequence[str]) -> None:
        """Follow these assets until the watchlist changes. Taking up the new one is then the same as a restart."""
        context, status = self._context, self._status
        log.info("watching", monitor=context.name, exchange=str(context.home), assets=len(assets))
        status.catching_up = True
        status.feed.forget_problems()
        await self._off_loop(partial(self._new_worker, assets))
        fetcher = CandleFetcher(context, assets)
        start = await Backfill(fetcher, self._store).prepare(self._worker.monitor.bars_to_backfill)
        await self._measure(await self._off_loop(self._worker.resume))
        if await self._reviewed(start):
            return
        sealed = await self._off_loop(partial(self._bars.load, assets, last=REREAD))
        self._last_closes = sealed.closes[-1] if len(sealed) else None
        feed = (TradeFeed if context.settings.source == "trades" else CandleFeed)(fetcher, start, sealed)
        async with asyncio.TaskGroup() as group:
            following = group.create_task(feed.follow(partial(self._take, fetcher)))
            for work in (self._publish_slow_results(), self._follow_holdings(assets, following)):
                following.add_done_callback(group.create_task(work).cancel)

    def _new_worker(self, assets: Sequence[str]) -> None:
        settings = self._context.settings
        columns = (*assets, *settings.nonlinear.dvol_columns)
        replaces = hasattr(self, "_worker")
        self._worker = Worker(settings, columns, self._store, self._status, self._slow_lane)
        if replaces:
            # A monitor's parts refer to one another, so the last one's windows would otherwise linger for weeks.
            gc.collect()

    async def _follow_holdings(self, assets: Sequence[str], feed: asyncio.Task[None]) -> None:
        """New units need only a new monitor. New assets need a new feed as well."""
        while True:
            await self._holdings.next_edit(self._context)
            async with self._turn:
                await self._choose()
                if self._watchlist.choice.assets != assets:
                    feed.cancel()
                    return
                await self._off_loop(partial(self._new_worker, assets))
                await self._measure(await self._off_loop(self._worker.resume))

    async def _take(self, fetcher: CandleFetcher, panel: Panel) -> bool:
        """Store final rows, then measure them. False if the watchlist has changed."""
        if self._last_closes is None:
            panel = panel.from_first_price()
        if not len(panel):
            return True
        async with self._turn:
            self._count(panel)
            panel = await self._context.with_levels(panel)
            await self._off_loop(partial(self._bars.seal, fetcher.answered(panel) if len(panel) > _CHUNK else panel))
            await self._measure(panel)
            return not await self._reviewed(int(panel.ends[-1]))

    async def _reviewed(self, time: int) -> bool:
        """True if the watchlist has changed. Today's traded values say nothing of the past, so a backfill has none."""
        return not self._status.catching_up and await self._watchlist.review(time)

    def _count(self, panel: Panel) -> None:
        health, unknown = self._status.feed, np.isnan(panel.closes)
        before = unknown[:1] if self._last_closes is None else np.isnan([self._last_closes])
        health.gaps += int(np.count_nonzero(unknown & ~np.vstack([before, unknown[:-1]])))
        if not self._status.catching_up:
            health.lag_seconds = (self._context.clock.now() - int(panel.ends[-1])) / SECOND + health.skew_seconds
        self._last_closes = panel.closes[-1].copy()

    async def _measure(self, panel: Panel) -> None:
        status = self._status
        # After an outage, as at the start, what the old bars show is history and not news.
        if len(panel) and status.overdue(int(panel.times[0]), self._context.settings.bar):
            status.catching_up = True
        with progress(f"{status.name}: computing", len(panel), shown=len(panel) > _CHUNK) as advance:
            for chunk in panel.chunks(_CHUNK):
                await self._off_loop(partial(self._worker.take, chunk, newest=chunk.times[-1] == panel.times[-1]))
                advance(len(chunk))
        await self._publish()
        if status.catching_up and status.phase == "live":
            status.catching_up = False
            log.info("live", monitor=status.name)

    async def _publish_slow_results(self) -> None:
        while True:
            await asyncio.sleep(0.5)
            if self._worker.has_slow_results and not (self._status.catching_up or self._turn.locked()):
                await self._publish()

    async def _publish(self) -> None:
        await self._off_loop(partial(self._worker.publish, self._watchlist.choice.stocks))
