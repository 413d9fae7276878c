"""Bringing the stored past into line with what a monitor now needs."""

import asyncio

from lockstep.feeds.fetcher import CandleFetcher
from lockstep.store.bars import series_name
from lockstep.store.store import Store


class Backfill:
    """Fetches only what the stored bars lack: the past of new assets, and more of it for a longer window."""

    def __init__(self, fetcher: CandleFetcher, store: Store) -> None:
        self._fetcher = fetcher
        self._context = fetcher.context
        self._store = store
        self._series = series_name(self._context.name, self._context.settings)
        self._bars = store.bars(self._series)

    async def prepare(self, wanted: int) -> int:
        """`wanted` is the number of bars that fills the windows. Returns where the feed should carry on."""
        settings, has_candles = self._context.settings, self._context.has_candles
        # What was last asked for: an exchange may have had less, and should not be asked at every start.
        asked = await asyncio.to_thread(self._store.read, self._series, "backfill")
        if asked is None:
            now = self._fetcher.closed_by(await self._fetcher.now())
            asked = {"bars": 0, "start": now - wanted * settings.bar if has_candles else now}
            await asyncio.to_thread(self._bars.adopt, settings.bar_origin, wanted)
        span = await asyncio.to_thread(self._bars.span)
        if span:
            first, end = span
            since = end - wanted * settings.bar
            if has_candles:
                await self._add_assets(since, end)
            if has_candles and wanted > asked["bars"] and since < first:
                past = await self._fetcher.fetch(since, first)
                await asyncio.to_thread(self._bars.seal, past.from_first_price())
            await self._add_levels(since)
        elif has_candles and asked["bars"]:
            asked["start"] -= (wanted - asked["bars"]) * settings.bar
        await asyncio.to_thread(self._store.write, self._series, "backfill", asked | {"bars": wanted})
        return span[1] if span else int(asked["start"])

    async def _add_assets(self, since: int, end: int) -> None:
        if lacking := await asyncio.to_thread(self._bars.lacking, self._fetcher.assets, since):
            past = await self._fetcher.fetch(min(lacking.values()), end, sorted(lacking))
            await asyncio.to_thread(self._bars.seal, self._fetcher.answered(past))

    async def _add_levels(self, since: int) -> None:
        if lacking := await asyncio.to_thread(self._bars.lacking, self._context.settings.nonlinear.dvol_columns, since):
            rows = await asyncio.to_thread(self._bars.load, (), after=min(lacking.values()) - 1)
            await asyncio.to_thread(self._bars.seal, await self._context.with_levels(rows))
