"""One direction of one signal: its threshold, its alarm, and the alert that is firing."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lockstep.snapshot.signals import Severity
from lockstep_core.shifts.alarm import Alarm, Change
from lockstep_core.shifts.budget import Calibration, Tail


class Rule(NamedTuple):
    tail: Tail
    budget: float
    """Alarms per bar."""
    hold: int
    bars: int
    """Bars since the last score."""


@dataclass
class Episode:
    id: str
    time: int
    severity: Severity
    before: float
    """The level before it began."""
    subjects: list[list[str]]
    """What it has been about, the present subject last."""
    peak: float


@dataclass
class Watch:
    """All that must survive a restart, as plain values."""

    alarm: Alarm = field(default_factory=Alarm)
    calibration: Calibration = field(default_factory=Calibration)
    fired: int = 0
    score: float | None = None
    episode: Episode | None = None

    def threshold(self, rule: Rule) -> float:
        return self.calibration.threshold(rule.tail, rule.budget)

    def observe(self, time: int, score: float | None, subject: list[str], rule: Rule) -> Change | None:
        """Judge a score against the threshold that the past has set, and only then learn from it.

        A new subject that outdoes everything in the present episode fires again, or one loop would hide the next.
        """
        self.score = score
        above = score is not None and score > self.threshold(rule)
        change = self.alarm.observe(time, above, rule.hold)
        if score is None:
            return change
        if above and self.episode and score > self.episode.peak:
            self.episode.peak = score
            if subject not in self.episode.subjects:
                change = "firing"
        self.fired += change == "firing"
        self.calibration.record(rule.tail, rule.budget, change == "firing", rule.bars)
        return change
