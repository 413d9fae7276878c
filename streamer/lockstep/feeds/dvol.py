"""Deribit's DVOL, the implied volatility of BTC and ETH options, as further columns of a monitor's bars."""

import asyncio
from typing import Any

import ccxt
import msgspec
import numpy as np
import stamina
import structlog

from lockstep.bars.panel import Panel
from lockstep.settings.monitor import MonitorSettings
from lockstep.times import HOUR, MINUTE, SECOND
from lockstep_core.arrays import Floats, Ints

# Seconds to keep trying. A new bar must not hold up its alerts; a backfill is fetched only once.
_PATIENCE, _BACKFILL_PATIENCE = 3.0, 60.0
_BACKFILL_BARS = 100
_TRIES = 3

log = structlog.get_logger()


class _Page(msgspec.Struct):
    data: list[tuple[int, float, float, float, float]]
    """Each candle's start, open, high, low and close."""
    continuation: int | None = None
    """Where the next page, of older candles, ends."""


class _Reply(msgspec.Struct):
    result: _Page


class DvolFeed:
    def __init__(self, name: str, settings: MonitorSettings, client: Any) -> None:
        """`client` is ccxt's for Deribit."""
        self._name = name
        self._client = client
        self._currencies = dict(
            zip(settings.nonlinear.dvol_columns, dict.fromkeys(settings.nonlinear.dvol), strict=True)
        )
        self._candle = next((length for length in (HOUR, MINUTE) if settings.bar % length == 0), SECOND)

    async def widen(self, panel: Panel) -> Panel:
        """The panel with a column for each index. What Deribit does not give in time is unknown."""
        wide = panel.select(list(dict.fromkeys([*panel.assets, *self._currencies])))
        if len(panel):
            columns = {currency: wide.closes[:, wide.assets.index(name)] for name, currency in self._currencies.items()}
            await asyncio.gather(*(self._fill(currency, closes, panel.ends) for currency, closes in columns.items()))
        return wide

    async def _fill(self, currency: str, closes: Floats, ends: Ints) -> None:
        patience = _BACKFILL_PATIENCE if len(ends) > _BACKFILL_BARS else _PATIENCE
        # A bar closes with the last candle that starts inside it.
        row_of = {start: row for row, start in enumerate((ends - self._candle).tolist())}
        first, last = min(row_of), max(row_of)
        try:
            async with asyncio.timeout(patience):
                while last >= first:
                    page = await self._page(currency, first, last, pause=patience / 10)
                    for start, *_, close in page.data:
                        if start in row_of and 0 < close < np.inf:
                            closes[row_of[start]] = close
                    if page.continuation is None or page.continuation >= last:
                        break
                    last = page.continuation
        except (ccxt.BaseError, msgspec.ValidationError, TimeoutError) as error:
            log.warning("no DVOL from Deribit", monitor=self._name, asset=currency, cause=type(error).__name__)

    async def _page(self, currency: str, first: int, last: int, pause: float) -> _Page:
        query = {
            "currency": currency,
            "start_timestamp": first,
            "end_timestamp": last,
            "resolution": self._candle // SECOND,
        }
        async for attempt in stamina.retry_context(
            on=ccxt.NetworkError, attempts=_TRIES, wait_initial=pause, wait_max=2 * pause, wait_jitter=0
        ):
            with attempt:
                reply = await self._client.public_get_get_volatility_index_data(query)
        return msgspec.convert(reply, _Reply, strict=False).result
