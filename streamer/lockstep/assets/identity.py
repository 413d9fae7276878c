"""An asset's identity, and its one name."""

from typing import NamedTuple

from lockstep.assets.spelling import read_name


class Segment(NamedTuple):
    """An exchange's spot market, or its perpetuals. The two have their own hosts, limits and lists."""

    exchange: str
    perpetual: bool = False

    def __str__(self) -> str:
        return f"{self.exchange}'s perpetual market" if self.perpetual else self.exchange


class Asset(NamedTuple):
    exchange: str
    base: str
    quote: str
    settle: str = ""
    """The currency that a perpetual pays in. Empty for spot."""

    @property
    def perpetual(self) -> bool:
        return bool(self.settle)

    @property
    def segment(self) -> Segment:
        return Segment(self.exchange, self.perpetual)

    @property
    def symbol(self) -> str:
        """As ccxt writes it."""
        return f"{self.base}/{self.quote}:{self.settle}" if self.settle else f"{self.base}/{self.quote}"


class Home(NamedTuple):
    """A monitor's own market, which supplies whatever a name leaves out.

    >>> home = Home("binance", "USDT")
    >>> [home.name(home.asset(name)) for name in ("eth/usdt", "binance:SOL", "kraken:XBT/USD", "BTCUSDT.P")]
    ['ETH', 'SOL', 'kraken:BTC/USD', 'BTC/USDT:USDT']
    """

    exchange: str
    quote: str
    perpetual: bool = False

    @property
    def segment(self) -> Segment:
        return Segment(self.exchange, self.perpetual)

    @property
    def spot(self) -> "Home":
        """By which holdings are read: to hold BTC is to hold the coin, whatever market is watched."""
        return self._replace(perpetual=False)

    def asset(self, name: str) -> Asset:
        """BTC and BTCUSDT are of this market. BTC/USDT is spot, unless it is marked as a perpetual."""
        said = read_name(name)
        quote = said.quote or self.quote
        perpetual = said.perpetual or (self.perpetual and (said.joined or not said.quote))
        return Asset(said.exchange or self.exchange, said.base, quote, said.settle or (quote if perpetual else ""))

    def name(self, asset: Asset) -> str:
        """The shortest name that reads back as this asset. A perpetual always shows that it is one."""
        place = "" if asset.exchange == self.exchange else f"{asset.exchange}:"
        bare = not asset.perpetual and self.asset(place + asset.base) == asset
        return place + (asset.base if bare else asset.symbol)

    def lists(self, asset: Asset) -> bool:
        """Whether the asset is of this market."""
        return (asset.exchange, asset.quote, asset.settle) == (self.exchange, self.quote, self.quote * self.perpetual)

    def is_cash(self, holding: str) -> bool:
        """The quote currency itself, on any exchange."""
        return self.spot.asset(holding)[1:] == (self.quote, self.quote, "")
