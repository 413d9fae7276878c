"""What one bar adds to a monitor's history."""

from dataclasses import dataclass, field

from lockstep.snapshot.signals import Alert
from lockstep.snapshot.snapshot import Snapshot

Readings = dict[str, float]


@dataclass
class Step:
    time: int
    outage: bool = False
    readings: Readings = field(default_factory=dict)
    """The bar's row of history. What is not known is absent, never NaN."""
    alerts: list[Alert] = field(default_factory=list)
    moment: Snapshot | None = None
    """The whole picture, kept when an alert fires."""
