"""How notices speak of the book's money."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from lockstep.monitor.basket import Basket
from lockstep.monitor.ledger.ledger import Ledger
from lockstep.monitor.measures.book.risk import RiskModel
from lockstep.monitor.measures.book.scenarios import Scenarios
from lockstep.monitor.movers import foremost
from lockstep.wording import money
from lockstep_core import NotEnoughData

# Of the largest.
_WORTH_NAMING = 0.02


def profit_in_words(profit: float, currency: str) -> str:
    return f"{'lost' if profit < 0 else 'made'} {money(abs(profit), currency)}"


def share_of_book(ledger: Ledger, bars: int, at: list[int] | None = None) -> float:
    """The last `bars`' profit as a share of the book's size, or the part of it that some holdings made."""
    sizes = ledger.sizes.last(bars + 1)[:-1, 0]
    profits = ledger.profits.last(len(sizes))[:, 0]
    own = profits if at is None else ledger.gains(bars)[:, at].sum(axis=1)
    whole, part = np.divide([profits, own], sizes + (sizes == 0))
    return float(part @ np.cumprod([1.0, *np.maximum(1 + whole, 0.0)])[:-1])


def share_in_words(ledger: Ledger, bars: int, at: list[int] | None = None) -> str:
    share, size = share_of_book(ledger, bars, at), ledger.sizes.last(bars + 1)[0, 0]
    was_gross = math.isclose(size, np.abs(ledger.exposures.last(bars + 1)[0]).sum())
    of = "gross" if was_gross and not ledger.has_net_value else "net"
    return f"{abs(share):.{1 if abs(share) >= 0.01 else 2}%} of {of} value"


def largest_gains(ledger: Ledger, bars: int, sign: int = 0) -> tuple[dict[str, float], dict[str, float]]:
    """What the few holdings made that did most in the direction of `sign`, or either way; and their moves."""
    gains, moves = ledger.gains(bars).sum(axis=0), ledger.price_ratios(bars) - 1
    sizes = sign * gains if sign else np.abs(gains)
    largest = foremost(ledger.assets, np.where(sizes >= _WORTH_NAMING * sizes.max(), sizes, 0.0))
    named = {asset: ledger.assets.index(asset) for asset in largest}
    return {asset: float(gains[at]) for asset, at in named.items()}, {a: float(moves[at]) for a, at in named.items()}


def cost_of_coupling(basket: Basket) -> tuple[str, dict[str, Any]]:
    """A sentence and reasons for a coupling notice; none without a book whose risk is known."""
    if (ledger := basket.market.ledger) and ledger.exposure.any():
        with suppress(NotEnoughData):
            var = RiskModel(ledger, basket.market.settings.bar).forecast(ledger.exposure).var
            worst = Scenarios(basket, ledger).worst_days(var)
            now, usual, coupled = (money(x or 0.0, ledger.currency) for x in (var, worst.var_ordinary, worst.var))
            figures = {"var": var, "var_ordinary_days": worst.var_ordinary, "var_worst_days": worst.var}
            return (
                f" Your book's value at risk for a day is {now}. At the same volatility it would be {usual} with "
                f"ordinary correlations, and {coupled} with those of the market's worst {worst.unit}s.",
                {"book": {"currency": ledger.currency} | figures},
            )
    return "", {}
