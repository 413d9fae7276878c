"""A ccxt client set up for public spot data."""

import difflib
from typing import Any

import ccxt.async_support as ccxt

from lockstep.errors import UserError
from lockstep.settings.exchange import ExchangeSettings


def open_exchange(name: str, settings: ExchangeSettings) -> Any:
    """Makes no request. The caller closes it."""
    if name not in ccxt.exchanges:
        close = difflib.get_close_matches(name.lower(), ccxt.exchanges, n=1)
        raise UserError(
            f"There is no exchange {name!r}. " + (f"Did you mean {close[0]!r}?" if close else "Use a ccxt id.")
        )
    client = getattr(ccxt, name)(
        {
            "rateLimit": 1000 / settings.requests_per_second,
            "options": {"defaultType": "spot", "fetchMarkets": {"types": ["spot"]}},
        }
    )
    if name == "binance":
        # The market-data host needs no key and is open in more countries.
        client.urls["api"]["public"] = "https://data-api.binance.vision/api/v3"
    if settings.url:
        client.urls = _redirected(client.urls, str(settings.url).rstrip("/"))
    return client


def _redirected(urls: Any, base: str) -> Any:
    if isinstance(urls, dict):
        return {key: _redirected(value, base) for key, value in urls.items()}
    if isinstance(urls, list):
        return [_redirected(value, base) for value in urls]
    if isinstance(urls, str) and "://" in urls:
        return f"{base}/{urls.partition('://')[2]}"
    return urls
