"""Reading a wide CSV: a column of times, then a column of closes for each asset."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from lockstep.bars.panel import Panel
from lockstep.errors import UserError

# With fewer of the grid's rows than this, the missing ones are times when the market is shut.
_ALWAYS_OPEN = 0.9


def read_prices(paths: Sequence[Path]) -> Panel:
    if len(paths) != 1:
        raise UserError("Give one wide CSV file: a time column, then a column of closes for each asset.")
    path = paths[0]
    try:
        table = pl.read_csv(path, infer_schema=False, glob=False)
        times = table[:, 0].str.to_datetime(time_zone="UTC").dt.epoch("ms").to_numpy()
        closes = table[:, 1:].cast(pl.Float64).to_numpy(order="c", writable=True)
    except (OSError, pl.exceptions.PolarsError) as error:
        cause = str(error).splitlines()[0]
        raise UserError(f"Cannot read {path}: {cause}. It should be a CSV of times and closes.") from None
    if len(times) < 2 or not (np.diff(times) > 0).all():
        raise UserError(f"{path} needs two or more rows, each later than the one before.")
    gaps, counts = np.unique(np.diff(times), return_counts=True)
    bar = int(gaps[counts.argmax()])
    on_grid = not (gaps % bar).any() and len(times) * bar >= _ALWAYS_OPEN * (times[-1] - times[0])
    rows = np.arange(times[0], times[-1] + 1, bar) if on_grid else times
    panel = Panel.blank(table.columns[1:], rows, rows + bar)
    panel.closes[np.searchsorted(rows, times)] = np.where(np.isfinite(closes), closes, np.nan)
    return panel
