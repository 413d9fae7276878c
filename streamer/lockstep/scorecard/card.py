"""A scorecard's results."""

import statistics
from datetime import datetime

from lockstep.snapshot.record import Record
from lockstep.snapshot.signals import Severity, Signal


class Planted(Record, frozen=True):
    time: datetime
    """The close of its first bar."""
    delay: int | None
    """Bars up to and including the one that raised a new alert; None for a miss."""


class Line(Record, frozen=True):
    """One detector against one kind of planted event."""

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


class Share(Record, frozen=True):
    hits: float
    of: int

    @property
    def value(self) -> float | None:
        return self.hits / self.of if self.of else None


class JumpLine(Record, frozen=True):
    """One detector against the real coupling jumps."""

    detector: str
    notices: int
    """Those within 24 bars of the one before count as one."""
    borne_out: Share
    found: Share


class CrashLine(Record, frozen=True):
    """One detector, or all together, against the real crashes."""

    detector: str
    notices: int
    incidents: int
    without_crash: int
    """Incidents with no notice between a crash's high and a gap's length after its low."""
    caught: Share
    ahead: Share
    """The shares of each fall that were still to come at its first notice, summed."""


class Notice(Record, frozen=True):
    """With what followed it over the next 72 bars, as far as the prices reach."""

    time: datetime
    signal: Signal
    severity: Severity
    summary: str
    correlation_before: float | None
    correlation_after: float | None
    borne_out: bool | None
    """For `coupling` alone."""
    lowest: float
    last: float
    """The market's return from the notice to its lowest close, and to the last."""


class RealJump(Record, frozen=True):
    time: datetime
    correlation_before: float
    correlation_after: float
    notices: tuple[Notice, ...]
    """The `coupling` notices that found it."""


class RealCrash(Record, frozen=True):
    high: datetime
    low: datetime
    fall: float
    ahead: float
    notices: tuple[Notice, ...]
    """Those after the high, and no later than the low."""


class ForecastSkill(Record, frozen=True):
    error_ratio: float
    """Its squared error in Fisher's z, over that of taking the last 168 bars' correlation."""
    within_interval: float


class RealLoop(Record, frozen=True):
    """Volatility over the 168 bars after a `cycles` alert, over that of the 360 before."""

    time: datetime
    loop: tuple[str, ...]
    of_loop: float
    """The geometric mean for its members."""
    of_median_asset: float
    of_median_asset_usually: float
    """The median over all bars."""


class RealEvents(Record, frozen=True):
    warm_up: int
    years: float
    """After the warm-up."""
    crash_fall: float
    crash_bars: int
    jump_lines: tuple[JumpLine, ...]
    crash_lines: tuple[CrashLine, ...]
    forecast: ForecastSkill | None
    jumps: tuple[RealJump, ...]
    crashes: tuple[RealCrash, ...]
    notices: tuple[Notice, ...]
    loops: tuple[RealLoop, ...] | None


class Card(Record, frozen=True):
    start: datetime
    end: datetime
    bar_seconds: float
    warm_up: int
    assets: tuple[str, ...]
    loop_assets: tuple[str, ...]
    real: RealEvents
    lines: tuple[Line, ...]
    """The trials with planted events."""
    false_coupling: tuple[int, int] | None
    """Coupling alarms with the volatility steps planted, and the number that its budget allows."""


def found_and_delay(planted: tuple[Planted, ...]) -> tuple[float | None, float | None]:
    if not planted:
        return None, None
    never = float("inf")
    median = statistics.median(event.delay or never for event in planted)
    return sum(event.delay is not None for event in planted) / len(planted), None if median == never else median
