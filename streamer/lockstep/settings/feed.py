"""A monitor's settings for where its bars come from."""

from typing import Any

from pydantic import Field

from lockstep.settings.amounts import Amounts
from lockstep.settings.section import MAX_ASSETS, Duration, Section
from lockstep.times import HOUR


class FeedSettings(Section):
    exchange: str = "binance"
    """A ccxt exchange id."""
    quote: str = "USDT"
    """The currency that prices are in."""
    bar: Duration = HOUR
    """The length of a bar. It also picks the other defaults: those of the nearer of `1m` and `1h`."""
    assets: tuple[str, ...] = Field(default=(), max_length=MAX_ASSETS)
    """The assets to watch, such as `["BTC", "ETH"]`. If empty, `top` chooses."""
    holdings: Amounts = {}
    """Units held of each asset. They are always watched."""
    top: int = Field(default=50, ge=2, le=MAX_ASSETS)
    """How many of the most traded assets to watch, pegged and wrapped coins aside."""


# The monitors that run when the config names none.
DEFAULT_MONITORS: dict[str, dict[str, Any]] = {"hourly": {}}

MINUTE_DEFAULTS: dict[str, Any] = {"top": 20}
