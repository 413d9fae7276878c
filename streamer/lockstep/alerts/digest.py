"""A summary of the last day, which also shows that Lockstep is still watching."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from lockstep.alerts.message import as_text
from lockstep.snapshot.record import Record
from lockstep.snapshot.signals import Alert
from lockstep.snapshot.snapshot import Snapshot
from lockstep.status.board import MonitorStatus
from lockstep.times import DAY, format_minute, to_datetime
from lockstep.wording import counted, moves_in_words, signed_percent, some_of

# Chat services cut a long message short.
_MOST_LISTED = 5


class Digest(Record, frozen=True):
    id: str
    time: datetime
    title: str
    text: str
    alerts: list[Alert]
    """Those that have fired since a day before `time`, sent or not."""
    signal: str = "digest"


def write_digest(due: int, statuses: Sequence[MonitorStatus], alerts: list[Alert], dashboard: str) -> Digest:
    fired = [alert for alert in alerts if alert.monitor in {status.name for status in statuses}]
    parts = [
        "\n".join(map(as_text, _lines(status, due - DAY, [alert for alert in fired if alert.monitor == status.name])))
        for status in statuses
    ]
    day = f"{to_datetime(due):%Y-%m-%d}"
    return Digest(f"digest-{day}", to_datetime(due), f"Lockstep digest, {day}", "\n\n".join([*parts, dashboard]), fired)


def _lines(status: MonitorStatus, since: int, fired: list[Alert]) -> Iterator[str]:
    if snapshot := status.current:
        yield f"{status.name}: watching {counted(len(snapshot.assets), 'asset')}."
        yield from _market(snapshot)
        yield from _signals(snapshot)
    else:
        yield f"{status.name}: {status.phase}, so no alert can fire. {status.problem or ''}".strip()
    notices = [alert for alert in fired if alert.severity != "info"]
    lesser = f" Lesser shifts, only recorded: {len(fired) - len(notices)}." if len(fired) > len(notices) else ""
    yield f"Notices since {format_minute(to_datetime(since))}: {len(notices) or 'none'}.{lesser}"
    if len(notices) > _MOST_LISTED:
        yield f"The last {_MOST_LISTED}:"
    for alert in notices[-_MOST_LISTED:]:
        opening = alert.summary.partition(". ")[0].rstrip(".")
        yield f"- {alert.time:%d %b %H:%M}, {alert.signal} {alert.severity}: {opening}."
    yield from map(str, status.mutes)


def _market(snapshot: Snapshot) -> Iterator[str]:
    if day := snapshot.day:
        without = f", without {some_of(day.left_out)}" if day.left_out else ""
        yield f"Market {signed_percent(day.move)} since {format_minute(day.since)}{without}."
        yield f"Largest moves: {moves_in_words(day.moves) or 'none'}."
    if outlook := snapshot.correlation_forecast:
        yield (
            f"Mean correlation is {outlook.last_168_bars:.2f} over 168 bars. Expect {outlook.forecast:.2f} "
            f"({outlook.low:.2f} to {outlook.high:.2f}) over the next {outlook.bars}."
        )
    if snapshot.coupling and (book := snapshot.coupling.book):
        missing = f" It leaves out {some_of(list(book.missing))}." if book.missing else ""
        yield f"Book: value {book.value:,.2f}, yearly volatility {book.volatility:.0%}.{missing}"


def _signals(snapshot: Snapshot) -> Iterator[str]:
    firing = [
        name
        for name, section in snapshot.signals.items()
        if any(alarm.active and alarm.severity != "info" for alarm in section.alarms.values())
    ]
    yield f"Firing now: {', '.join(firing) or 'nothing'}."
    if unready := [name for name, section in snapshot.signals.items() if not section.ready]:
        yield f"Not able to fire: {', '.join(unready)}."
