"""One monitor's life: choose assets, resume, backfill, follow."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import structlog

from lockstep.bars.panel import Panel
from lockstep.board import MonitorStatus
from lockstep.daemon.worker import Worker
from lockstep.feeds.candles import CandleFeed
from lockstep.monitor.limits import check_limits
from lockstep.settings.monitor import MonitorSettings
from lockstep.store.bars import series_name
from lockstep.store.store import Store
from lockstep.terminal import progress

Result = TypeVar("Result")

# Bars per commit while catching up, which is also how much work a stop has to wait for.
_CHUNK = 256

log = structlog.get_logger()


class Runner:
    def __init__(
        self,
        settings: MonitorSettings,
        feed: CandleFeed,
        store: Store,
        status: MonitorStatus,
        slow_lane: Executor,
    ) -> None:
        check_limits(status.name, settings, len(settings.assets) or settings.top)
        self._settings = settings
        self._feed = feed
        self._store = store
        self._status = status
        self._slow_lane = slow_lane
        self._series = series_name(status.name, settings)
        self._bars = store.bars(self._series)
        self._thread = ThreadPoolExecutor(1, f"monitor-{status.name}")

    async def run(self) -> None:
        try:
            await self._watch(await self._watchlist())
        finally:
            await asyncio.to_thread(self._thread.shutdown)

    async def _off_loop(self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    async def _watchlist(self) -> list[str]:
        """The stored choice of assets, unless the settings that made it have changed."""
        basis = self._settings.model_dump(mode="json", include={"assets", "top", "holdings"})
        stored = await self._off_loop(lambda: self._store.read(self._series, "watchlist"))
        if stored and stored["basis"] == basis:
            return list(stored["assets"])
        assets = await self._feed.choose_assets()
        await self._off_loop(lambda: self._store.write(self._series, "watchlist", {"basis": basis, "assets": assets}))
        return assets

    async def _watch(self, assets: Sequence[str]) -> None:
        log.info("watching", monitor=self._status.name, exchange=self._settings.exchange, assets=len(assets))
        worker = await self._off_loop(
            lambda: Worker(self._settings, assets, self._series, self._store, self._status, self._slow_lane)
        )
        self._status.catching_up = True
        start = await self._complete_history(assets, worker.monitor.bars_to_backfill)
        await self._take(worker, await self._off_loop(worker.resume))
        async with asyncio.TaskGroup() as group:
            group.create_task(self._publish_slow_results(worker))
            async for panel in self._feed.follow(assets, start):
                await self._off_loop(partial(self._bars.seal, panel))
                await self._take(worker, panel)

    async def _complete_history(self, assets: Sequence[str], wanted: int) -> int:
        """Fetch the past of assets that are new to the store. Returns where the feed should carry on."""
        bar = self._settings.bar
        span = await self._off_loop(self._bars.span)
        if span is None:
            return (await self._feed.now() // bar - wanted) * bar
        first, end = span
        if added := sorted(set(assets) - set(await self._off_loop(self._bars.assets))):
            past = await self._feed.fetch(added, max(first, end - wanted * bar), end)
            await self._off_loop(lambda: self._bars.seal(past))
        return end

    async def _take(self, worker: Worker, panel: Panel) -> None:
        with progress(f"{self._status.name}: computing", len(panel), shown=len(panel) > _CHUNK) as advance:
            for chunk in panel.chunks(_CHUNK):
                await self._off_loop(partial(worker.take, chunk, newest=chunk.times[-1] == panel.times[-1]))
                advance(len(chunk))
        await self._off_loop(worker.publish)
        if self._status.catching_up and self._status.phase == "live":
            self._status.catching_up = False
            log.info("live", monitor=self._status.name)

    async def _publish_slow_results(self, worker: Worker) -> None:
        while True:
            await asyncio.sleep(0.5)
            if worker.has_slow_results and not self._status.catching_up:
                await self._off_loop(worker.publish)
