"""Each bar's readings."""

from collections.abc import Iterable

import msgspec

from lockstep.snapshot.record import to_json
from lockstep.snapshot.step import Readings, Step
from lockstep.store.database import Database

SCHEMA = """
CREATE TABLE history (
    series TEXT NOT NULL, time INTEGER NOT NULL, readings BLOB NOT NULL, PRIMARY KEY (series, time)
);
"""


class HistoryStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, series: str, steps: Iterable[Step]) -> None:
        rows = [(series, step.time, to_json(step.readings)) for step in steps if step.readings]
        with self._database.transaction() as sql:
            sql.executemany("INSERT OR REPLACE INTO history VALUES (?, ?, ?)", rows)

    def forget_before(self, series: str, time: int) -> None:
        with self._database.transaction() as sql:
            sql.execute("DELETE FROM history WHERE series = ? AND time < ?", (series, time))

    def newest(self, series: str, limit: int) -> list[tuple[int, Readings]]:
        """The last `limit` bars' times and readings, oldest first."""
        with self._database.transaction() as sql:
            rows = sql.execute(
                "SELECT time, readings FROM history WHERE series = ? ORDER BY time DESC LIMIT ?",
                (series, limit),
            ).fetchall()
        return [(time, msgspec.json.decode(readings)) for time, readings in reversed(rows)]
