"""Sealed bars."""

import json
import sqlite3
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from lockstep.bars.panel import Panel
from lockstep.store.database import Database

# A row holds every asset's cell as little-endian doubles, in the order that its layout names them.
SCHEMA = """
CREATE TABLE layouts (id INTEGER PRIMARY KEY, assets TEXT NOT NULL UNIQUE);
CREATE TABLE bars (
    series TEXT NOT NULL, time INTEGER NOT NULL, end INTEGER NOT NULL,
    layout INTEGER NOT NULL REFERENCES layouts, closes BLOB NOT NULL, traded BLOB NOT NULL,
    PRIMARY KEY (series, time)
);
"""

_CELL = np.dtype("<f8")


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

    def newest_assets(self) -> list[str]:
        with self._database.transaction() as sql:
            row = sql.execute(
                "SELECT layout FROM bars WHERE series = ? ORDER BY time DESC LIMIT 1", (self._series,)
            ).fetchone()
            return _assets_of(sql, row[0]) if row else []

    def seal(self, panel: Panel) -> None:
        """Store new rows, and new assets in old rows. A cell that is already stored never changes."""
        with self._database.transaction() as sql:
            query = "SELECT layout, closes, traded FROM bars WHERE series = ? AND time = ?"
            # For each layout met, the layout that it becomes and the columns that it lacks. 0 is a new row.
            layouts = {0: (_layout_of(sql, panel.assets), list(range(len(panel.assets))))}
            for bar in panel:
                old_layout, closes, traded = sql.execute(query, (self._series, bar.time)).fetchone() or (0, b"", b"")
                if old_layout not in layouts:
                    old = _assets_of(sql, old_layout)
                    added = [column for column, asset in enumerate(panel.assets) if asset not in old]
                    layouts[old_layout] = (_layout_of(sql, [*old, *(panel.assets[c] for c in added)]), added)
                layout, added = layouts[old_layout]
                closes += bar.closes[added].astype(_CELL).tobytes()
                traded += bar.traded[added].astype(_CELL).tobytes()
                sql.execute(
                    "INSERT OR REPLACE INTO bars VALUES (?, ?, ?, ?, ?, ?)",
                    (self._series, bar.time, bar.end, layout, closes, traded),
                )

    def load(self, assets: Sequence[str], after: int | None = None, until: int | None = None, last: int = -1) -> Panel:
        """The bars that open after `after` and no later than `until`, or only the `last` so many of them."""
        with self._database.transaction() as sql:
            rows = sql.execute(
                "SELECT time, end, layout, closes, traded FROM bars WHERE series = ? AND time > ? AND time <= ?"
                " ORDER BY time DESC LIMIT ?",
                (self._series, -(2**62) if after is None else after, 2**62 if until is None else until, last),
            ).fetchall()[::-1]
            layouts = {layout: _assets_of(sql, layout) for layout in {row[2] for row in rows}}
        panel = Panel.blank(assets, *(np.array([row[field] for row in rows], np.int64) for field in (0, 1)))
        first = 0
        for layout, group in groupby(rows, key=lambda row: row[2]):
            run, stored = list(group), {asset: cell for cell, asset in enumerate(layouts[layout])}
            columns = [column for column, asset in enumerate(assets) if asset in stored]
            cells = [stored[assets[column]] for column in columns]
            for target, field in ((panel.closes, 3), (panel.traded, 4)):
                values = np.frombuffer(b"".join(row[field] for row in run), _CELL).reshape(len(run), -1)
                target[first : first + len(run), columns] = values[:, cells]
            first += len(run)
        return panel


def _layout_of(sql: sqlite3.Connection, assets: Sequence[str]) -> int:
    text = json.dumps(list(assets))
    sql.execute("INSERT OR IGNORE INTO layouts (assets) VALUES (?)", (text,))
    return int(sql.execute("SELECT id FROM layouts WHERE assets = ?", (text,)).fetchone()[0])


def _assets_of(sql: sqlite3.Connection, layout: int) -> list[str]:
    return list(json.loads(sql.execute("SELECT assets FROM layouts WHERE id = ?", (layout,)).fetchone()[0]))
