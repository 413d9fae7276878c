"""A summary of the last day, which also shows that Lockstep is still watching."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from lockstep.alerts.message import as_text
from lockstep.snapshot.book import Book
from lockstep.snapshot.record import Record
from lockstep.snapshot.signals import Alert
from lockstep.snapshot.snapshot import Snapshot
from lockstep.status.board import MonitorStatus
from lockstep.times import DAY, format_minute, to_datetime
from lockstep.wording import counted, money, moves_in_words, signed_percent, some_of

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
        yield from _book(snapshot.book) if snapshot.book else ()
        yield from _market(snapshot)
        yield from _signals(snapshot)
    else:
        yield f"{status.name}: {status.phase}, so no alert can fire. {status.problem or ''}".strip()
    if status.holdings_problem:
        yield status.holdings_problem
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


def _book(book: Book) -> Iterator[str]:
    parts = [f"net value {money(book.value, book.currency)}"]
    parts += [] if book.profit_day is None else [f"{money(book.profit_day, book.currency, signed=True)} in a day"]
    parts += [] if book.drawdown is None else [f"drawdown {book.drawdown:.1%}"]
    parts += [f"value at risk {money(book.risk.var, book.currency)}"] if book.risk else []
    yield f"Book: {', '.join(parts)}."
    if old := [position.asset for position in book.positions if position.price_note]:
        yield f"It has an old price for {some_of(old)}."
    if book.missing:
        yield f"It leaves out {some_of(list(book.missing))}."


def _signals(snapshot: Snapshot) -> Iterator[str]:
    firing = [
        name
        for name, section in snapshot.signals.items()
        if any(alarm.active and alarm.severity != "info" for alarm in section.alarms.values())
    ]
    yield f"Firing now: {', '.join(firing) or 'nothing'}."
    if unready := [name for name, section in snapshot.signals.items() if not section.ready]:
        yield f"Not able to fire: {', '.join(unready)}."
