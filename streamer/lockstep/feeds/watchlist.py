"""Which of an exchange's assets a monitor watches."""

import difflib
from typing import Any

from lockstep.errors import UserError
from lockstep.settings.monitor import MonitorSettings


def spot_symbols(markets: dict[str, Any], quote: str) -> dict[str, str]:
    """The ccxt symbol of each asset that trades against `quote`."""
    return {
        market["base"]: symbol
        for symbol, market in markets.items()
        if market["spot"] and market["quote"] == quote and market["active"] is not False
    }


def named_assets(symbols: dict[str, str], settings: MonitorSettings) -> list[str]:
    """The configured assets, written as "BTC" or "BTC/USDT" in either case."""
    by_spelling = {spelling.upper(): asset for asset, symbol in symbols.items() for spelling in (asset, symbol)}
    for name in (names := (*settings.assets, *settings.holdings)):
        if name.upper() not in by_spelling:
            close = difflib.get_close_matches(name.upper(), symbols, n=1)
            fix = f"Did you mean {close[0]!r}?" if close else "Remove it from the config."
            raise UserError(f"{settings.exchange} does not trade {name!r} against {settings.quote}. {fix}")
    return sorted({by_spelling[name.upper()] for name in names})


def most_traded(symbols: dict[str, str], tickers: dict[str, Any], settings: MonitorSettings) -> list[str]:
    skipped = {*settings.members.pegged, *settings.members.wrapped}
    traded = {
        asset: tickers.get(symbol, {}).get("quoteVolume") or 0.0
        for asset, symbol in symbols.items()
        if asset not in skipped
    }
    if len(traded) < 2:
        raise UserError(f"{settings.exchange} has under two assets quoted in {settings.quote!r}. Set another `quote`.")
    return sorted(sorted(traded, key=lambda asset: (-traded[asset], asset))[: settings.top])
