"""Where an asset trades, and what a monitor calls it."""

import re
from typing import NamedTuple, Self

from lockstep.settings.feed import FeedSettings


class Listing(NamedTuple):
    exchange: str
    base: str
    quote: str

    @classmethod
    def parse(cls, name: str, settings: FeedSettings) -> Self:
        """Read "BTC", "BTC/EUR", "okx:BTC" or "kraken:BTC/USD", in either case. The monitor gives what is left out."""
        exchange, pair = match.groups() if (match := re.fullmatch(r"(\w+):(.*)", name)) else (settings.exchange, name)
        base, _, quote = pair.upper().partition("/")
        return cls(exchange.lower(), base, quote or settings.quote.upper())

    @property
    def symbol(self) -> str:
        """As ccxt writes it."""
        return f"{self.base}/{self.quote}"

    def name(self, settings: FeedSettings) -> str:
        """The shortest spelling."""
        pair = self.base if self.quote == settings.quote.upper() else self.symbol
        return pair if self.exchange == settings.exchange.lower() else f"{self.exchange}:{pair}"
