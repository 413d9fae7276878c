"""Trying monitors' settings and feeds without starting them."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing

import numpy as np

from lockstep.clock import Clock
from lockstep.daemon.supervisor import check_monitor
from lockstep.daemon.unwatched import never_watched, unwatched
from lockstep.errors import UserError
from lockstep.feeds.context import FeedContext
from lockstep.feeds.exchange import Exchange, Exchanges
from lockstep.feeds.failures import explain
from lockstep.feeds.fetcher import CandleFetcher
from lockstep.feeds.trades.stream import connection_for
from lockstep.feeds.watchlist import choose_assets, listed_markets, most_assets, not_traded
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
            monitor, names = context.settings, " and ".join(str(each.segment) for each in context.exchanges_used())
            if missing := never_watched(monitor):
                raise UserError(f"Monitor {context.name!r}: {missing[0]}")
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
    choice = await context.keep_trying(lambda: choose_assets(context))
    assets = choice.assets
    yield f"Watches {some_of(assets)}."
    if choice.stocks:
        yield f"Passes over these tokenised stocks: {some_of(list(choice.stocks))}."
    listed = await context.keep_trying(lambda: listed_markets(context))
    for setting, name, _ in unwatched(context.settings, assets):
        if (asset := context.asset(name)) not in listed:
            raise UserError(f"Monitor {context.name!r}, `{setting}`: {not_traded(asset, listed)}")
        yield f"`{setting}` names {name!r}, which is not chosen today. It is left out while that is so."
    for exchange in context.exchanges_used():
        sample = [asset for asset in assets if context.asset(asset).segment == exchange.segment][:_SAMPLE]
        fetcher = CandleFetcher(context, sample)
        end = fetcher.closed_by(await fetcher.now())
        yield f"{exchange.segment} answers, and its clock is {exchange.skew / SECOND:+.1f} s from this machine's."
        if context.has_candles:
            panel = await fetcher.fetch(end - 5 * context.settings.bar, end, sample[:3])
            priced = panel.times[~np.isnan(panel.closes).all(axis=1)]
            if not len(priced):
                raise UserError(f"{exchange.segment} has no recent candles for {some_of(sample[:3])}. Try again later.")
            yield f"{exchange.segment} has candles; the newest closed one opened at {format_time(int(priced[-1]))}."
        if context.settings.source == "trades":
            yield await _try_stream(context, exchange, sample)


async def _try_stream(context: FeedContext, exchange: Exchange, assets: Sequence[str]) -> str:
    columns = {context.asset(asset).symbol: column for column, asset in enumerate(assets)}
    connection = connection_for(exchange.segment)(exchange, columns, context.health)
    try:
        await connection.open()
        for _ in range(10 * _FIRST_TRADE_SECONDS):
            await asyncio.sleep(0.1)
            if (batch := connection.drain()) and len(batch.ids):
                return f"{exchange.segment} streams trades."
            if connection.failure:
                raise connection.failure
    except Exception as error:
        raise UserError(f"The stream of trades failed. {explain(exchange.segment, error)}") from None
    finally:
        await connection.close()
    return f"{exchange.segment} took the subscription, but sent no trade in {_FIRST_TRADE_SECONDS} s."
