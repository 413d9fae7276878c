"""Detectors and their alerts, as published."""

from datetime import datetime
from typing import Any, Literal

from lockstep.snapshot.record import Record

Signal = Literal["coupling", "ica_coupling", "cycles", "stress"]
Direction = Literal["up", "down"]
Severity = Literal["info", "warning", "critical"]


class Alert(Record, frozen=True):
    id: str
    """The same for an alert's firing and its resolving, and in every replay of the same bars."""
    time: datetime
    """The close of the bar that caused it."""
    monitor: str
    severity: Severity
    signal: Signal
    direction: Direction
    state: Literal["firing", "resolved"]
    summary: str
    reasons: dict[str, Any]


class AlarmStatus(Record, frozen=True):
    active: bool
    fired: int
    score: float | None
    threshold: float


class SignalSection(Record, frozen=True):
    ready: bool
    alarms: dict[Direction, AlarmStatus]
