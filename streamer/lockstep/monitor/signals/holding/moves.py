"""How far each holding has gone against its owner in the last day, beyond the median coin."""

from typing import NamedTuple

import numpy as np

from lockstep.monitor.ledger.ledger import Ledger
from lockstep.monitor.market import Market
from lockstep.settings.signals import HoldingSignalSettings
from lockstep_core.shifts.own_move import own_moves

# From a high within the day it takes this many times the move, as to give back a rise is common.
_FROM_A_HIGH = 1.5


class OwnMoves(NamedTuple):
    scores: list[float]
    """1 at the limit."""
    spans: list[int]
    medians: list[float]
    """The median of the other coins' moves over each span."""


class DayOfHoldings:
    def __init__(self, market: Market, ledger: Ledger, settings: HoldingSignalSettings) -> None:
        self._market, self._ledger, self._settings = market, ledger, settings
        coins = [market.settings.home.asset(market.assets[column]).base for column in market.floating]
        self.coins = [market.settings.home.asset(asset).base for asset in ledger.assets]
        # One column for each coin, so that a perpetual is no witness for its spot.
        places = {coin: coins.index(coin) for coin in coins}
        self._witnesses = market.floating[list(places.values())]
        order = {coin: at for at, coin in enumerate(places)}
        self._itself = np.array([order.get(coin, -1) for coin in self.coins], np.intp)
        self._floating = np.array(ledger.floating, bool)

    def read(self) -> OwnMoves:
        ledger, market, settings = self._ledger, self._market, self._settings
        bars = ledger.last_day()
        others = market.in_full(market.returns.last(bars).take(self._witnesses, axis=1))
        returns, exposures = ledger.returns.last(bars), ledger.exposures.last(bars + 1)
        limits = settings.fall, settings.rise, _FROM_A_HIGH
        scores, spans, medians = own_moves(returns, exposures, others, self._itself, self._floating, limits)
        return OwnMoves(scores.tolist(), spans.tolist(), medians.tolist())
