"""A scorecard's results."""

import statistics
from datetime import datetime

from lockstep.snapshot.record import Record


class Planted(Record, frozen=True):
    time: datetime
    """The close of its first bar."""
    delay: int | None
    """Bars up to and including the one that raised a new alert; None for a miss."""


class Line(Record, frozen=True):
    """One detector against one kind of event."""

    detector: str
    event: str
    budget: str | None
    alarms: tuple[datetime, ...]
    """On the untouched prices, after the warm-up."""
    alarms_a_year: float
    found: float | None
    median_delay: float | None
    """A miss counts as never, and None stands for that."""
    planted: tuple[Planted, ...]


class Card(Record, frozen=True):
    start: datetime
    end: datetime
    bar_seconds: float
    warm_up: int
    assets: tuple[str, ...]
    loop_assets: tuple[str, ...]
    lines: tuple[Line, ...]
    false_coupling: tuple[int, int] | None
    """Coupling alarms with the volatility steps planted, and the number that its budget allows."""


def found_and_delay(planted: tuple[Planted, ...]) -> tuple[float | None, float | None]:
    if not planted:
        return None, None
    never = float("inf")
    median = statistics.median(event.delay or never for event in planted)
    return sum(event.delay is not None for event in planted) / len(planted), None if median == never else median
