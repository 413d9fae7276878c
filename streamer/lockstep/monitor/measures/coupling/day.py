"""How the market has moved in the last day."""

import math

import numpy as np

from lockstep.monitor.basket import Basket
from lockstep.monitor.measure import Measure, require_assets
from lockstep.monitor.movers import largest_moves, moves_of
from lockstep.snapshot.outlook import MarketDay
from lockstep.times import DAY, to_datetime

_MOST_BARS = 1_440


class DayMeasure(Measure):
    name = "day"

    def __init__(self, basket: Basket) -> None:
        self._basket, self._market = basket, basket.market
        self._most = min(max(DAY // self._market.settings.bar, 1), _MOST_BARS)
        self._market.remember(self._most + 1)

    def report(self) -> MarketDay:
        market, roster = self._market, self._basket.roster
        require_assets(roster)
        opens = market.times.last(self._most + 1)[1:, 0]
        bars = max(int(np.count_nonzero(opens >= market.end - DAY)), 1)
        path = self._basket.path(bars)
        left_out = tuple(roster.assets[at] for at in path.strays)
        since = to_datetime(market.close_before(bars))
        return MarketDay(since, math.expm1(path.levels[-1]), left_out, largest_moves(moves_of(market, bars)))
