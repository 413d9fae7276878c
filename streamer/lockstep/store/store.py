"""The store as a whole."""

from collections.abc import Sequence
from typing import Any

import msgspec

from lockstep.settings.store import StoreSettings
from lockstep.snapshot.record import to_json
from lockstep.snapshot.step import Step
from lockstep.store import alerts, bars, history
from lockstep.store.database import Database

_SCHEMA = """
CREATE TABLE documents (series TEXT NOT NULL, kind TEXT NOT NULL, body BLOB NOT NULL, PRIMARY KEY (series, kind));
"""


class Store:
    """Its methods block, so the daemon calls them from worker threads."""

    def __init__(self, settings: StoreSettings) -> None:
        self._database = Database(settings.data_dir, _SCHEMA + bars.SCHEMA + history.SCHEMA + alerts.SCHEMA)
        self.history = history.HistoryStore(self._database)
        self.alerts = alerts.AlertStore(self._database)

    def bars(self, series: str) -> bars.BarStore:
        return bars.BarStore(self._database, series)

    def read(self, series: str, kind: str) -> Any:
        """A series' "state" or "watchlist", or None."""
        with self._database.transaction() as sql:
            row = sql.execute("SELECT body FROM documents WHERE series = ? AND kind = ?", (series, kind)).fetchone()
        return msgspec.json.decode(row[0]) if row else None

    def write(self, series: str, kind: str, body: Any) -> None:
        with self._database.transaction() as sql:
            sql.execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", (series, kind, to_json(body)))

    def commit(self, series: str, monitor: str, steps: Sequence[Step], state: Any) -> None:
        """Save a monitor's new state together with what it found on the way, so a crash splits nothing."""
        with self._database.transaction():
            self.write(series, "state", state)
            self.history.record(monitor, steps)
            self.alerts.record(steps)

    def close(self) -> None:
        self._database.close()
