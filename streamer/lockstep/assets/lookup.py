"""Finding an asset among names that may spell it otherwise."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import mode

from lockstep.assets.identity import Asset, Home
from lockstep.assets.spelling import Spelling, pairs_in, read_name, ticker_of
from lockstep.assets.tickers import CURRENCIES, DOLLARS


class Lookup:
    """Some names, such as a panel's columns, read as assets of a home market."""

    def __init__(self, names: Iterable[str], home: Home) -> None:
        self._home = home
        self._assets = {name: home.asset(name) for name in names}
        self._names: dict[Asset, str] = {}
        self._by_coin: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for name, asset in self._assets.items():
            if asset not in self._names or name == home.name(asset):
                self._names[asset] = name
            for said in _in_money(name):
                self._by_coin[said.base].append((name, said.quote))
        self._usual_quote = mode([read_name(name).quote for name in self._assets] or [""])

    def exact(self, name: str, held: bool = False) -> str | None:
        """The name as it is, or another spelling of the very same asset."""
        return name if name in self._assets else self._names.get(self._read(name, held))

    def nearest(self, name: str, held: bool = False) -> str | None:
        """Or else the same coin on another exchange, in another dollar, or as spot for a perpetual and the reverse.

        This is for files, which seldom say where their prices are from.
        """
        if found := self.exact(name, held):
            return found
        wanted = self._read(name, held)

        def distance(other: str) -> tuple[bool, ...]:
            asset = self._assets[other]
            return asset.perpetual != wanted.perpetual, asset.quote != wanted.quote, asset.exchange != wanted.exchange

        alike = [
            other
            for said in _in_money(name)
            for other, quote in self._by_coin.get(said.base, ())
            if self._will_do(quote, said.quote)
        ]
        return min(alike, key=distance, default=None)

    def _will_do(self, quote: str, wanted: str) -> bool:
        """A bare ticker among these names may be in any currency. One asked for is in dollars, or as most are."""
        return quote in ("", wanted or self._usual_quote) or (quote in DOLLARS and wanted in ("", *DOLLARS))

    def _read(self, name: str, held: bool) -> Asset:
        return (self._home.spot if held else self._home).asset(name)


def _in_money(name: str) -> Iterator[Spelling]:
    """Its readings as a coin that is priced in money, and not in another coin."""
    for said in dict.fromkeys((read_name(name), Spelling(ticker_of(name)), *pairs_in(name))):
        if said.quote in ("", *DOLLARS, *CURRENCIES) and not said.of_currencies:
            yield said
