"""A file's cells, before anything is known of what they mean."""

import csv
import io
import re
import statistics
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Self

import numpy as np
import polars as pl

from lockstep.errors import UserError
from lockstep.files.opening import InputFile
from lockstep.times import YEAR
from lockstep_core.arrays import Bools, Ints

HEAD_ROWS = 100

# In order of preference: beside any of the others, a comma is part of a number.
_SEPARATORS = "\t;|,"


class NoTable(UserError):
    """The file holds no table of the kind wanted, as opposed to a table with a fault in it."""


@dataclass(frozen=True)
class Table:
    path: PurePath
    cells: pl.DataFrame
    """Text, or the file's own types where it has them. Columns are known by position."""
    lines: Ints
    names: list[str] = field(default_factory=list)
    """The header, where one is known."""
    tickers: list[str] = field(default_factory=list)
    """A second header row that gives each column's asset."""
    separator: str | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, column: int) -> pl.Series:
        return self.cells.to_series(column)

    @property
    def width(self) -> int:
        return self.cells.width

    def text(self, column: int) -> pl.Series:
        return self[column].cast(pl.String).str.strip_chars(' \t\u00a0"').fill_null("")

    def head(self) -> list[list[str]]:
        rows = self.cells.head(HEAD_ROWS).cast(pl.String).rows()
        return [[(cell or "").strip().strip('"') for cell in row] for row in rows]

    def keep(self, rows: Bools) -> Self:
        return self if rows.all() else replace(self, cells=self.cells.filter(rows), lines=self.lines[rows])

    def title(self, column: int) -> str:
        return repr(self.names[column]) if self.names and self.names[column] else str(column + 1)

    def place(self, line: int) -> str:
        return f"{self.path}, {'line' if self.separator else 'row'} {line}"

    def fault(self, row: int, column: int, problem: str) -> UserError:
        """An error that quotes a cell and goes on with `problem`."""
        cell = self.text(column)[int(row)][:60]
        return UserError(f"{self.place(self.lines[row])}, column {self.title(column)}: {cell!r} {problem}")


def typed_table(path: PurePath, frame: pl.DataFrame, header: bool = True) -> Table:
    frame = frame.select(column for column in frame if not column.dtype.is_nested() and column.dtype != pl.Binary)
    for column in frame.select(pl.col(pl.Date), pl.selectors.datetime()):
        if not column.cast(pl.Datetime("ms"), strict=False).to_physical().is_between(-171 * YEAR, 231 * YEAR).all():
            raise UserError(f"{path}: column {column.name!r} has times outside 1800 to 2200. Check their unit.")
    return Table(path, frame, np.arange(1, len(frame) + 1), frame.columns if header else [])


def as_text(file: InputFile) -> str:
    return io.TextIOWrapper(io.BytesIO(file.data), encoding="utf-8-sig", errors="replace").read()


def delimited_table(file: InputFile) -> Table:
    """Every line as a row of text, titles and header included, and one spare column for rows that run over."""
    text = as_text(file)
    head = text[:5_000_000].split("\n")[:HEAD_ROWS]
    split = [line[:500] for line in head if re.search(f"[{_SEPARATORS}]", line[:500])]
    if not split:
        cause = "has no columns split by commas, semicolons or tabs" if text.strip() else "is empty"
        raise NoTable(f"{file.path} {cause}. Export it again as CSV.")
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        separator = statistics.mode(sniffer.sniff(line, _SEPARATORS).delimiter for line in split[-7:])
        width = max(map(len, csv.reader(head, delimiter=separator))) + 1
        cells = pl.read_csv(
            text.encode(),
            has_header=False,
            separator=separator,
            schema={str(column): pl.String for column in range(width)},
            missing_columns="insert",
            truncate_ragged_lines=True,
        )
    except (csv.Error, pl.exceptions.PolarsError):
        unclosed = (number for number, line in enumerate(text.split("\n"), 1) if line.count('"') % 2)
        where = "".join(f", line {number}," for number in [next(unclosed, 0)] if number)
        raise UserError(
            f"{file.path}{where} is not CSV that can be read. Close any open quote, and save it as UTF-8 CSV."
        ) from None
    return Table(file.path, cells, np.arange(1, len(cells) + 1), separator=separator)
