"""CSV that is safe to open in a spreadsheet, and that Lockstep reads back as it was."""

import csv
from collections.abc import Iterable, Iterator
from typing import TextIO

import numpy as np
import polars as pl

from lockstep.bars.panel import Panel
from lockstep.files.vocabulary import TRADED_SUFFIX
from lockstep.files.watched import WATCHED, as_cell
from lockstep.times import format_time

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def inert(text: str) -> str:
    """With an apostrophe before it if a spreadsheet would run it as a formula."""
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text


def write_header(file: TextIO, names: Iterable[str]) -> None:
    # A spreadsheet may split on semicolons or tabs instead, and so find a formula inside an unquoted name.
    cells = [inert(name) for name in names]
    risky = any(mark in cell for cell in cells for mark in ";\t|")
    csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL if risky else csv.QUOTE_MINIMAL).writerow(cells)


def write_wide(panel: Panel, file: TextIO, traded: bool = False, watched: bool = False) -> None:
    """Each bar's open in UTC, then each asset's close to full precision, empty where it is unknown.

    After those come each asset's `traded` values and the lists that were `watched`, if asked for.
    """
    volumes = [asset + TRADED_SUFFIX for asset in panel.assets] if traded else []
    write_header(file, ("time", *panel.assets, *volumes, *[WATCHED] * watched))
    for times, chunk, lists in _pieces(panel):
        figures = np.hstack([chunk.closes, chunk.traded]) if traded else chunk.closes
        cells = pl.from_numpy(figures, orient="row").fill_nan(None).insert_column(0, times)
        file.write(cells.with_columns(*[lists] * watched).write_csv(include_header=False))


def write_long(panel: Panel, file: TextIO, watched: bool = False) -> None:
    """A row for each known close, with the bar's traded value, and if asked for the lists that were `watched`."""
    write_header(file, ("time", "asset", "close", "quote_volume", *[WATCHED] * watched))
    names = pl.Series([inert(asset) for asset in panel.assets])
    for times, chunk, lists in _pieces(panel):
        written = ~np.isnan(chunk.closes)
        # A list needs a row to stand in, even during an outage.
        written[:, 0] |= watched & lists.is_not_null().to_numpy() & ~written.any(axis=1)
        rows, columns = np.nonzero(written)
        figures = {"close": chunk.closes[rows, columns], "traded": chunk.traded[rows, columns]}
        cells = pl.DataFrame({"time": times.gather(rows), "asset": names.gather(columns), **figures}).fill_nan(None)
        if watched:
            cells = cells.with_columns(pl.when(pl.col("time").is_first_distinct()).then(lists.gather(rows)))
        file.write(cells.write_csv(include_header=False, quote_style="non_numeric"))


def _pieces(panel: Panel) -> Iterator[tuple[pl.Series, Panel, pl.Series]]:
    """Each run of bars, between its times and its cells of the column of watchlists."""
    lists = {int(panel.times[row]): as_cell(assets) for row, assets in panel.watched_from().items() if len(panel)}
    for chunk in panel.chunks(max(1, 1_000_000 // max(len(panel.assets), 1))):
        times = chunk.times.tolist()
        cells = pl.Series(WATCHED, list(map(lists.get, times)), pl.String)
        yield pl.Series("time", list(map(format_time, times))), chunk, cells
