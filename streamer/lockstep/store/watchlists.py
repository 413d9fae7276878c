"""Which assets each monitor has watched, and from when."""

import json
import sqlite3
from collections.abc import Sequence

from lockstep.bars.panel import Watchlists
from lockstep.store.database import Database

# `time` is the open of the first bar that was taken with the list. Format 1 kept no lists, so all that one of its
# series has stored counts as watched from the first bar.
SCHEMA = """
CREATE TABLE watchlists (
    series TEXT NOT NULL, time INTEGER NOT NULL, assets TEXT NOT NULL, PRIMARY KEY (series, time)
);
INSERT INTO watchlists
SELECT series, (SELECT min(time) FROM bars WHERE bars.series = used.series), json_group_array(DISTINCT asset.value)
FROM (SELECT DISTINCT series, layout FROM bars) AS used
JOIN layouts ON layouts.id = used.layout, json_each(layouts.assets) AS asset
GROUP BY series;
"""


class WatchlistStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, series: str, time: int, assets: Sequence[str]) -> None:
        """The bars from `time` were taken with these assets. Only a change is stored."""
        with self._database.transaction() as sql:
            if set(assets) != _newest(sql, series):
                sql.execute("INSERT OR REPLACE INTO watchlists VALUES (?, ?, ?)", (series, time, json.dumps(assets)))

    def forget_before(self, series: str, time: int) -> None:
        """The list that was in force at `time` stays."""
        with self._database.transaction() as sql:
            sql.execute(
                "DELETE FROM watchlists WHERE series = :series"
                " AND time < (SELECT max(time) FROM watchlists WHERE series = :series AND time <= :time)",
                {"series": series, "time": time},
            )

    def of(self, series: str) -> Watchlists:
        # A reader leaves an older store as it is.
        if self._database.format < 2:
            return {}
        with self._database.transaction() as sql:
            rows = sql.execute("SELECT time, assets FROM watchlists WHERE series = ? ORDER BY time", (series,))
            return {time: tuple(sorted(json.loads(assets))) for time, assets in rows}


def _newest(sql: sqlite3.Connection, series: str) -> set[str]:
    row = sql.execute("SELECT assets FROM watchlists WHERE series = ? ORDER BY time DESC LIMIT 1", (series,)).fetchone()
    return set(json.loads(row[0])) if row else set()
