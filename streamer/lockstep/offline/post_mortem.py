"""A replay's files, and what they come to."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lockstep.offline.analyze import shortfalls
from lockstep.offline.cluster import Cluster
from lockstep.offline.history import Spool
from lockstep.offline.job import Job
from lockstep.offline.replay import Replay, Row
from lockstep.snapshot.record import to_json
from lockstep.snapshot.signals import Alert
from lockstep.snapshot.snapshot import Snapshot
from lockstep.web.report import write_report


@dataclass
class Course:
    """How one column of history went."""

    first: float
    last: float
    lowest: float
    highest: float
    highest_at: int


@dataclass
class PostMortem:
    snapshot: Snapshot
    before: Snapshot | None
    alerts: list[Alert]
    notes: list[str]
    courses: dict[str, Course] = field(default_factory=dict)


def write_post_mortem(
    job: Job,
    folder: Path,
    title: str,
    understood: Sequence[str],
    advance: Callable[[int], None],
    cluster: Cluster | None = None,
) -> PostMortem:
    """Replay the job, and write history.csv, alerts.jsonl and report.html."""
    replay, courses = Replay(job), dict[str, Course]()
    with tempfile.TemporaryFile(dir=folder) as file:
        spool = Spool(file)
        for row in replay.rows(advance, cluster):
            spool.add(row)
            _follow(courses, row)
        with (folder / "history.csv").open("w", encoding="utf-8", newline="") as history:
            spool.write_csv(history)
        with (folder / "alerts.jsonl").open("wb") as lines:
            lines.writelines(to_json(alert) + b"\n" for alert in replay.alerts)
        snapshot = replay.finish()
        notes = job.notes + [
            f"Already firing as the period opened, since {alert.time:%Y-%m-%d %H:%M} UTC: {alert.summary}"
            for alert in replay.already_firing
        ]
        write_report(
            folder / "report.html",
            title=title,
            snapshot=snapshot,
            history=spool,
            alerts=replay.alerts,
            moments=replay.moments,
            before=replay.before,
            notes=[*understood, *notes, *shortfalls(snapshot)],
        )
    return PostMortem(snapshot, replay.before, replay.alerts, notes, courses)


def _follow(courses: dict[str, Course], row: Row) -> None:
    time, readings = row
    for name, value in readings.items():
        course = courses.get(name) or courses.setdefault(name, Course(value, value, value, value, time))
        course.last, course.lowest = value, min(course.lowest, value)
        if value > course.highest:
            course.highest, course.highest_at = value, time
