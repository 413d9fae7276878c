"""Bars from trades as they happen, warmed up and repaired from candles where there are any."""

import asyncio
from collections import defaultdict
from contextlib import suppress

import numpy as np

from lockstep.bars.panel import Panel
from lockstep.bars.sealing import grace
from lockstep.bars.trades import BarMaker
from lockstep.feeds.candles import CandleFeed
from lockstep.feeds.context import Take
from lockstep.feeds.failures import RequestFailed
from lockstep.feeds.fetcher import CandleFetcher
from lockstep.feeds.trades.inbox import Inbox
from lockstep.feeds.trades.stream import REORDER, STALLED_AFTER, Stream, connection_for
from lockstep.times import MINUTE, SECOND
from lockstep_core.arrays import Bools

_RELEASE_EVERY = SECOND // 2
_MOST_WAITING = 10_000
_LONGEST_REGULAR_HOLE = 10_000


class TradeFeed:
    def __init__(self, fetcher: CandleFetcher, start: int, sealed: Panel) -> None:
        """It carries on from `start`. `sealed` is the last few bars before it, if there are any."""
        self._fetcher = fetcher
        self._context = fetcher.context
        self._start = start
        self._sealed = sealed
        self._has_candles = fetcher.context.has_candles
        self._streams: list[Stream] = []
        # Finished rows, each with the cells that no later trade has yet shown to be complete.
        self._finished: asyncio.Queue[tuple[Panel, Bools]] = asyncio.Queue(_MOST_WAITING)

    async def follow(self, take: Take) -> None:
        """Hand over every row once it is final."""
        if not await self._catch_up(take):
            return
        inbox = self._open_streams()
        async with asyncio.TaskGroup() as group:
            work = (self._make_bars(inbox), self._keep_time(), *(stream.run() for stream in self._streams))
            tasks = [group.create_task(job) for job in work]
            while await take(await self._next_rows()):
                pass
            for task in tasks:
                task.cancel()

    async def _catch_up(self, take: Take) -> bool:
        if self._has_candles:
            candles = CandleFeed(self._fetcher, self._start, self._sealed)
            going_on = await candles.catch_up(take) is not None
            self._context.report("age", None)
            self._start = candles.start
            return going_on
        start, end = self._start, self._fetcher.closed_by(await self._fetcher.now())
        if end - start > _LONGEST_REGULAR_HOLE * self._context.settings.bar:
            # A long absence is one row.
            self._start = end
            return await take(Panel.blank(self._fetcher.assets, np.array([start]), np.array([end])))
        return True

    def _open_streams(self) -> Inbox:
        context = self._context
        assets = [context.asset(name) for name in self._fetcher.assets]
        consecutive = np.array([connection_for(asset.segment).consecutive_ids for asset in assets])
        inbox = Inbox(consecutive, self._start, context.health)
        by_segment = defaultdict(list)
        for column, asset in enumerate(assets):
            by_segment[asset.segment].append((asset.symbol, column))
        for segment, columns in by_segment.items():
            most = connection_for(segment).most_symbols
            for first in range(0, len(columns), most):
                self._streams.append(
                    Stream(context, context.exchanges[segment], dict(columns[first : first + most]), inbox)
                )
        return inbox

    def _now(self) -> int:
        return min(stream.exchange.now() for stream in self._streams)

    async def _keep_time(self) -> None:
        exchanges = {stream.exchange for stream in self._streams}
        while True:
            await self._context.clock.sleep(10 * MINUTE)
            for exchange in exchanges:
                with suppress(RequestFailed):
                    await exchange.time()
            self._context.health.skew_seconds = min(exchange.skew for exchange in exchanges) / SECOND

    async def _make_bars(self, inbox: Inbox) -> None:
        """Time moves on with the trades, not with the clock, so a stalled stream cannot pass for a quiet market."""
        maker = BarMaker(self._fetcher.assets, self._context.settings.bar_rule, self._start)
        while True:
            await self._context.clock.tick()
            until = max(min(stream.heard for stream in self._streams) - REORDER, self._now() - STALLED_AFTER)
            until -= until % _RELEASE_EVERY
            if until <= inbox.released:
                continue
            for stream in self._streams:
                if stream.heard < until:
                    inbox.interrupt(stream.columns, stream.heard)
            trades, newest = inbox.release(until), inbox.newest.copy()
            if len(panel := await asyncio.to_thread(maker.push, trades, until)):
                await self._finished.put((panel, newest < panel.ends[:, np.newaxis]))

    async def _next_rows(self) -> Panel:
        parts = [await self._finished.get()]
        parts += [self._finished.get_nowait() for _ in range(self._finished.qsize())]
        panel = Panel.joined([rows for rows, _ in parts])
        if self._has_candles:
            await self._repair(panel, np.concatenate([unproven for _, unproven in parts]))
        return panel

    async def _repair(self, panel: Panel, unproven: Bools) -> None:
        context, bar = self._context, self._context.settings.bar
        missed = np.isnan(panel.traded)
        # On shorter bars some asset is always idle, and asking after each would use up the allowance of requests.
        doubtful = unproven | np.isnan(panel.closes) if bar >= MINUTE else missed & missed.all(axis=1, keepdims=True)
        rows, columns = np.flatnonzero(doubtful.any(axis=1)), np.flatnonzero(doubtful.any(axis=0))
        if not len(rows):
            context.report("candles", None)
            return
        span = slice(rows[0], rows[-1] + 1)
        start, end = int(panel.times[rows[0]]), int(panel.ends[rows[-1]])
        await context.clock.sleep(end + grace(bar) - self._now())
        candles = await self._fetcher.fetch(
            start, end, [panel.assets[c] for c in columns], lambda: any(stream.flowing for stream in self._streams)
        )
        row, found = np.nonzero(doubtful[span, columns] & ~np.isnan(candles.closes))
        cells = (row + rows[0], columns[found])
        context.health.repaired += int(np.count_nonzero(panel.closes[cells] != candles.closes[row, found]))
        panel.closes[cells], panel.traded[cells] = candles.closes[row, found], candles.traded[row, found]
