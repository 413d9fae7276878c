"""What each receiver has yet to be told.

A row is `held` if its alert was found in backfill, `due` until the receiver has taken it, and then `sent` until the
alert's resolving has been sent too.
"""

from collections.abc import Callable, Sequence

import msgspec

from lockstep.snapshot.signals import Alert
from lockstep.store.database import Database
from lockstep.times import format_minute

SCHEMA = """
CREATE TABLE outbox (
    receiver TEXT NOT NULL, id TEXT NOT NULL, state TEXT NOT NULL, monitor TEXT NOT NULL, status TEXT NOT NULL,
    PRIMARY KEY (receiver, id, state)
);
"""


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.receivers_of: Callable[[Alert], Sequence[str]] = lambda _: ()

    def add(self, alert: Alert, live: bool) -> None:
        with self._database.transaction() as sql:
            if alert.state == "firing":
                status = "due" if live else "held"
                rows = [(name, alert.id, alert.state, alert.monitor, status) for name in self.receivers_of(alert)]
                sql.executemany("INSERT INTO outbox VALUES (?, ?, ?, ?, ?)", rows)
                return
            # Only those who hear that it fired hear that it resolved.
            sql.execute("DELETE FROM outbox WHERE id = ? AND status = 'held'", (alert.id,))
            sql.execute(
                "INSERT INTO outbox SELECT receiver, id, 'resolved', monitor, 'due' FROM outbox WHERE id = ?",
                (alert.id,),
            )

    def due(self, receiver: str, live_monitors: Sequence[str]) -> list[Alert]:
        """Oldest first. What a monitor that is now live still has held is firing, and falls due."""
        with self._database.transaction() as sql:
            sql.executemany(
                "UPDATE outbox SET status = 'due' WHERE status = 'held' AND receiver = ? AND monitor = ?",
                [(receiver, monitor) for monitor in live_monitors],
            )
            return self._with_status(receiver, "due")

    def firing(self, receiver: str) -> list[Alert]:
        """The alerts that the receiver has been told of, and not yet that they resolved."""
        return self._with_status(receiver, "sent")

    def with_sequel(self, replaced: Alert) -> Alert:
        """A replaced alert's resolving, with how its event went on, for a receiver that is not told of the rest."""
        latest: dict[str, Alert] = {"resolved": replaced}
        with self._database.transaction() as sql:
            while successor := latest["resolved"].reasons.get("replaced_by") if "resolved" in latest else None:
                rows = sql.execute("SELECT state, alert FROM alerts WHERE id = ?", (successor,))
                latest = {state: msgspec.json.decode(alert, type=Alert) for state, alert in rows}
        steps = [f"At {format_minute(each.time)}: {each.summary}" for _, each in sorted(latest.items())]
        return msgspec.structs.replace(replaced, summary=" ".join([replaced.summary, *steps]))

    def mark_sent(self, receiver: str, alert: Alert) -> None:
        with self._database.transaction() as sql:
            if alert.state == "firing":
                change = "UPDATE outbox SET status = 'sent' WHERE receiver = ? AND id = ? AND state = 'firing'"
            else:
                change = "DELETE FROM outbox WHERE receiver = ? AND id = ?"
            sql.execute(change, (receiver, alert.id))

    def _with_status(self, receiver: str, status: str) -> list[Alert]:
        with self._database.transaction() as sql:
            rows = sql.execute(
                "SELECT alert FROM outbox JOIN alerts USING (id, state) WHERE receiver = ? AND status = ?"
                " ORDER BY time, alerts.rowid",
                (receiver, status),
            ).fetchall()
        return [msgspec.json.decode(alert, type=Alert) for (alert,) in rows]
