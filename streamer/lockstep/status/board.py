"""What the daemon shows of itself: runners write here and the web reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from lockstep.clock import Clock
from lockstep.snapshot.snapshot import Snapshot
from lockstep.status.delivery import DeliveryHealth
from lockstep.status.feed import FeedHealth
from lockstep.status.mutes import Mute
from lockstep.times import SECOND, from_datetime

Phase = Literal["starting", "backfilling", "live", "stale", "failed"]


@dataclass
class MonitorStatus:
    name: str
    clock: Clock
    series: str = ""
    """What its bars and history are stored under."""
    feed: FeedHealth = field(default_factory=FeedHealth)
    delivery: dict[str, DeliveryHealth] = field(default_factory=dict)
    """By receiver."""
    snapshot: Snapshot | None = None
    catching_up: bool = False
    failure: str | None = None
    holdings_problem: str | None = None
    """Why its holdings file cannot be used."""
    mutes: Sequence[Mute] = ()
    """Those that were in force for it a moment ago."""

    @property
    def phase(self) -> Phase:
        if self.failure:
            return "failed"
        if self.snapshot and not self.overdue(from_datetime(self.snapshot.time), self.snapshot.bar_seconds * SECOND):
            return "live"
        if self.catching_up and not self.feed.problem:
            return "backfilling"
        return "stale" if self.snapshot else "starting"

    @property
    def problem(self) -> str | None:
        return self.failure or self.feed.problem

    @property
    def current(self) -> Snapshot | None:
        """The snapshot, if it still describes now."""
        return self.snapshot if self.phase == "live" else None

    def overdue(self, time: int, bar: float) -> bool:
        """Whether the bar that opened at `time` is too old to describe now."""
        # The newest bar's open is two bars old just before the next is sealed; one more may be late.
        age = self.clock.now() + self.feed.skew_seconds * SECOND - time
        return age > 3 * bar + 30 * SECOND * max(self.clock.speed, 1)


@dataclass
class Board:
    clock: Clock
    monitors: dict[str, MonitorStatus]
    simulated: bool = False

    @property
    def ready(self) -> bool:
        return all(status.phase == "live" for status in self.monitors.values())
