"""Times during which the user wants no notices."""

from collections.abc import Iterable
from datetime import datetime

from lockstep.snapshot.record import Record
from lockstep.snapshot.signals import Alert, Signal
from lockstep.times import format_minute, from_datetime


class Mute(Record, frozen=True):
    until: datetime
    monitors: tuple[str, ...] = ()
    signals: tuple[Signal, ...] = ()
    """Either, if empty, stands for all."""
    except_critical: bool = False

    def is_for(self, monitor: str) -> bool:
        return not self.monitors or monitor in self.monitors

    def covers(self, alert: Alert) -> bool:
        spared = self.except_critical and alert.severity == "critical"
        return self.is_for(alert.monitor) and (not self.signals or alert.signal in self.signals) and not spared

    def __str__(self) -> str:
        what = f"{', '.join(self.signals)} notices" if self.signals else "all notices"
        whose = f" of {', '.join(self.monitors)}" if self.monitors else ""
        spared = ", except critical ones," if self.except_critical else ""
        return f"Muted: {what}{whose}{spared} until {format_minute(self.until)}."


def in_force(mutes: Iterable[Mute], now: int) -> list[Mute]:
    return [mute for mute in mutes if from_datetime(mute.until) > now]
