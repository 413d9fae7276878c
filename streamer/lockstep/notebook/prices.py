"""Prices as a notebook holds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import polars as pl

from lockstep.bars.panel import Panel
from lockstep.bars.returns import ReturnMaker
from lockstep.errors import UserError
from lockstep.files.hints import Hints
from lockstep.files.read import read_files, read_table
from lockstep.files.table import NoTable, typed_table
from lockstep.notebook.frames import as_pandas, labelled, time_column, to_polars
from lockstep.times import parse_duration
from lockstep_core.arrays import Floats


@dataclass(frozen=True, repr=False)
class Prices:
    """Bars on one time axis, and what was understood in reading them."""

    panel: Panel
    notes: list[str]

    def __repr__(self) -> str:
        return "\n".join(self.notes)

    @property
    def assets(self) -> tuple[str, ...]:
        return self.panel.assets

    def to_polars(self) -> pl.DataFrame:
        """`time`, each bar's open, then each asset's close."""
        return labelled(time_column(self.panel.times), self.assets, self.panel.closes)

    def to_pandas(self) -> Any:
        return as_pandas(self.to_polars(), "time")

    def returns(self) -> Floats:
        """Log returns for the engines of `lockstep_core`: outages are left out, and NaN is unknown."""
        maker = ReturnMaker(len(self.assets))
        rows = (maker.push(bar.closes, bar.end - bar.time) for bar in self.panel)
        return np.array([row for row in rows if row is not None]).reshape(-1, len(self.assets))


def to_prices(data: Any, hints: Hints, assets: Sequence[str] | None = None, levels: Sequence[str] = ()) -> Prices:
    if isinstance(data, Prices) and hints != Hints():
        raise UserError("These prices have been read already. Give the options for reading to `read_prices`.")
    if assets is not None and (isinstance(data, Prices | str | PathLike) or hasattr(data, "columns")):
        raise UserError("`assets` names the columns of an array. To use fewer of a frame's columns, select them.")
    if isinstance(data, Prices):
        return data
    paths = data if isinstance(data, list | tuple) else [data]
    if paths and all(isinstance(path, str | PathLike) for path in paths):
        read = read_files([Path(path).expanduser() for path in paths], hints, levels)
        return Prices(read.panel, read.notes)
    frame = to_polars(data, assets)
    if all(dtype.is_float() for dtype in frame.dtypes) and not hints.time_column:
        frame = frame.select(_even_times(len(frame), hints), pl.all())
    try:
        read = read_table(typed_table(PurePath("The frame"), frame), hints, levels)
    except NoTable as reason:
        raise UserError(f"{reason} Prices without times must all be floats.") from None
    return Prices(read.panel, read.notes)


def _even_times(rows: int, hints: Hints) -> pl.Series:
    """From the start of 2001, a Monday, for prices that have no times."""
    try:
        bar = parse_duration(hints.bar or "")
    except ValueError:
        raise UserError('These prices have no times, so say how long a bar is, as in bar="1h".') from None
    return time_column(978_307_200_000 + bar * np.arange(rows)).alias("open time")
