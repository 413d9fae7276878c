"""Which assets a monitor watches."""

import difflib
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from lockstep.assets.identity import Asset
from lockstep.assets.kinds import Kind
from lockstep.errors import UserError
from lockstep.feeds.context import FeedContext
from lockstep.feeds.failures import RequestFailed
from lockstep.feeds.screen import StockScreen
from lockstep.settings.monitor import MonitorSettings

# A watched asset stays while it ranks within this multiple of `top`, since a change rebuilds every engine.
_STAYS_WITHIN = 1.5

Markets = dict[Asset, dict[str, Any]]
"""ccxt's record of each."""


@dataclass(frozen=True)
class Choice:
    assets: list[str] = field(default_factory=list)
    stocks: dict[str, str] = field(default_factory=dict)
    """The tokenised stocks that `top` passed over, with the reason."""
    cleared: list[str] = field(default_factory=list)
    """Those whose candles have shown them to be coins."""
    complete: bool = True
    """False if some asset could not be judged."""


NO_CHOICE = Choice()


def most_assets(settings: MonitorSettings) -> int:
    """How many assets the engines may be given."""
    return len(settings.named_assets) + (0 if settings.assets else settings.top)


async def listed_markets(context: FeedContext, reload: bool = False) -> Markets:
    """On the exchanges that the monitor uses, halted and delisted ones included."""
    return {
        Asset(exchange.segment.exchange, market["base"], market["quote"], market.get("settle") or ""): market
        for exchange in context.exchanges_used()
        for market in (await exchange.markets(reload)).values()
    }


async def choose_assets(
    context: FeedContext, before: Choice = NO_CHOICE, to_measure: bool = True, wait_out_halts: bool = False
) -> Choice:
    """The assets to watch from now on. Raises `RequestFailed` if an exchange fails."""
    settings, home, watched = context.settings, context.settings.home, before.assets
    listed = await listed_markets(context, reload=bool(watched))
    trading = {asset: market for asset, market in listed.items() if market["active"] is not False}
    if wait_out_halts:
        _refuse_many_halts(context, watched, trading)
    for asset in settings.named_assets:
        # One that has been delisted since is bad data, not a bad setting.
        if home.name(asset) not in watched and asset not in trading:
            raise UserError(not_traded(asset, listed))
    chosen = set(map(home.name, settings.named_assets))
    chosen.update(
        home.name(asset) for asset in context.lately_held() if asset in trading or home.name(asset) in watched
    )
    at_home = {asset: market for asset, market in trading.items() if home.lists(asset)}
    top = NO_CHOICE if settings.assets else await _most_traded(context, at_home, before)
    chosen.update(top.assets)
    if len(chosen) < (2 if to_measure else 1) and not watched:
        no_coins = f"{home.segment} lists under two in {settings.quote!r}: choose another `quote`"
        fix = "Name more `assets`" if settings.assets else no_coins
        raise UserError(f"Monitor {context.name!r} needs at least two assets. {fix}.")
    # In event time their trades would move the bars' ends.
    if to_measure and settings.sampling == "clock":
        chosen.update(settings.members.kinds.references(map(home.name, at_home), home))
    assets = sorted(chosen if len(chosen) >= 2 or not watched else watched)
    stocks = {name: reason for name, reason in top.stocks.items() if name not in assets}
    return Choice(assets, stocks, top.cleared, top.complete)


def _refuse_many_halts(context: FeedContext, watched: Collection[str], trading: Markets) -> None:
    segments = {exchange.segment for exchange in context.exchanges_used()}
    halted = [asset for asset in map(context.asset, watched) if asset.segment in segments and asset not in trading]
    if len(halted) > max(len(watched) / 4, 1):
        raise RequestFailed(f"{len(halted)} of the {len(watched)} watched assets are halted.", sent=False)


async def _most_traded(context: FeedContext, at_home: Markets, before: Choice) -> Choice:
    settings, kinds = context.settings, context.settings.members.kinds
    traded = await context.exchanges[context.home].traded_values()
    screen, coins = StockScreen(context, before.stocks, {*before.cleared}), list[str]()
    for asset in sorted(at_home, key=lambda asset: (-traded.get(asset.symbol, 0.0), asset.base)):
        if len(coins) == int(settings.top * (_STAYS_WITHIN if before.assets else 1)):
            break
        name = settings.home.name(asset)
        if kinds.of(name) not in (Kind.PEGGED, Kind.WRAPPED) and await screen.passes(name, at_home[asset]):
            coins.append(name)
    kept_first = sorted(coins, key=lambda name: name not in before.assets)
    return Choice(kept_first[: settings.top], screen.stocks, screen.cleared, screen.complete)


def not_traded(asset: Asset, listed: Markets) -> str:
    """Why an exchange does not have an asset, and what to write instead."""
    trading = [other for other in listed if other.segment == asset.segment and listed[other]["active"] is not False]
    if asset in listed:
        fix = "It is halted or delisted; remove it from the config."
    elif others := [other.symbol for other in trading if other.base == asset.base]:
        fix = f"It has {', '.join(others[:5])}: write one of those, or set `quote`."
    elif (perpetual := asset._replace(settle=asset.quote)) in listed:
        fix = f"For the perpetual, write {perpetual.symbol!r}."
    elif close := difflib.get_close_matches(asset.base, [other.base for other in trading], n=1):
        fix = f"Did you mean {close[0]!r}?"
    else:
        fix = "Remove it from the config."
    return f"{asset.segment} does not trade {asset.base!r} against {asset.quote}. {fix}"
