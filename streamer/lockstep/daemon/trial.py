"""Trying monitors' settings and feeds without starting them."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing

import numpy as np

from lockstep.clock import Clock
from lockstep.daemon.supervisor import check_monitor
from lockstep.errors import UserError
from lockstep.feeds.context import FeedContext
from lockstep.feeds.exchange import Exchange, Exchanges
from lockstep.feeds.failures import explain
from lockstep.feeds.fetcher import CandleFetcher
from lockstep.feeds.trades.stream import connection_for
from lockstep.feeds.watchlist import choose_assets, most_assets
from lockstep.settings.root import Settings
from lockstep.times import SECOND, format_time
from lockstep.wording import some_of

_SAMPLE = 10
_FIRST_TRADE_SECONDS = 20


async def try_monitors(settings: Settings, offline: bool) -> AsyncIterator[str]:
    """Yields a line for each thing found, and raises `UserError` at the first that would stop a monitor."""
    async with aclosing(Exchanges(settings.exchanges, Clock())) as exchanges:
        contexts = [FeedContext(name, monitor, exchanges, tries=1) for name, monitor in settings.monitors.items()]
        for context, memory in [(context, check_monitor(context)) for context in contexts]:
            monitor, names = context.settings, " and ".join(exchange.name for exchange in context.exchanges_used())
            yield (
                f"{context.name}: up to {most_assets(monitor):,} assets on {names}, bars of {monitor.bar_rule} from "
                f"{monitor.source}, about {max(memory / 1e6, 1):,.0f} MB of memory for its windows"
            )
            if not context.has_candles:
                yield "  No candles fit these bars, so it starts without history and cannot repair a hole."
            if not offline:
                async for line in _try_feed(context):
                    yield f"  {line}"


async def _try_feed(context: FeedContext) -> AsyncIterator[str]:
    assets = await context.keep_trying(lambda: choose_assets(context))
    yield f"Watches {some_of(assets)}."
    for exchange in context.exchanges_used():
        sample = [asset for asset in assets if context.listing(asset).exchange == exchange.name][:_SAMPLE]
        fetcher = CandleFetcher(context, sample)
        end = fetcher.closed_by(await fetcher.now())
        yield f"{exchange.name} answers, and its clock is {exchange.skew / SECOND:+.1f} s from this machine's."
        if context.has_candles:
            panel = await fetcher.fetch(end - 5 * context.settings.bar, end, sample[:3])
            priced = panel.times[~np.isnan(panel.closes).all(axis=1)]
            if not len(priced):
                raise UserError(f"{exchange.name} has no recent candles for {some_of(sample[:3])}. Try again later.")
            yield f"{exchange.name} has candles; the newest closed one opened at {format_time(int(priced[-1]))}."
        if context.settings.source == "trades":
            yield await _try_stream(context, exchange, sample)


async def _try_stream(context: FeedContext, exchange: Exchange, assets: Sequence[str]) -> str:
    columns = {context.listing(asset).symbol: column for column, asset in enumerate(assets)}
    connection = connection_for(exchange.name)(exchange, columns, context.health)
    try:
        await connection.open()
        for _ in range(10 * _FIRST_TRADE_SECONDS):
            await asyncio.sleep(0.1)
            if (batch := connection.drain()) and len(batch.ids):
                return f"{exchange.name} streams trades."
            if connection.failure:
                raise connection.failure
    except Exception as error:
        raise UserError(f"The stream of trades failed. {explain(exchange.name, error)}") from None
    finally:
        await connection.close()
    return f"{exchange.name} took the subscription, but sent no trade in {_FIRST_TRADE_SECONDS} s."
