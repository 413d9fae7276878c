"""The store as a whole."""

import zlib
from collections.abc import Sequence
from typing import Any

import msgspec

from lockstep.settings.store import StoreSettings
from lockstep.snapshot.record import to_json
from lockstep.snapshot.step import Step
from lockstep.store import alerts, bars, history, watchlists
from lockstep.store.database import Database

_SCHEMA = """
CREATE TABLE documents (
    series TEXT NOT NULL, kind TEXT NOT NULL, body BLOB NOT NULL, checksum INTEGER NOT NULL, PRIMARY KEY (series, kind)
);
"""

# Each makes the next format. A released one never changes.
_MIGRATIONS = (_SCHEMA + bars.SCHEMA + history.SCHEMA + alerts.SCHEMA, watchlists.SCHEMA)


class Store:
    """Its methods block, so the daemon calls them from worker threads. Any number may read beside the one writer."""

    def __init__(self, settings: StoreSettings, read_only: bool = False) -> None:
        self._database = Database(settings.data_dir, () if read_only else _MIGRATIONS)
        self._keep_bars = settings.keep_bars
        self.history = history.HistoryStore(self._database)
        self.alerts = alerts.AlertStore(self._database)
        self.watchlists = watchlists.WatchlistStore(self._database)

    def bars(self, series: str) -> bars.BarStore:
        return bars.BarStore(self._database, series)

    def read(self, series: str, kind: str) -> Any:
        """A series' "state", "watchlist", "holdings" or "backfill", the coins "cleared" for an origin of bars, or the
        time of a receiver's last "digest". None if there is none.
        """
        with self._database.transaction() as sql:
            query = "SELECT body, checksum FROM documents WHERE series = ? AND kind = ?"
            row = sql.execute(query, (series, kind)).fetchone()
        if row and zlib.crc32(row[0]) != row[1]:
            raise self._database.damaged(f"a monitor's {kind} does not match its checksum")
        return msgspec.json.decode(row[0]) if row else None

    def write(self, series: str, kind: str, body: Any) -> None:
        text = to_json(body)
        with self._database.transaction() as sql:
            sql.execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?)", (series, kind, text, zlib.crc32(text)))

    def commit(
        self, series: str, steps: Sequence[Step], state: Any, live: bool = True, assets: Sequence[str] = ()
    ) -> None:
        """Save a monitor's new state together with what it found on the way, so a crash splits nothing."""
        with self._database.transaction():
            self.write(series, "state", state)
            self.history.record(series, steps)
            self.alerts.record(steps, live)
            if assets:
                self.watchlists.record(series, steps[0].time, assets)

    def prune(self, series: str, needed: int) -> None:
        """Delete old bars and their readings, keeping at least the `needed` newest. Alerts are kept for ever."""
        with self._database.transaction():
            if (oldest := self.bars(series).keep_last(max(self._keep_bars, needed))) is not None:
                self.history.forget_before(series, oldest)
                self.watchlists.forget_before(series, oldest)

    def close(self) -> None:
        self._database.close()
