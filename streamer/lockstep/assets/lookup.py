"""Finding an asset among names that may spell it otherwise."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from lockstep.assets.identity import Asset, Home
from lockstep.assets.spelling import Spelling, pairs_in, read_name
from lockstep.assets.tickers import CURRENCIES, DOLLARS


class Lookup:
    """Some names, such as a panel's columns, read as assets of a home market."""

    def __init__(self, names: Iterable[str], home: Home) -> None:
        self._home = home
        self._assets = {name: home.asset(name) for name in names}
        self._names: dict[Asset, str] = {}
        self._by_coin: dict[str, list[str]] = defaultdict(list)
        for name, asset in self._assets.items():
            if asset not in self._names or name == home.name(asset):
                self._names[asset] = name
            for coin in {said.base for said in _in_money(name)}:
                self._by_coin[coin].append(name)

    def exact(self, name: str, held: bool = False) -> str | None:
        """The name as it is, or another spelling of the very same asset."""
        return name if name in self._assets else self._names.get(self._read(name, held))

    def nearest(self, name: str, held: bool = False) -> str | None:
        """Or else the same coin on another exchange, in another dollar, or as spot for a perpetual and the reverse.

        This is for files, which seldom say where their prices are from.
        """
        wanted = self._read(name, held)

        def distance(other: str) -> tuple[bool, ...]:
            asset = self._assets[other]
            return asset.perpetual != wanted.perpetual, asset.quote != wanted.quote, asset.exchange != wanted.exchange

        alike = [
            other
            for said in _in_money(name)
            for other in self._by_coin.get(said.base, ())
            if any(_comparable(said.quote, theirs.quote) for theirs in _in_money(other) if theirs.base == said.base)
        ]
        return self.exact(name, held) or min(alike, key=distance, default=None)

    def _read(self, name: str, held: bool) -> Asset:
        return (self._home.spot if held else self._home).asset(name)


def _in_money(name: str) -> Iterator[Spelling]:
    """Its readings as a coin that is priced in money, and not in another coin."""
    for said in (read_name(name), *pairs_in(name)):
        if said.quote in ("", *DOLLARS, *CURRENCIES) and not said.of_currencies:
            yield said


def _comparable(wanted: str, found: str) -> bool:
    """A file's bare ticker may be in any currency, and a config's is in dollars."""
    return found in ("", wanted) or (found in DOLLARS and wanted in ("", *DOLLARS))
