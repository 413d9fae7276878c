"""CSV that is safe to open in a spreadsheet, and that Lockstep reads back as it was."""

import csv
from collections.abc import Iterable, Iterator
from typing import TextIO

import numpy as np
import polars as pl

from lockstep.bars.panel import Panel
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


def write_wide(panel: Panel, file: TextIO) -> None:
    """Each bar's open in UTC, then each asset's close to full precision, empty where it is unknown."""
    write_header(file, ("time", *panel.assets))
    for times, chunk in _pieces(panel):
        closes = pl.from_numpy(chunk.closes, orient="row").fill_nan(None)
        file.write(closes.insert_column(0, times).write_csv(include_header=False))


def write_long(panel: Panel, file: TextIO) -> None:
    """A row for each known close, with the bar's traded value."""
    write_header(file, ("time", "asset", "close", "quote_volume"))
    names = pl.Series([inert(asset) for asset in panel.assets])
    for times, chunk in _pieces(panel):
        rows, columns = np.nonzero(~np.isnan(chunk.closes))
        figures = {"close": chunk.closes[rows, columns], "traded": chunk.traded[rows, columns]}
        cells = pl.DataFrame({"time": times.gather(rows), "asset": names.gather(columns), **figures})
        file.write(cells.fill_nan(None).write_csv(include_header=False, quote_style="non_numeric"))


def _pieces(panel: Panel) -> Iterator[tuple[pl.Series, Panel]]:
    for chunk in panel.chunks(max(1, 1_000_000 // max(len(panel.assets), 1))):
        yield pl.Series("time", list(map(format_time, chunk.times.tolist()))), chunk
