"""Detectors and their alerts, as published."""

from datetime import datetime
from typing import Any, Literal, get_args

import msgspec

from lockstep.snapshot.record import Record

Signal = Literal[
    "crash", "coupling", "stress", "peg", "holding", "loss", "holdings_file", "cycles", "ica_coupling", "rule"
]
Direction = Literal["up", "down"]
Severity = Literal["info", "warning", "critical"]
AlertState = Literal["firing", "resolved"]
GRAVITY: dict[Severity, int] = {severity: place for place, severity in enumerate(get_args(Severity), 1)}

MARKET, BOOK = "market", "book"


class Forerunner(Record, frozen=True):
    id: str
    time: datetime
    signal: Signal
    severity: Severity
    thread: str
    """The id of the event's first notice."""


class Alert(Record, frozen=True):
    id: str
    """The same for an alert's firing and its resolving, and in every replay of the same bars."""
    time: datetime
    """The close of the bar that caused it."""
    monitor: str
    severity: Severity
    signal: Signal
    direction: Direction
    """The way in which `reasons.measure` has moved."""
    state: AlertState
    summary: str
    reasons: dict[str, Any]
    """The `measure`, its level `before` and `now`, that level's `percentile`, the `assets` behind it, and so on."""
    link: str = ""
    """The alert's moment on the dashboard, relative to the dashboard's address."""
    subject: str = MARKET
    """What it is about: the market, the book, a holding, the quote currency or a rule. Each has its own alarm."""
    follows: Forerunner | None = None
    """The notice before it in the same event."""


class AlarmStatus(Record, frozen=True):
    active: bool
    fired: int
    score: float | None
    threshold: float
    budget: str | None
    alert_id: str | None
    """The alert that is firing."""
    direction: Direction
    subject: str
    severity: Severity | None
    """That of its latest alert, firing or not."""


class SignalSection(Record, frozen=True):
    ready: bool
    alarms: dict[str, AlarmStatus]
    """The market's are under their direction, and the book's under `book`."""


def with_full_link(alert: Alert, dashboard: str) -> Alert:
    return msgspec.structs.replace(alert, link=dashboard.rstrip("/") + alert.link)


def link_to(alert_id: str) -> str:
    return f"/#alert={alert_id}"
