"""Which assets a monitor watches."""

import difflib
from collections.abc import Collection, Sequence
from typing import Any

from lockstep.errors import UserError
from lockstep.feeds.context import FeedContext
from lockstep.feeds.failures import RequestFailed
from lockstep.feeds.listing import Listing
from lockstep.settings.monitor import MonitorSettings

# Watched beside the rest, to tell when the quote currency has left its peg. No engine uses them.
_REFERENCE_COINS = ("USDC", "FDUSD", "USDT", "DAI", "TUSD")

# A watched asset stays while it ranks within this multiple of `top`, since a change rebuilds every engine.
_STAYS_WITHIN = 1.5


def _named(settings: MonitorSettings) -> list[str]:
    """The quote currency, if held, is cash and has no market."""
    return [*settings.assets, *(asset for asset in settings.holdings if asset != settings.quote)]


def most_assets(settings: MonitorSettings) -> int:
    """How many assets the engines may be given."""
    named = {Listing.parse(asset, settings) for asset in _named(settings)}
    return len(named) + (0 if settings.assets else settings.top)


async def choose_assets(
    context: FeedContext, watched: Collection[str] = (), to_measure: bool = True, wait_out_halts: bool = False
) -> list[str]:
    """The assets to watch from now on, given those `watched` so far. Raises `RequestFailed` if an exchange fails."""
    settings = context.settings
    markets = {exchange.name: await exchange.markets(reload=bool(watched)) for exchange in context.exchanges_used()}
    trading = {
        name: [Listing(name, m["base"], m["quote"]) for m in listed.values() if m["active"] is not False]
        for name, listed in markets.items()
    }
    halted = [each for each in map(context.listing, watched) if each not in trading.get(each.exchange, [each])]
    if wait_out_halts and len(halted) > max(len(watched) / 4, 1):
        raise RequestFailed(f"{len(halted)} of the {len(watched)} watched assets are halted.", sent=False)
    chosen = set()
    for asset in _named(settings):
        listing = context.listing(asset)
        # One that has been delisted since is bad data, not a bad setting.
        if listing.name(settings) not in watched and listing not in trading[listing.exchange]:
            raise UserError(_not_traded(listing, trading[listing.exchange], markets[listing.exchange]))
        chosen.add(listing.name(settings))
    at_home = [listing for listing in trading.get(context.home, ()) if listing.quote == settings.quote.upper()]
    if not settings.assets:
        traded = await context.exchanges[context.home].traded_values()
        ranked = sorted(at_home, key=lambda listing: (-traded.get(listing.symbol, 0.0), listing.base))
        chosen |= {*_most_traded([listing.base for listing in ranked], watched, settings)}
    if len(chosen) < (2 if to_measure else 1) and not watched:
        fix = (
            "Name more `assets`"
            if settings.assets
            else f"{context.home} lists under two in {settings.quote!r}: choose another `quote`"
        )
        raise UserError(f"Monitor {context.name!r} needs at least two assets. {fix}.")
    # In event time their trades would move the bars' ends.
    if to_measure and settings.sampling == "clock":
        offered = {listing.base for listing in at_home} & {*settings.members.pegged}
        chosen |= {*[coin for coin in _REFERENCE_COINS if coin in offered][:2]}
    return sorted(chosen if len(chosen) >= 2 or not watched else watched)


def _most_traded(ranked: Sequence[str], watched: Collection[str], settings: MonitorSettings) -> list[str]:
    skipped = {*settings.members.pegged, *settings.members.wrapped}
    candidates = [asset for asset in ranked if asset not in skipped][: int(_STAYS_WITHIN * settings.top)]
    return sorted(candidates, key=lambda asset: asset not in watched)[: settings.top]


def _not_traded(listing: Listing, trading: Sequence[Listing], markets: dict[str, Any]) -> str:
    if listing.symbol in markets:
        fix = "It is halted or delisted; remove it from the config."
    elif others := [other.symbol for other in trading if other.base == listing.base]:
        fix = f"It has {', '.join(others[:5])}: write one of those, or set `quote`."
    elif close := difflib.get_close_matches(listing.base, [other.base for other in trading], n=1):
        fix = f"Did you mean {close[0]!r}?"
    else:
        fix = "Remove it from the config."
    return f"{listing.exchange} does not trade {listing.base!r} against {listing.quote}. {fix}"
