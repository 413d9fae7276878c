"""Closed candles from an exchange's REST interface."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Any, TypeVar

import ccxt
import numpy as np
import structlog

from lockstep.bars.panel import Panel
from lockstep.bars.sealing import deadline, grace, sealable_rows
from lockstep.clock import Clock
from lockstep.errors import UserError
from lockstep.feeds.health import FeedHealth
from lockstep.feeds.watchlist import most_traded, named_assets, spot_symbols
from lockstep.settings.monitor import MonitorSettings
from lockstep.terminal import progress
from lockstep.times import MINUTE, SECOND, format_duration

Reply = TypeVar("Reply")

_PAGE = 1000
_AT_ONCE = 8

log = structlog.get_logger()


class CandleFeed:
    def __init__(self, name: str, settings: MonitorSettings, client: Any, clock: Clock, health: FeedHealth) -> None:
        self._name = name
        self._settings = settings
        self._client = client
        self._clock = clock
        self._health = health
        self._timeframe = format_duration(settings.bar)
        if self._timeframe not in client.timeframes:
            offered = ", ".join(client.timeframes)
            raise UserError(f"{settings.exchange} has no {self._timeframe} candles. Set `bar` to one of {offered}.")

    async def choose_assets(self) -> list[str]:
        symbols = spot_symbols(await self._ask(self._client.load_markets), self._settings.quote)
        named = named_assets(symbols, self._settings)
        if self._settings.assets:
            return named
        return sorted({*named, *most_traded(symbols, await self._ask(self._client.fetch_tickers), self._settings)})

    async def now(self) -> int:
        """The exchange's time, by which its bars close."""
        return int(await self._ask(self._client.fetch_time))

    async def follow(self, assets: Sequence[str], start: int) -> AsyncIterator[Panel]:
        """Every row from `start` on, once it is final."""
        bar = self._settings.bar
        expected = np.ones(len(assets), bool)
        while True:
            # Read before the candles are, so that no bar can have been open when it was fetched.
            asked, now = self._clock.now(), await self.now()
            closed_until = (now - grace(bar)) // bar * bar
            if closed_until <= start:
                await self._clock.sleep_until(asked + start + bar + grace(bar) - now)
                continue
            panel = await self.fetch(assets, start, closed_until)
            if count := sealable_rows(panel, expected, now, bar):
                start, expected = start + count * bar, ~np.isnan(panel.closes[count - 1])
                yield panel[:count]
            if count < len(panel):
                await self._clock.sleep_until(asked + deadline(bar) / 5)

    async def fetch(self, assets: Sequence[str], start: int, end: int) -> Panel:
        """The bars from `start` to `end`, unknown where the exchange has none that is sound."""
        times = np.arange(start, end, self._settings.bar)
        panel = Panel.blank(assets, times, times + self._settings.bar)
        symbols = spot_symbols(await self._ask(self._client.load_markets), self._settings.quote)
        pages = [
            (column, page) for column, asset in enumerate(assets) if asset in symbols for page in panel.chunks(_PAGE)
        ]
        queue = iter(pages)

        async def work(advance: Callable[[int], None]) -> None:
            for column, page in queue:
                await self._fill(page, column, symbols[assets[column]])
                advance(1)

        with progress(f"{self._name}: fetching {len(panel):,} bars", len(pages), shown=len(panel) > 100) as advance:
            async with asyncio.TaskGroup() as group:
                for _ in range(_AT_ONCE):
                    group.create_task(work(advance))
        return panel

    async def _fill(self, page: Panel, column: int, symbol: str) -> None:
        since = int(page.times[0])
        candles = await self._ask(lambda: self._client.fetch_ohlcv(symbol, self._timeframe, since, len(page)))
        time, _, high, low, close, volume = np.array(candles, np.float64).reshape(-1, 6).T
        row, offset = np.divmod(time - since, self._settings.bar)
        sound = (offset == 0) & (row >= 0) & (row < len(page)) & (close > 0) & np.isfinite(close) & (high >= low)
        page.closes[row[sound].astype(int), column] = close[sound]
        page.traded[row[sound].astype(int), column] = (close * volume)[sound]

    async def _ask(self, request: Callable[[], Awaitable[Reply]]) -> Reply:
        """Try until the exchange answers, ever less often."""
        pause = 2 * SECOND
        while True:
            try:
                reply = await request()
            except ccxt.BaseError as error:
                self._health.errors += 1
                self._health.problem = (
                    f"Cannot reach {self._settings.exchange} ({type(error).__name__}). Still trying. "
                    "To see Lockstep work without an exchange, run `lockstep demo`."
                )
                log.warning(self._health.problem, monitor=self._name, retry_in=format_duration(pause))
                await self._clock.sleep(pause)
                pause = min(2 * pause, 5 * MINUTE)
            else:
                self._health.problem = None
                return reply
