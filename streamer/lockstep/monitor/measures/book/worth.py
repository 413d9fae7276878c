"""What the book is worth, and has made or lost."""

from typing import NamedTuple

from lockstep.monitor.ledger.ledger import Ledger
from lockstep.snapshot.step import Readings
from lockstep.times import DAY, WEEK
from lockstep_core import NotEnoughData
from lockstep_core.book.drawdown import highs_above


class Worth(NamedTuple):
    value: float
    drawdown: float | None
    drawdown_amount: float
    gross: float
    long: float
    short: float
    cash: float
    profit_day: float | None
    profit_week: float | None
    profit_window: float


def unpriced(ledger: Ledger) -> dict[str, str]:
    """The holdings that have never had a price, and why."""
    never = {asset: "no price yet" for asset, mark in zip(ledger.assets, ledger.marks, strict=True) if not mark.price}
    return {asset: why for asset, why in (ledger.sources.lacking | never).items() if ledger.stated.get(asset)}


def require_a_book(ledger: Ledger) -> None:
    if not ledger.begun:
        raise NotEnoughData("the holdings are dated later")
    if not ledger.exposure.any() and (missing := unpriced(ledger)):
        why = "; ".join(f"{asset}: {reason}" for asset, reason in list(missing.items())[:3])
        raise NotEnoughData(f"no holding can be measured ({why})")


def bars_in(ledger: Ledger, span: int) -> int | None:
    """None if the ledger does not reach back so far, or its bars are too long to tell."""
    bars = ledger.bars_since(ledger.end - span)
    return bars if span <= ledger.end - ledger.close_before(bars) <= span + WEEK // 2 else None


def worth_of(ledger: Ledger, window: int) -> Worth:
    require_a_book(ledger)
    bars, profits, value = min(window, ledger.bars), ledger.profits.last()[:, 0], ledger.value
    recent = profits[len(profits) - bars :]
    above, lost = highs_above(value, recent, ledger.growths.last(bars)[:, 0])
    day, week = (float(profits[-count:].sum()) if (count := bars_in(ledger, span)) else None for span in (DAY, WEEK))
    long, short = (abs(float(ledger.exposure @ side)) for side in (ledger.exposure > 0, ledger.exposure < 0))
    drawdown = above / (value + above) if value > 0 else None
    return Worth(value, drawdown, lost, long + short, long, short, ledger.cash, day, week, float(recent.sum()))


def worth_readings(ledger: Ledger, window: int) -> Readings:
    try:
        worth = worth_of(ledger, window)
    except NotEnoughData:
        return {}
    return {f"book_{name}": figure for name, figure in zip(Worth._fields, worth, strict=True) if figure is not None}
