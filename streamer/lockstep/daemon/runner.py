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
    def __init__(self, context: FeedContext, store: Store, status: MonitorStatus, slow_lane: Executor) -> None:
        self._context = context
        self._store = store
        self._status = status
        self._slow_lane = slow_lane
        self._bars = store.bars(status.series)
        self._watchlist = Watchlist(context, store)
        self._thread = ThreadPoolExecutor(1, f"monitor-{context.name}")
        self._last_closes: Floats | None = None

    async def run(self) -> None:
        try:
            await self._watchlist.load()
            while True:
                await self._watch(self._watchlist.choice.assets)
                # A monitor's parts refer to one another, so its windows would otherwise linger for weeks.
                await self._off_loop(gc.collect)
        finally:
            await asyncio.to_thread(self._thread.shutdown)

    async def _off_loop(self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    async def _watch(self, assets: Sequence[str]) -> None:
        """Follow these assets until the watchlist changes. Taking up the new one is then the same as a restart."""
        context, status = self._context, self._status
        log.info("watching", monitor=context.name, exchange=str(context.home), assets=len(assets))
        status.catching_up = True
        status.feed.forget_problems()
        columns = (*assets, *context.settings.nonlinear.dvol_columns)
        worker = await self._off_loop(partial(Worker, context.settings, columns, self._store, status, self._slow_lane))
        fetcher = CandleFetcher(context, assets)
        start = await Backfill(fetcher, self._store).prepare(worker.monitor.bars_to_backfill)
        await self._measure(worker, await self._off_loop(worker.resume))
        if await self._reviewed(start):
            return
        sealed = await self._off_loop(partial(self._bars.load, assets, last=REREAD))
        self._last_closes = sealed.closes[-1] if len(sealed) else None
        feed = (TradeFeed if context.settings.source == "trades" else CandleFeed)(fetcher, start, sealed)
        async with asyncio.TaskGroup() as group:
            publisher = group.create_task(self._publish_slow_results(worker))
            await feed.follow(partial(self._take, worker, fetcher))
            publisher.cancel()

    async def _take(self, worker: Worker, fetcher: CandleFetcher, panel: Panel) -> bool:
        """Store final rows, then measure them. False if the watchlist has changed."""
        if self._last_closes is None:
            panel = panel.from_first_price()
        if not len(panel):
            return True
        self._count(panel)
        panel = await self._context.with_levels(panel)
        await self._off_loop(partial(self._bars.seal, fetcher.answered(panel) if len(panel) > _CHUNK else panel))
        await self._measure(worker, panel)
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

    async def _measure(self, worker: Worker, panel: Panel) -> None:
        status = self._status
        # After an outage, as at the start, what the old bars show is history and not news.
        if len(panel) and status.overdue(int(panel.times[0]), self._context.settings.bar):
            status.catching_up = True
        with progress(f"{status.name}: computing", len(panel), shown=len(panel) > _CHUNK) as advance:
            for chunk in panel.chunks(_CHUNK):
                await self._off_loop(partial(worker.take, chunk, newest=chunk.times[-1] == panel.times[-1]))
                advance(len(chunk))
        await self._publish(worker)
        if status.catching_up and status.phase == "live":
            status.catching_up = False
            log.info("live", monitor=status.name)

    async def _publish_slow_results(self, worker: Worker) -> None:
        while True:
            await asyncio.sleep(0.5)
            if worker.has_slow_results and not self._status.catching_up:
                await self._publish(worker)

    async def _publish(self, worker: Worker) -> None:
        await self._off_loop(partial(worker.publish, self._watchlist.choice.stocks))
