"""One alarm of a signal, and the alert that is firing on it: all that must survive a restart, as plain values."""

import msgspec

from lockstep.snapshot.signals import Severity
from lockstep_core.shifts.alarm import Alarm
from lockstep_core.shifts.budget import Calibration


class Episode(msgspec.Struct):
    id: str
    time: int
    severity: Severity
    before: float
    """The level before the alarm began."""
    topics: list[list[str]] = msgspec.field(name="subjects")
    """What each of the alarm's alerts has been about, such as a loop's assets, the present one last."""
    peak: float
    """The highest score since the alarm began."""
    reported: float = 0.0
    """The score at this alert."""
    measure: str = ""
    size: Severity | None = None
    """The severity that its size alone called for."""
    thread: str | None = None


class Watch(msgspec.Struct):
    alarm: Alarm = msgspec.field(default_factory=Alarm)
    calibration: Calibration = msgspec.field(default_factory=Calibration)
    fired: int = 0
    score: float | None = None
    episode: Episode | None = None
    severity: Severity | None = None
    """That of its latest alert."""
