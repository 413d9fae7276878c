"""Volatility forecasts and nonlinear dependence, as published."""

from datetime import datetime
from typing import Literal

from lockstep.snapshot.record import Record
from lockstep_core.arrays import Floats


class Influence(Record, frozen=True):
    """What one series says about another."""

    source: str
    target: str
    gmc: float
    """GMC(target | source), in sample as in the paper."""
    held_out_gmc: float
    granger_gmc: float | None
    """The share of the target's held-out error that the source's last value removes. None if it does not apply."""
    granger_p_value: float | None
    granger_link: bool


class Dependence(Record, frozen=True):
    time: datetime
    """The open of the newest bar when it was measured."""
    points: int
    forward: Influence
    backward: Influence
    cause: str | None
    """The kernel cause, if the resampling test finds one."""
    p_value: float
    paper_cause: str
    """The series with the greater in-sample GMC. On noise that is a coin toss."""
    paper_t: float
    paper_p_value: float


class ForecastScores(Record, frozen=True):
    """Past forecasts, each by a model fitted on earlier periods only, against what followed."""

    periods: int
    qlike: dict[str, float]
    """By model. Lower is better."""
    rmse: dict[str, float]
    coverage: float
    """The share of outcomes inside the interval."""
    times: tuple[datetime, ...]
    """The start of each period that was forecast. The arrays below follow it."""
    actual: Floats
    forecast: Floats
    low: Floats
    high: Floats


class VolatilityReview(Record, frozen=True):
    """The slow part, redone once a period."""

    time: datetime
    scores: ForecastScores | None
    series: tuple[str, ...]
    gmc: Floats | None
    """GMC(target | source) between `series`, as `[source][target]`."""
    drivers: tuple[Dependence, ...]
    """Realised volatility and then return, against the target. In the GMCs each driver is a period earlier."""
    waiting: dict[str, str]
    """Why "scores" or "drivers" is missing."""


class VolatilitySection(Record, frozen=True):
    """Realised volatility is in percent a year; implied volatility is in its column's own units."""

    kind: Literal["realised", "implied"]
    column: str | None
    """The column of an implied volatility."""
    horizon_seconds: float
    time: datetime
    """The end of the last complete period. The forecast is for the next one."""
    last: float
    forecast: float
    low: float
    high: float
    interval: float
    """The share of outcomes that should fall from `low` to `high`."""
    rivals: dict[str, float]
    """The forecasts of "har", "ewma" and "persistence"."""
    formula: tuple[str, ...]
    importance: dict[str, float]
    """For each input, the relative rise in error when it is replaced by its mean."""
    review: VolatilityReview | None
