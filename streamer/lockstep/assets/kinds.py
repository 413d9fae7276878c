"""What kind of thing an asset is, as far as its name tells."""

from collections.abc import Iterable
from enum import Enum, auto

from lockstep.assets.identity import Home
from lockstep.assets.spelling import read_name
from lockstep.assets.tickers import FAMILIAR, REFERENCE_COINS

LISTED_AS_STOCK = "on the list of tokenised stocks"
MARKED_AS_STOCK = "a tokenised stock, fund or commodity, by the exchange's own listing"
TRADES_LIKE_STOCK = "trades like a tokenised stock, hardly moving while New York is shut"


class Kind(Enum):
    COIN = auto()
    """And whatever else is on no list."""
    PEGGED = auto()
    WRAPPED = auto()
    STOCK = auto()
    """A token that follows a share or a fund."""


class Kinds:
    def __init__(self, pegged: Iterable[str], wrapped: Iterable[str], stocks: Iterable[str]) -> None:
        lists = {Kind.STOCK: stocks, Kind.WRAPPED: wrapped, Kind.PEGGED: pegged}
        self._by_ticker = {ticker: kind for kind, tickers in lists.items() for ticker in tickers}

    def of(self, name: str) -> Kind:
        """The same on every exchange, in every quote currency, and for a perpetual as for spot."""
        said = read_name(name)
        # EUR/USD is an exchange rate, where EUR among coins is a token pegged to the euro.
        by_base = Kind.COIN if said.of_currencies else self._by_ticker.get(said.base, Kind.COIN)
        return self._by_ticker.get(name.upper(), by_base)

    def references(self, names: Iterable[str], home: Home) -> list[str]:
        """The two stablecoins among these by which to tell when the quote currency has left its peg."""
        pegged = {home.asset(name): name for name in names if self.of(name) is Kind.PEGGED}
        offered = {asset.base: name for asset, name in pegged.items() if home.lists(asset)}
        return [offered[coin] for coin in REFERENCE_COINS if coin in offered][:2]


def may_be_stock(name: str) -> bool:
    """The best-known coins never are, however quiet their weekends, and nor is an exchange rate."""
    said = read_name(name)
    return said.base not in FAMILIAR and not said.of_currencies
