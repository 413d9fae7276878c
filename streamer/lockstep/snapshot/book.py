"""The book, as published. Every amount is in its `currency`, and a profit is negative for a loss."""

from datetime import datetime

from lockstep.snapshot.record import Record


class Betas(Record, frozen=True):
    """The move for each 1 of BTC's or the market's, on ordinary days and on the worst."""

    btc: float | None = None
    btc_worst: float | None = None
    market: float | None = None
    market_worst: float | None = None


class Position(Record, frozen=True):
    asset: str
    units: float
    perpetual: bool
    price: float
    price_time: datetime
    price_note: str | None
    """Why the price is not a present one."""
    value: float
    """Units times price. For a perpetual that is its notional, which net value leaves out."""
    weight: float | None
    """As a share of net value, if that is positive."""
    profit_day: float | None
    profit_window: float
    risk_share: float
    """Of the variance over the window."""
    var: float | None
    """Its part of the 99% value at risk."""
    var_share: float | None
    betas: Betas


class Risk(Record, frozen=True):
    """Losses over the next day, at 99% and at 95%."""

    var: float
    es: float
    var_95: float
    es_95: float
    bars: int
    """The history behind them."""


class Breaches(Record, frozen=True):
    level: float
    days: int
    breaches: int
    expected: float
    kupiec_p: float
    christoffersen_p: float


class WorstDays(Record, frozen=True):
    count: int
    of: int
    unit: str
    """`day`, or `hour` where the history has under 20 days."""
    var: float | None
    """The 99% value at risk with their correlations, at today's volatility."""
    var_ordinary: float | None
    """The same with the correlations of the window's other days."""
    guessed: tuple[str, ...]
    """The holdings that mostly had no price then, and are taken to have moved as the median coin."""


class WhatIf(Record, frozen=True):
    shock: str
    profit: float | None = None
    moves: dict[str, float] = {}
    withheld: str | None = None


class PastFall(Record, frozen=True):
    start: datetime
    end: datetime
    market: float
    profit: float
    guessed: tuple[str, ...]


class Book(Record, frozen=True):
    currency: str
    value: float
    """Net: the positions other than perpetuals, plus `cash` and `perpetual_profit`."""
    gross: float
    long: float
    short: float
    cash: float
    perpetual_profit: float
    """Since the cash last changed."""
    profit_day: float | None
    profit_week: float | None
    profit_window: float
    bars: int
    """In the window."""
    drawdown: float | None
    """As a share of net value at the window's high. None unless net value is positive."""
    drawdown_amount: float
    volatility: float | None
    """Over a year, as a share of net value."""
    effective_bets: float
    positions: tuple[Position, ...]
    """The largest share of risk first."""
    missing: dict[str, str]
    """The holdings that are in no figure, and why."""
    risk: Risk | None
    backtest: tuple[Breaches, ...]
    worst_days: WorstDays | None
    betas: Betas
    """As shares of net value."""
    beta_exposures: Betas
    """The same in money: the position in BTC or the market that would move as the book does."""
    what_if: tuple[WhatIf, ...]
    past_falls: tuple[PastFall, ...]
    withheld: dict[str, str]
    """Why there is no `risk`, or no `worst_days`."""
