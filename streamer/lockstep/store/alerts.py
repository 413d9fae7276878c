"""The alert log, with the snapshot at each alert's moment."""

import zlib
from collections.abc import Iterable
from datetime import datetime

import msgspec
from msgspec.structs import replace

from lockstep.snapshot.record import to_json, to_short_json
from lockstep.snapshot.signals import Alert
from lockstep.snapshot.snapshot import Snapshot
from lockstep.snapshot.step import Step
from lockstep.store import outbox
from lockstep.store.database import Database
from lockstep.times import from_datetime

SCHEMA = f"""
CREATE TABLE alerts (
    id TEXT NOT NULL, state TEXT NOT NULL, monitor TEXT NOT NULL, time INTEGER NOT NULL,
    alert BLOB NOT NULL, moment BLOB,
    PRIMARY KEY (id, state)
);
CREATE INDEX alerts_by_time ON alerts (time);
{outbox.SCHEMA}
"""


class AlertStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.outbox = outbox.Outbox(database)

    def record(self, steps: Iterable[Step], live: bool = True) -> None:
        """Log the steps' alerts, and put those that are new to the log in the outbox."""
        with self._database.transaction() as sql:
            for step in steps:
                for alert in step.alerts:
                    moment = (
                        zlib.compress(to_short_json(step.moment), 1)
                        if alert.state == "firing" and step.moment
                        else None
                    )
                    row = (alert.id, alert.state, alert.monitor, from_datetime(alert.time), to_json(alert), moment)
                    if sql.execute("INSERT OR IGNORE INTO alerts VALUES (?, ?, ?, ?, ?, ?)", row).rowcount:
                        self.outbox.add(alert, live)

    def close_orphans(self, snapshot: Snapshot, time: datetime) -> None:
        """Resolve the monitor's alerts that no detector holds any more, as after a change of its config."""
        held = {alarm.alert_id for section in snapshot.signals.values() for alarm in section.alarms.values()}
        summary = "The monitor's settings have changed, and this alert is no longer followed."
        with self._database.transaction():
            orphans = [a for a in self.firing(snapshot.monitor) if a.id not in held and a.signal != "holdings_file"]
            self.resolve(orphans, time, summary)

    def firing(self, monitor: str) -> list[Alert]:
        with self._database.transaction() as sql:
            rows = sql.execute(
                "SELECT alert FROM alerts WHERE monitor = ?"
                " AND id NOT IN (SELECT id FROM alerts WHERE state = 'resolved')",
                (monitor,),
            ).fetchall()
        return [msgspec.json.decode(alert, type=Alert) for (alert,) in rows]

    def resolve(self, alerts: Iterable[Alert], time: datetime, summary: str) -> None:
        ended = [
            replace(alert, state="resolved", time=max(time, alert.time), summary=summary, reasons={}, follows=None)
            for alert in alerts
        ]
        self.record([Step(from_datetime(time), alerts=ended)])

    def newest(self, limit: int, monitor: str | None = None) -> list[Alert]:
        """Newest first."""
        with self._database.transaction() as sql:
            rows = sql.execute(
                "SELECT alert FROM alerts WHERE :monitor IS NULL OR monitor = :monitor"
                " ORDER BY time DESC, rowid DESC LIMIT :limit",
                {"monitor": monitor, "limit": limit},
            ).fetchall()
        return [msgspec.json.decode(alert, type=Alert) for (alert,) in rows]

    def fired_since(self, time: int) -> list[Alert]:
        """Oldest first."""
        with self._database.transaction() as sql:
            query = "SELECT alert FROM alerts WHERE state = 'firing' AND time >= ? ORDER BY time, rowid"
            rows = sql.execute(query, (time,)).fetchall()
        return [msgspec.json.decode(alert, type=Alert) for (alert,) in rows]

    def moment(self, alert_id: str) -> bytes | None:
        """The snapshot, as JSON, of the bar on which an alert fired."""
        with self._database.transaction() as sql:
            row = sql.execute("SELECT moment FROM alerts WHERE id = ? AND state = 'firing'", (alert_id,)).fetchone()
        return zlib.decompress(row[0]) if row and row[0] else None
