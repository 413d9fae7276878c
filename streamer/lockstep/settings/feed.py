"""A monitor's settings for where its bars come from."""

from collections.abc import Iterable
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from lockstep.assets.holdings import Holdings
from lockstep.assets.identity import Asset, Home
from lockstep.bars.rule import BarRule, Sampling
from lockstep.settings.holdings import HoldingsSetting
from lockstep.settings.section import MAX_ASSETS, Duration, Section, Ticker
from lockstep.times import HOUR


class FeedSettings(Section):
    exchange: str = "binance"
    """A ccxt exchange id."""
    quote: Ticker = "USDT"
    """The currency that prices are in."""
    market: Literal["spot", "perpetual"] = "spot"
    """What `top` chooses from and a bare ticker means: `spot` pairs, or linear `perpetual` futures."""
    source: Literal["candles", "trades"] = "candles"
    """What bars are made from: the exchange's candles, or its stream of trades."""
    bar: Duration = HOUR
    """The length of a bar, or in event time its usual length. It also picks the other defaults: those of the nearer
    of `1m` and `1h`."""
    sampling: Sampling = "clock"
    """What ends a bar made from trades: the `clock`, a number of `trades`, or every asset having traded again
    (`refresh`)."""
    trades_per_bar: int = Field(default=1_000, ge=1, le=1_000_000_000)
    """Trades in a bar, of all assets together, when `sampling` is `trades`."""
    assets: tuple[str, ...] = Field(default=(), max_length=MAX_ASSETS)
    """The assets to watch, such as `["BTC", "ETH/USDT:USDT", "kraken:XMR/USD"]`. If empty, `top` chooses."""
    holdings: HoldingsSetting = Holdings()
    """Units held of each asset, as a table, `"file.csv"` or `{ file = "file.csv", column = "qty" }`. They are always
    watched, and may be [dated](book.md#changing-holdings)."""
    top: int = Field(default=50, ge=2, le=MAX_ASSETS)
    """How many of the most traded assets to watch, other than pegged and wrapped coins and tokenised stocks. The
    choice is reviewed weekly."""

    @model_validator(mode="after")
    def _event_time_needs_trades(self) -> Self:
        if self.sampling != "clock" and self.source != "trades":
            raise ValueError(f'sampling = "{self.sampling}" needs source = "trades"')
        return self

    @property
    def home(self) -> Home:
        return Home(self.exchange.lower(), self.quote, self.market == "perpetual")

    @property
    def named_assets(self) -> list[Asset]:
        """Those listed, or in the last statement of holdings, each once."""
        return list(dict.fromkeys([*map(self.home.asset, self.assets), *self.held_assets(self.holdings.latest)]))

    def held_assets(self, names: Iterable[str]) -> list[Asset]:
        """Cash has no market."""
        return [self.home.spot.asset(name) for name in names if not self.home.is_cash(name)]

    @property
    def bar_rule(self) -> BarRule:
        return BarRule(self.sampling, {"clock": self.bar, "trades": self.trades_per_bar}.get(self.sampling, 1))

    @property
    def bar_origin(self) -> str:
        """Monitors that agree on this have the same bars."""
        currency = f"{self.quote}:{self.quote}" if self.market == "perpetual" else self.quote
        return f"{self.exchange} {currency} {self.source} {self.bar_rule}"


# The monitors that run when the config names none.
DEFAULT_MONITORS: dict[str, dict[str, Any]] = {"hourly": {}, "minute": {"bar": "1m", "source": "trades"}}

MINUTE_DEFAULTS: dict[str, Any] = {"top": 20}
