"""The notice that a holdings file cannot be used. It comes from no bar, so no monitor raises it."""

import secrets

import structlog

from lockstep.snapshot.signals import BOOK, Alert
from lockstep.snapshot.step import Step
from lockstep.status.board import MonitorStatus
from lockstep.store.alerts import AlertStore
from lockstep.times import to_datetime

log = structlog.get_logger()


def report_holdings_file(alerts: AlertStore, status: MonitorStatus, problem: str | None) -> None:
    """One alert fires until the file is mended, through restarts and further faults. It blocks."""
    summary = problem and f"The holdings file cannot be used, so the last good book is kept. {problem}"
    if summary and summary != status.holdings_problem:
        log.warning(summary, monitor=status.name)
    status.holdings_problem, now = summary, status.clock.now()
    firing = [alert for alert in alerts.firing(status.name) if alert.signal == "holdings_file"]
    if not summary:
        alerts.resolve(firing, to_datetime(now), "The holdings have been read, and the book is up to date.")
    elif not firing:
        alert = Alert(
            id=secrets.token_hex(8),
            time=to_datetime(now),
            monitor=status.name,
            severity="warning",
            signal="holdings_file",
            direction="up",
            state="firing",
            summary=summary,
            reasons={"problem": problem},
            link="/",
            subject=BOOK,
        )
        alerts.record([Step(now, alerts=[alert], moment=status.snapshot)])
