"""Detectors and their alerts, as published."""

from datetime import datetime
from typing import Any, Literal

import msgspec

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
    """The `measure`, its level `before` and `now`, that level's `percentile`, the `assets` behind it, and so on."""
    link: str = ""
    """The alert's moment on the dashboard, relative to the dashboard's address."""


class AlarmStatus(Record, frozen=True):
    active: bool
    fired: int
    score: float | None
    threshold: float
    budget: str
    alert_id: str | None
    """The alert that is firing."""


class SignalSection(Record, frozen=True):
    ready: bool
    alarms: dict[Direction, AlarmStatus]


def with_full_link(alert: Alert, dashboard: str) -> Alert:
    return msgspec.structs.replace(alert, link=dashboard.rstrip("/") + alert.link)


def link_to(alert_id: str) -> str:
    return f"/#alert={alert_id}"
