"""Bars gathered into the periods whose volatility is forecast: UTC days, unless the bars are short."""

from dataclasses import dataclass

import numpy as np

from lockstep.monitor.market import Market
from lockstep.monitor.measures.targets import Target, column_of
from lockstep.settings.monitor import MonitorSettings
from lockstep.times import DAY, HOUR, MINUTE, YEAR
from lockstep_core import NotEnoughData
from lockstep_core.arrays import Floats, Ints

_ROUND_PERIODS = (DAY, *(hours * HOUR for hours in (12, 6, 4, 2, 1)), *(count * MINUTE for count in (30, 15, 5, 1)))
_PERIODS_WANTED = 240


def horizon_of(settings: MonitorSettings) -> int:
    span = settings.nonlinear.window * settings.bar
    fitting = next((period for period in _ROUND_PERIODS if period * _PERIODS_WANTED <= span), 0)
    return max(settings.nonlinear.horizon or (DAY if settings.bar >= HOUR else fitting), settings.bar)


@dataclass(frozen=True)
class Periods:
    """Complete periods in which the market was open. Returns are in percent and variances in percent², both a year's
    worth; NaN is unknown."""

    starts: Ints
    variance: Floats
    returns: Floats
    implied: Floats | None
    """The last level in each period, in its own units."""
    week: int


class PeriodMaker:
    def __init__(self, market: Market) -> None:
        self._market = market
        self.horizon = horizon_of(market.settings)
        self._bars_each = -(-self.horizon // market.settings.bar)
        self.depth = market.settings.nonlinear.window + self._bars_each
        """Bars to remember. The window ends with the last complete period, and stays until the next is complete."""

    @property
    def boundary(self) -> int:
        """The end of the last complete period."""
        return self._market.end if self._bars_each == 1 else self._market.end // self.horizon * self.horizon

    def periods(self, target: Target, most: int | None = None) -> Periods:
        """The window's periods, or about the last `most` of them."""
        market = self._market
        if not target.prices:
            raise NotEnoughData("there is no column of prices")
        prices = [column_of(market, name) for name in target.prices]
        window = market.settings.nonlinear.window
        stop = int(np.searchsorted(market.times.last()[:, 0], self.boundary))
        rows = slice(max(stop - min(window, most * self._bars_each if most else window), 0), stop)
        times = market.times.last()[rows, 0].astype(np.int64)
        if not len(times):
            raise NotEnoughData("no period is complete yet")
        starts, firsts, sizes = np.unique(
            times if self._bars_each == 1 else times // self.horizon * self.horizon,
            return_index=True,
            return_counts=True,
        )
        usual = np.median(sizes)
        # A market that shuts at night or at weekends has fewer periods in its year.
        open_share = len(starts) * self.horizon / (starts[-1] - starts[0] + self.horizon)
        a_year = YEAR / self.horizon * (1.0 if open_share > 0.9 else open_share)

        def total(values: Floats, fill: bool) -> Floats:
            known = np.add.reduceat(~np.isnan(values), firsts, dtype=np.int64)
            sums = np.where(2 * known > usual, np.add.reduceat(np.nan_to_num(values), firsts), np.nan)
            return sums * (usual / np.maximum(known, 1) if fill else 1.0)

        def level(name: str) -> Floats:
            values = market.closes.last()[rows, column_of(market, name)]
            return np.where(values > 0, values, np.nan)

        returns = _known_mean(market.returns.last()[rows][:, prices])
        return Periods(
            starts=starts,
            variance=total(level(target.realised) if target.realised else returns**2, fill=True) * a_year * 100**2,
            returns=total(returns, fill=False) * a_year**0.5 * 100,
            implied=_last_known(level(target.implied), firsts) if target.implied else None,
            week=5 if self.horizon == DAY and open_share < 0.8 else 7,
        )


def _known_mean(table: Floats) -> Floats:
    known = np.count_nonzero(table == table, axis=1)
    mean: Floats = np.nansum(table, axis=1) / np.where(known > 0, known, np.nan)
    return mean


def _last_known(values: Floats, firsts: Ints) -> Floats:
    newest = np.maximum.reduceat(np.where(np.isnan(values), -1, np.arange(len(values))), firsts)
    return np.where(newest >= 0, values[newest], np.nan)
