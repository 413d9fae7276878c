"""How a book's variance is spread over its holdings."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lockstep_core.arrays import Floats
from lockstep_core.engine import NotEnoughData

# Of the holdings' deviations added up. Less is rounding.
_HEDGED = 1e-9


class Spread(NamedTuple):
    volatility: float
    """The deviation of one bar's profit."""
    effective_bets: float
    """(Σ |wᵢ| σᵢ)² over the book's variance, or over Σ (wᵢ σᵢ)² if that is more, as a hedge is no further bet."""
    risk_shares: Floats
    """wᵢ Cov(rᵢ, r) / σ², which sum to 1."""


def spread_of(returns: Floats, exposures: Floats) -> Spread:
    """From simple returns. A book that is still, or perfectly hedged, has no risk to share."""
    bars = len(returns)
    means, moves = np.full(bars, 1 / bars) @ returns, returns @ exposures
    moves -= means @ exposures
    variance = float(moves @ moves) / bars
    alone = np.abs(exposures) * np.sqrt(np.maximum(np.einsum("ti,ti->i", returns, returns) / bars - means**2, 0.0))
    apart = float(alone.sum())
    if variance <= (_HEDGED * apart) ** 2:
        return Spread(0.0, 0.0, np.zeros(len(exposures)))
    bets = apart**2 / max(variance, float(alone @ alone))
    return Spread(math.sqrt(variance), bets, exposures * (moves @ returns) / (bars * variance))


@dataclass(frozen=True)
class BookRisk:
    volatility: float
    drawdown: float
    """How far these units are below their highest value in the window."""
    effective_bets: float
    risk_shares: Floats


def book_risk(returns: Floats, weights: Floats) -> BookRisk:
    """From log returns, in which an unknown is no move. `weights` are shares of net value; what they leave is cash.

    >>> risk = book_risk(np.random.default_rng(0).normal(0, 0.01, (5_000, 4)), np.full(4, 0.25))
    >>> round(risk.effective_bets), round(risk.volatility, 3)
    (4, 0.005)
    """
    logs = np.nan_to_num(returns)
    if not (logs * weights).any():
        raise NotEnoughData("the book's value has not moved")
    spread = spread_of(np.expm1(logs), weights)
    lost = max(float((np.expm1(-logs[::-1].cumsum(axis=0)) @ weights).max()), 0.0)
    return BookRisk(spread.volatility, lost / (1 + lost), spread.effective_bets, spread.risk_shares)
