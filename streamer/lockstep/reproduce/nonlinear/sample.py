"""The paper's three series, found among a file's columns."""

import re
from dataclasses import dataclass

import numpy as np

from lockstep.bars.panel import Panel
from lockstep.monitor.market import Market
from lockstep.monitor.measures.targets import column_of
from lockstep_core import VolatilityForecaster
from lockstep_core.arrays import Floats
from lockstep_core.nonlinear.series import complete

# The paper's realised variance is the daily variance times this.
_RV_SCALE = 1_000
_LEAST_DAYS = 250


@dataclass(frozen=True)
class VixSample:
    """On the days when all three are known."""

    description: str
    vix: Floats
    realised: Floats
    returns: Floats

    def forecaster(self) -> VolatilityForecaster:
        return VolatilityForecaster(self.realised, self.returns * _RV_SCALE**0.5, self.vix**2, week=5)


def _columns(market: Market) -> tuple[str, str, str] | None:
    """As the settings name them; else the first with VIX in its name, the first with RV, and the first other."""
    settings = market.settings.nonlinear
    for asset, implied in settings.implied.items():
        if asset in settings.realised:
            return implied, asset, settings.realised[asset]
    vix, realised = ([name for name in market.assets if re.search(word, name)] for word in ("(?i)vix", r"(?i)(\b|_)rv"))
    others = [name for name in market.assets if name not in (*vix, *realised, *market.settings.members.levels)]
    return (vix[0], others[0], realised[0]) if vix and others and realised else None


def find_sample(prices: Panel, market: Market) -> VixSample | None:
    if not (names := _columns(market)):
        return None
    closes = np.where(prices.closes > 0, prices.closes, np.nan)
    vix, price, realised = complete(_LEAST_DAYS, {name: closes[:, column_of(market, name)] for name in names})
    returns = np.diff(np.log(price))
    description = "The VIX is `{}`, the index `{}` and its realised variance `{}`".format(*names)
    return VixSample(f"{description}, on {len(returns):,} days.", vix[1:], _RV_SCALE * realised[1:], returns)
