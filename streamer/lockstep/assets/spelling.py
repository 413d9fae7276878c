"""What a name says, as people, exchanges and vendors write it."""

import re
from functools import lru_cache
from typing import NamedTuple

from lockstep.assets.tickers import CURRENCIES, DOLLARS, FAMILIAR, FULL_NAMES, KRAKEN_TICKERS, QUOTES, WHOLE

_EXCHANGE = re.compile(r"(\w+):(.+)")
_SETTLED = re.compile(r"(.+):([A-Z0-9]+(?:-.+)?)")
_PERPETUAL = re.compile(r"(.+?)(?:\.P|[-_ ](?:PERP(?:ETUAL)?|SWAP)|(?:(?<=USD)|(?<=USD[TC]))(?:PERP|SWAP))")


class Spelling(NamedTuple):
    """What the name leaves out is empty."""

    base: str
    quote: str = ""
    exchange: str = ""
    perpetual: bool = False
    settle: str = ""
    joined: bool = False
    """Nothing stands between the base and the quote, so the name may be one ticker, as RENBTC is."""

    @property
    def of_currencies(self) -> bool:
        """An exchange rate, such as EUR/USD."""
        return self.base in CURRENCIES and self.quote in CURRENCIES


@lru_cache(maxsize=16_384)
def read_name(name: str) -> Spelling:
    """The likeliest reading of a name on its own. Any text has one.

    >>> [read_name(name)[:2] for name in ("btc-usd", "XBT/EUR", "SEIUSDT", "RENBTC", "Bitcoin")]
    [('BTC', 'USD'), ('BTC', 'EUR'), ('SEI', 'USDT'), ('RENBTC', ''), ('BTC', '')]
    """
    sure = [
        pair
        for pair in pairs_in(name)
        if not pair.joined or pair.perpetual or pair.base in FAMILIAR or (pair.quote == "USDT" and len(pair.base) > 1)
    ]
    if sure:
        return max(sure, key=lambda pair: (pair.base in FAMILIAR, len(pair.base) > 2, len(pair.quote)))
    rest = _without_marks(name)
    # In capitals, BITCOIN is a token of its own.
    return rest._replace(base=ticker_of(rest.base if name.isupper() else rest.base.lower(), whole_in_capitals=True))


def pairs_in(name: str) -> list[Spelling]:
    """Each way to read a name as a base and a quote currency."""
    rest = _without_marks(name)
    return [
        rest._replace(base=KRAKEN_TICKERS.get(base, base), quote=KRAKEN_TICKERS.get(quote, quote), joined=not mark)
        for base, mark, quote in _splits(rest.base)
    ]


def ticker_of(name: str, whole_in_capitals: bool = False) -> str:
    """BTC for Bitcoin, XBT and btc."""
    is_ticker = name.isupper() and (whole_in_capitals or len(name) < 6)
    coin = None if is_ticker else FULL_NAMES.get(re.sub(r"[\W_]", "", name.lower()))
    return coin or KRAKEN_TICKERS.get(name.upper(), name.upper())


def _without_marks(name: str) -> Spelling:
    """Takes off the exchange and the marks of a contract. What is left stands as the base."""
    text, exchange, settle = name.strip().upper(), "", ""
    if settled := _SETTLED.fullmatch(text):
        # A pair must come before the colon, and HITBTC in HITBTC:ETH is none.
        pairs = _splits(settled[1].rpartition(":")[2])
        if any(mark or (quote in DOLLARS and quote == settled[2]) for _, mark, quote in pairs):
            text, settle = settled.groups()
    if placed := _EXCHANGE.fullmatch(text):
        exchange, text = placed[1].lower(), placed[2].strip()
    marked = _PERPETUAL.fullmatch(text)
    return Spelling(marked[1] if marked else text, "", exchange, bool(marked or settle), settle)


def _splits(text: str) -> list[tuple[str, str, str]]:
    """Base, what divides them, and quote."""
    if text in WHOLE:
        return []
    # Kraken's XXBTZUSD, and "BTC (USD)".
    text = re.sub(r"^X([A-Z]{3})Z(USD|EUR|GBP|CAD|JPY)$", r"\1\2", text)
    text = re.sub(r" ?\((\w+)\)$", r"/\1", text)
    if divided := re.fullmatch(r"([^/]+?) ?/ ?([^/]+)", text):
        return [(divided[1], "/", divided[2])]
    found = (re.fullmatch(rf"([^\W_]+)([-_ ]?)({quote})", text) for quote in QUOTES if text.endswith(quote))
    return [(m[1], m[2], m[3]) for m in found if m and (m[2] or len(m[1]) > 1 or m[3] == "USDT")]
