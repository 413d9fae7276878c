"""Past bars for replays."""

from collections.abc import Mapping
from contextlib import aclosing

from lockstep.bars.panel import Panel
from lockstep.clock import Clock
from lockstep.errors import UserError
from lockstep.feeds.context import FeedContext
from lockstep.feeds.exchange import Exchanges
from lockstep.feeds.fetcher import CandleFetcher
from lockstep.feeds.watchlist import choose_assets, most_assets
from lockstep.settings.exchange import ExchangeSettings
from lockstep.settings.monitor import MonitorSettings

_USUAL_BARS = 10_000
_MOST_CELLS = 50_000_000
_TRIES = 4


async def download(
    name: str, monitor: MonitorSettings, settings: Mapping[str, ExchangeSettings], start: int | None, end: int | None
) -> tuple[Panel, dict[str, str]]:
    """The closed bars of a monitor's assets that open from `start` and before `end`, from the first that exists.

    Beside them, the tokenised stocks that `top` passed over.
    """
    async with aclosing(Exchanges(settings, Clock())) as exchanges:
        context, bar = FeedContext(name, monitor, exchanges, tries=_TRIES), monitor.bar
        context.check()
        latest = min(end or 2**62, context.clock.now())
        if start is not None and (bars := (latest - start) // bar) * most_assets(monitor) > _MOST_CELLS:
            raise UserError(f"That is {bars:,} bars for each asset. Ask for a shorter period or longer bars.")
        choice = await context.keep_trying(lambda: choose_assets(context, to_measure=False))
        fetcher = CandleFetcher(context, choice.assets)
        stop = min(-(-(end or 2**62) // bar) * bar, fetcher.closed_by(await fetcher.now()))
        first = max(stop - _USUAL_BARS * bar if start is None else -(-start // bar) * bar, 0)
        if first >= stop or not len(panel := (await fetcher.fetch(first, stop)).from_first_price()):
            raise UserError(f"{context.home} has no closed candles in that period. Check --from and --to.")
        return await context.with_levels(panel), choice.stocks
