"""Sealed bars."""

import json
import sqlite3
import zlib
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from lockstep.bars.panel import Panel
from lockstep.settings.feed import FeedSettings
from lockstep.store.database import Database

# A row holds every asset's cell as little-endian doubles, in the order that its layout names them. SQLite does not
# notice a changed byte within a value, hence the checksum.
SCHEMA = """
CREATE TABLE layouts (id INTEGER PRIMARY KEY, assets TEXT NOT NULL UNIQUE);
CREATE TABLE bars (
    series TEXT NOT NULL, time INTEGER NOT NULL, end INTEGER NOT NULL,
    layout INTEGER NOT NULL REFERENCES layouts, closes BLOB NOT NULL, traded BLOB NOT NULL, checksum INTEGER NOT NULL,
    PRIMARY KEY (series, time)
);
"""

_CELL = np.dtype("<f8")
_EVER = 2**62
_Row = tuple[int, int, int, bytes, bytes, int]


def series_name(monitor: str, settings: FeedSettings) -> str:
    return f"{monitor}: {settings.bar_origin}"


class BarStore:
    """The bars of one series: one monitor reading one source."""

    def __init__(self, database: Database, series: str) -> None:
        self._database = database
        self._series = series

    def span(self) -> tuple[int, int] | None:
        """The open of the first bar and the close of the last."""
        with self._database.transaction() as sql:
            first, end = sql.execute(
                "SELECT (SELECT min(time) FROM bars WHERE series = :s),"
                " (SELECT end FROM bars WHERE series = :s ORDER BY time DESC LIMIT 1)",
                {"s": self._series},
            ).fetchone()
        return None if first is None else (first, end)

    def assets(self) -> list[str]:
        """Every asset that has been stored."""
        with self._database.transaction() as sql:
            layouts = sql.execute("SELECT DISTINCT layout FROM bars WHERE series = ?", (self._series,)).fetchall()
            return sorted({asset for (layout,) in layouts for asset in _assets_of(sql, layout)})

    def lacking(self, assets: Sequence[str], start: int) -> dict[str, int]:
        """For each asset that some row from `start` on has no cell for, the open of the first such row."""
        with self._database.transaction() as sql:
            layouts = sql.execute(
                "SELECT layout, min(time) FROM bars WHERE series = ? AND time >= ? GROUP BY layout ORDER BY 2 DESC",
                (self._series, start),
            ).fetchall()
            return {asset: time for layout, time in layouts for asset in {*assets} - {*_assets_of(sql, layout)}}

    def seal(self, panel: Panel) -> None:
        """Store new rows, and new assets in old rows. A cell that is already stored never changes."""
        with self._database.transaction() as sql:
            # For each layout met, the layout that it becomes and the columns that it lacks. 0 is a new row.
            layouts = {0: (_layout_of(sql, panel.assets), list(range(len(panel.assets))))}
            for bar in panel:
                stored = self._rows(bar.time - 1, bar.time, 1)
                _, end, old_layout, closes, traded, _ = stored[0] if stored else (0, bar.end, 0, b"", b"", 0)
                if old_layout not in layouts:
                    old = _assets_of(sql, old_layout)
                    added = [column for column, asset in enumerate(panel.assets) if asset not in old]
                    layouts[old_layout] = (_layout_of(sql, [*old, *(panel.assets[c] for c in added)]), added)
                layout, added = layouts[old_layout]
                closes += bar.closes[added].astype(_CELL).tobytes()
                traded += bar.traded[added].astype(_CELL).tobytes()
                sql.execute(
                    "INSERT OR REPLACE INTO bars VALUES (?, ?, ?, ?, ?, ?, ?)",
                    (self._series, bar.time, end, layout, closes, traded, zlib.crc32(closes + traded)),
                )

    def load(self, assets: Sequence[str], after: int | None = None, until: int | None = None, last: int = -1) -> Panel:
        """The bars that open after `after` and no later than `until`, or only the `last` so many of them."""
        with self._database.transaction() as sql:
            rows = self._rows(-_EVER if after is None else after, _EVER if until is None else until, last)
            layouts = {layout: _assets_of(sql, layout) for layout in {row[2] for row in rows}}
        times, ends = np.array([row[:2] for row in rows], np.int64).reshape(-1, 2).T.copy()
        panel = Panel.blank(assets, times, ends)
        first = 0
        for layout, group in groupby(rows, key=lambda row: row[2]):
            run, stored = list(group), {asset: cell for cell, asset in enumerate(layouts[layout])}
            columns = [column for column, asset in enumerate(assets) if asset in stored]
            cells = [stored[assets[column]] for column in columns]
            for target, blobs in ((panel.closes, [row[3] for row in run]), (panel.traded, [row[4] for row in run])):
                values = np.frombuffer(b"".join(blobs), _CELL).reshape(len(run), -1)
                target[first : first + len(run), columns] = values[:, cells]
            first += len(run)
        return panel

    def adopt(self, origin: str, count: int) -> None:
        """Start from a copy of the last bars of another monitor with the same `origin`, as after a change of name."""
        with self._database.transaction() as sql:
            sql.execute(
                "INSERT OR IGNORE INTO bars SELECT :series, time, end, layout, closes, traded, checksum FROM bars"
                " WHERE series = (SELECT series FROM bars"
                " WHERE substr(series, -length(:suffix)) = :suffix ORDER BY time DESC LIMIT 1)"
                " ORDER BY time DESC LIMIT :count",
                {"series": self._series, "suffix": f": {origin}", "count": count},
            )

    def keep_last(self, count: int) -> int | None:
        """Delete all but the newest rows. Returns the open of the oldest of them, if there are so many."""
        with self._database.transaction() as sql:
            oldest = sql.execute(
                "SELECT time FROM bars WHERE series = ? ORDER BY time DESC LIMIT 1 OFFSET ?", (self._series, count - 1)
            ).fetchone()
            if oldest:
                sql.execute("DELETE FROM bars WHERE series = ? AND time < ?", (self._series, *oldest))
        return oldest and int(oldest[0])

    def _rows(self, after: int, until: int, last: int) -> list[_Row]:
        with self._database.transaction() as sql:
            rows: list[_Row] = sql.execute(
                "SELECT time, end, layout, closes, traded, checksum FROM bars"
                " WHERE series = ? AND time > ? AND time <= ? ORDER BY time DESC LIMIT ?",
                (self._series, after, until, last),
            ).fetchall()
        if any(zlib.crc32(closes + traded) != checksum for *_, closes, traded, checksum in rows):
            raise self._database.damaged("a bar does not match its checksum")
        return rows[::-1]


def _layout_of(sql: sqlite3.Connection, assets: Sequence[str]) -> int:
    text = json.dumps(list(assets))
    sql.execute("INSERT OR IGNORE INTO layouts (assets) VALUES (?)", (text,))
    return int(sql.execute("SELECT id FROM layouts WHERE assets = ?", (text,)).fetchone()[0])


def _assets_of(sql: sqlite3.Connection, layout: int) -> list[str]:
    return list(json.loads(sql.execute("SELECT assets FROM layouts WHERE id = ?", (layout,)).fetchone()[0]))
