"""A ccxt client set up for public data."""

import difflib
from typing import Any

import ccxt.async_support
import ccxt.pro

from lockstep.assets.identity import Segment
from lockstep.errors import UserError
from lockstep.settings.exchange import ExchangeSettings

# What ccxt calls each exchange's linear perpetuals. Others count volume in ways that have not been checked.
PERPETUALS = {"binance": "linear", "bybit": "linear", "okx": "swap"}


def require_known(name: str) -> None:
    if name not in ccxt.async_support.exchanges:
        close = difflib.get_close_matches(name.lower(), ccxt.async_support.exchanges, n=1)
        raise UserError(
            f"There is no exchange {name!r}. " + (f"Did you mean {close[0]!r}?" if close else "Use a ccxt id.")
        )


def open_exchange(segment: Segment, settings: ExchangeSettings, streaming: bool = False) -> Any:
    """Makes no request. The caller closes it."""
    require_known(name := segment.exchange)
    # A client knows one kind of market only, as a perpetual may have the same id as its spot pair.
    options: dict[str, Any] = {"defaultType": "spot", "fetchMarkets": {"types": ["spot"]}}
    if segment.perpetual:
        if name not in PERPETUALS:
            raise UserError(
                f"Perpetuals are read from {', '.join(PERPETUALS)}, and not from {name}. "
                'Name one of those, as in "okx:BTC/USDT:USDT".'
            )
        options = {"defaultType": "swap", "defaultSubType": "linear", "fetchMarkets": {"types": [PERPETUALS[name]]}}
    client = getattr(ccxt.pro if streaming else ccxt.async_support, name)({"timeout_on_exit": 0, "options": options})
    if name == "binance":
        # The market-data hosts need no key and are open in more countries.
        client.urls["api"]["public"] = "https://data-api.binance.vision/api/v3"
    client.urls = redirected(client.urls, settings)
    return client


def redirected(urls: Any, settings: ExchangeSettings) -> Any:
    """An address, or every address in a nest of them, under the `url` setting."""
    if isinstance(urls, dict):
        return {key: redirected(value, settings) for key, value in urls.items()}
    if isinstance(urls, list):
        return [redirected(value, settings) for value in urls]
    if settings.url and isinstance(urls, str) and "://" in urls:
        scheme, _, rest = urls.partition("://")
        base = str(settings.url).rstrip("/")
        return f"{base.replace('http', 'ws', 1) if scheme.startswith('ws') else base}/{rest}"
    return urls
