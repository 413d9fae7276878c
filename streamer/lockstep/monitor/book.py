"""The user's holdings, valued at the market's latest prices."""

import math
from dataclasses import dataclass

import numpy as np

from lockstep.assets.kinds import Kind
from lockstep.monitor.market import Market
from lockstep.snapshot.coupling import Book, Position
from lockstep.times import YEAR
from lockstep_core import NotEnoughData
from lockstep_core.arrays import Floats
from lockstep_core.coupling.book import book_risk

# A price older than this many bars no longer values a holding.
_FRESH_FOR = 48
_MOST_UNKNOWN = 0.5


@dataclass(frozen=True)
class Holdings:
    assets: tuple[str, ...]
    values: Floats
    cash: float
    returns: Floats
    missing: dict[str, str]

    @property
    def weights(self) -> Floats:
        weights: Floats = self.values / (np.abs(self.values).sum() + abs(self.cash))
        return weights


def holdings_of(market: Market, bars: int) -> Holdings:
    """Every holding with a price, fit for the indices or not. The quote currency is cash."""
    units = {asset: amount for asset, amount in market.settings.holdings.items() if amount}
    cash = units.pop(market.settings.quote, 0.0)
    missing = {asset: "not watched" for asset in units if asset not in market.assets}
    assets = [asset for asset in units if asset not in missing]
    columns = [market.assets.index(asset) for asset in assets]
    closes, returns = (
        ring.last(count).take(columns, axis=1) for ring, count in ((market.closes, _FRESH_FOR), (market.returns, bars))
    )
    priced = closes > 0
    fresh, sparse = priced.any(axis=0), np.isnan(returns).mean(axis=0) > _MOST_UNKNOWN
    # A price that stands still gives unknown returns, which for a stablecoin is no fault.
    sparse &= np.array([market.kinds[asset] is not Kind.PEGGED for asset in assets], bool)
    missing |= {assets[at]: "too short a history" for at in np.flatnonzero(sparse)}
    missing |= {assets[at]: "no recent price" for at in np.flatnonzero(~fresh)}
    kept = np.flatnonzero(fresh & ~sparse)
    if not len(kept):
        why = "; ".join(f"{asset}: {reason}" for asset, reason in list(missing.items())[:3])
        raise NotEnoughData(f"no holding can be measured ({why or 'all is cash'})")
    prices = closes[-1 - priced[::-1].argmax(axis=0)[kept], kept]
    held = tuple(assets[at] for at in kept)
    return Holdings(held, prices * [units[asset] for asset in held], cash, returns.take(kept, axis=1), missing)


def book_of(market: Market, bars: int) -> Book:
    holdings = holdings_of(market, bars)
    risk = book_risk(holdings.returns, holdings.weights)
    positions = map(
        Position, holdings.assets, holdings.values.tolist(), holdings.weights.tolist(), risk.risk_shares.tolist()
    )
    return Book(
        value=float(holdings.values.sum() + holdings.cash),
        volatility=risk.volatility * yearly_factor(market, bars),
        drawdown=risk.drawdown,
        effective_bets=risk.effective_bets,
        positions=tuple(sorted(positions, key=lambda position: -position.risk_share)),
        missing=holdings.missing,
    )


def yearly_factor(market: Market, bars: int) -> float:
    """What turns a bar's deviation into a year's, from the pace of the last `bars`, since some markets shut."""
    times = market.times.last(bars)
    return math.sqrt(len(times) * YEAR / (market.end - times[0, 0]))
