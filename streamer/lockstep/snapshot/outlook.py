"""The market's last day, and the forecast of its correlation, as published."""

from datetime import datetime

from lockstep.snapshot.record import Record


class MarketDay(Record, frozen=True):
    since: datetime
    """A day before the newest close, or later if the bars do not reach so far."""
    move: float
    """The return of the largest assets in equal parts."""
    left_out: tuple[str, ...]
    """Those of them that went far from the rest."""
    moves: dict[str, float]
    """The largest of any asset, foremost first."""


class CorrelationForecast(Record, frozen=True):
    """Mean pairwise correlations of the largest assets."""

    assets: tuple[str, ...]
    bars: int
    """How far ahead it looks."""
    forecast: float
    low: float
    high: float
    level: float
    """The share of outcomes that `low` and `high` aim to hold."""
    last_24_bars: float
    last_168_bars: float
