"""The dollar stablecoins by which to tell that the quote currency has left its peg."""

from collections.abc import Collection

import numpy as np

from lockstep.assets.kinds import Kind
from lockstep.monitor.market import Market
from lockstep_core.arrays import Bools, Floats

# A pegged token is a reference while its price has mostly been this near 1.
_AT_PAR, PAR_BARS = 0.003, 720
_WORTH_A_REMARK = 0.005


def kept_to_par(closes: Floats) -> Bools:
    at_par: Bools = 2 * (np.abs(closes - 1) < _AT_PAR).sum(axis=0) > (closes > 0).sum(axis=0)
    return at_par


class References:
    def __init__(self, market: Market) -> None:
        self._market = market
        pegged = {asset for asset in market.at_home if market.kinds[asset] is Kind.PEGGED}
        self._columns = [at for at, asset in enumerate(market.assets) if asset in pegged]
        self.candidates = [market.assets[at] for at in self._columns]

    def prices(self, bars: int, trusted: Collection[str] = ()) -> Floats:
        """The candidates' last closes, and NaN for those that are neither a reference nor `trusted` to be one."""
        closes = self._market.closes.last(PAR_BARS).take(self._columns, axis=1)
        at_par = kept_to_par(closes) | np.array([asset in trusted for asset in self.candidates], bool)
        return np.where(at_par & (closes[-bars:] > 0), closes[-bars:], np.nan)

    def named(self, prices: Floats) -> dict[str, float]:
        return {asset: price for asset, price in zip(self.candidates, prices.tolist(), strict=True) if price > 0}

    def off_par(self, bars: int) -> dict[str, float]:
        """Their prices on the worst of the last `bars`, if most stood off par."""
        worst = max(self.prices(bars), key=lambda prices: abs(shared_gap(prices)))
        return self.named(worst) if abs(shared_gap(worst)) >= _WORTH_A_REMARK else {}


def shared_gap(prices: Floats) -> float:
    """How far from 1, on one side, more than half of the known prices stand. One that strays has lost its own peg.

    >>> [round(shared_gap(np.array(prices)), 2) for prices in ([1.05, 1.03, 0.3], [1.05, 0.9], [0.97, 0.98, np.nan])]
    [0.03, 0.0, -0.02]
    """
    gaps = sorted(price - 1 for price in prices.tolist() if price > 0) or [0.0]
    return float(max(gaps[(len(gaps) - 1) // 2], 0.0) + min(gaps[len(gaps) // 2], 0.0))
