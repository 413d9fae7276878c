"""A replay's files, and what they come to."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from lockstep.offline.analyze import shortfalls
from lockstep.offline.cluster import Cluster
from lockstep.offline.history import Spool, write_history
from lockstep.offline.job import Job
from lockstep.offline.replay import Replay, Row
from lockstep.snapshot.record import to_json
from lockstep.snapshot.signals import Alert
from lockstep.snapshot.snapshot import Snapshot
from lockstep.times import format_minute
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
    moments: dict[str, Snapshot]
    courses: dict[str, Course]
    """By column of history, in the order in which they first appear."""
    notes: list[str]


def conduct(
    job: Job, take: Callable[[Row], None], advance: Callable[[int], None], cluster: Cluster | None
) -> PostMortem:
    """Replay the job, handing each row of history to `take`."""
    replay, courses = Replay(job), dict[str, Course]()
    for row in replay.rows(advance, cluster):
        take(row)
        _follow(courses, row)
    notes = job.notes + [
        f"Already firing as the period opened, since {format_minute(alert.time)}: {alert.summary}"
        for alert in replay.already_firing
    ]
    return PostMortem(replay.finish(), replay.before, replay.alerts, replay.moments, courses, notes)


def write_results(
    folder: Path, outcome: PostMortem, rows: Iterable[Row], title: str, file_notes: Sequence[str]
) -> None:
    """history.csv, alerts.jsonl and report.html. It goes through `rows` twice."""
    with (folder / "history.csv").open("w", encoding="utf-8", newline="") as history:
        write_history(history, list(outcome.courses), rows)
    with (folder / "alerts.jsonl").open("wb") as lines:
        lines.writelines(to_json(alert) + b"\n" for alert in outcome.alerts)
    write_report(
        folder / "report.html",
        title=title,
        snapshot=outcome.snapshot,
        history=rows,
        alerts=outcome.alerts,
        moments=outcome.moments,
        before=outcome.before,
        notes=[*file_notes, *outcome.notes, *shortfalls(outcome.snapshot)],
    )


def write_post_mortem(
    job: Job,
    folder: Path,
    title: str,
    file_notes: Sequence[str],
    advance: Callable[[int], None],
    cluster: Cluster | None = None,
) -> PostMortem:
    with tempfile.TemporaryFile(dir=folder) as file:
        spool = Spool(file)
        outcome = conduct(job, spool.add, advance, cluster)
        write_results(folder, outcome, spool, title, file_notes)
    return outcome


def _follow(courses: dict[str, Course], row: Row) -> None:
    time, readings = row
    for name, value in readings.items():
        course = courses.get(name) or courses.setdefault(name, Course(value, value, value, value, time))
        course.last, course.lowest = value, min(course.lowest, value)
        if value > course.highest:
            course.highest, course.highest_at = value, time
