"""The risk of a set of holdings."""

import math
from dataclasses import dataclass

import numpy as np

from lockstep_core.arrays import Floats
from lockstep_core.cleaning import SPLIT, without_lone_moves
from lockstep_core.engine import NotEnoughData

_STILL = 1e-12


@dataclass(frozen=True)
class BookRisk:
    volatility: float
    """The deviation of one bar's return."""
    drawdown: float
    """How far these units are below their highest value in the window."""
    effective_bets: float
    """(Σ |wᵢ| σᵢ / σ)²: n for n equal independent risks, and 1 if all move as one."""
    risk_shares: Floats
    """wᵢ Cov(rᵢ, r) / σ², which sum to 1."""


def held_returns(returns: Floats) -> Floats:
    """Simple returns from log returns. An unknown is zero, and so is a lone move as large as a split."""
    splits = np.abs(returns) > SPLIT
    if splits.any():
        returns = np.where(splits & np.isnan(without_lone_moves(returns)[0]), np.nan, returns)
    return np.where(np.isnan(returns), 0.0, np.expm1(returns))


def book_risk(returns: Floats, weights: Floats) -> BookRisk:
    """`weights` are today's values as shares of the book's gross value; what they leave is cash.

    >>> risk = book_risk(np.random.default_rng(0).normal(0, 0.01, (5_000, 4)), np.full(4, 0.25))
    >>> round(risk.effective_bets), round(risk.volatility, 3)
    (4, 0.005)
    """
    simple = held_returns(returns)
    centred = simple - simple.mean(axis=0)
    moves = centred @ weights
    variance = float(moves @ moves) / len(moves)
    apart = float(np.abs(weights) @ np.sqrt(np.einsum("ti,ti->i", centred, centred) / len(moves)))
    if apart < _STILL:
        raise NotEnoughData("the book's value has not moved")
    if variance < _STILL**2:
        # A perfect hedge has positions, and no risk to share among them.
        return BookRisk(0.0, 0.0, 0.0, np.zeros(len(weights)))
    # Earlier values are today's, taken back through the returns, so that no redenomination reads as a loss.
    growth_since = np.cumprod(1 + simple[::-1], axis=0)
    lost = max(float(((1 / growth_since - 1) @ weights).max()), 0.0)
    return BookRisk(
        volatility=math.sqrt(variance),
        drawdown=lost / (1 + lost),
        effective_bets=apart**2 / variance,
        risk_shares=weights * (moves @ centred) / len(moves) / variance,
    )
