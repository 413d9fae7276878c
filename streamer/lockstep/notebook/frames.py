"""Data frames in and out. pandas is known only by its shape, and imported only for a caller who uses it."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from importlib import import_module
from typing import Any, TypeVar

import numpy as np
import polars as pl

from lockstep.errors import UserError
from lockstep_core.arrays import Ints

Frame = TypeVar("Frame")

Deliver = Callable[[pl.DataFrame, str | None], Frame]
"""Gives a result in the caller's kind of frame. The name is of the column that pandas would have as its index."""

TIME = pl.Datetime("ms", "UTC")


def is_pandas(data: object) -> bool:
    return hasattr(data, "iloc") and hasattr(data, "index")


def as_polars(frame: pl.DataFrame, index: str | None) -> pl.DataFrame:
    return frame


def as_pandas(frame: pl.DataFrame, index: str | None) -> Any:
    # Column by column, as polars' own conversion needs pyarrow.
    pandas = import_module("pandas")
    columns = {
        column.name: pandas.to_datetime(column.to_numpy(), utc=True) if column.dtype == TIME else column.to_numpy()
        for column in frame
    }
    return pandas.DataFrame(columns).set_index(index) if index else pandas.DataFrame(columns)


def time_column(times: Ints | Sequence[int]) -> pl.Series:
    return pl.Series("time", times, pl.Int64).cast(TIME)


def labelled(label: pl.Series, names: Sequence[str], values: Any) -> pl.DataFrame:
    """A column of labels, then a column of `values` for each name."""
    return pl.from_numpy(values, schema=list(names), orient="row").fill_nan(None).insert_column(0, label)


def to_polars(data: Any, assets: Sequence[str] | None) -> pl.DataFrame:
    if isinstance(data, pl.LazyFrame):
        return data.collect()
    if isinstance(data, pl.DataFrame):
        return data
    if is_pandas(data):
        return _from_pandas(data if hasattr(data, "columns") else data.to_frame())
    try:
        closes = np.asarray(data, np.float64)
    except (TypeError, ValueError):
        raise UserError(f"Prices cannot be a {type(data).__name__}. Give a data frame, an array or a path.") from None
    if closes.ndim != 2 or not closes.size:
        raise UserError(f"Prices need a row for each bar and a column for each asset, not the shape {closes.shape}.")
    names = [f"asset_{column}" for column in range(closes.shape[1])] if assets is None else list(assets)
    if not len(set(names)) == len(names) == closes.shape[1]:
        raise UserError(f"There are {closes.shape[1]} columns, so `assets` needs that many different names.")
    return pl.from_numpy(closes, schema=names, orient="row")


def _from_pandas(frame: Any) -> pl.DataFrame:
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    # Two levels of columns, as yfinance gives, become names such as "Close BTC-USD".
    names = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame.columns]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UserError(f"The frame has two columns called {repeated[0]!r}. Rename or drop one.")
    return pl.DataFrame([_column(name, frame.iloc[:, at]) for at, name in enumerate(names)])


def _column(name: str, column: Any) -> pl.Series:
    if column.dtype.kind == "f":
        return pl.Series(name, column.to_numpy(np.float64, na_value=np.nan), nan_to_null=True)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
        return pl.Series(name, column.to_numpy().astype("datetime64[ms]"))
    cells = [None if missing else str(cell) for cell, missing in zip(column, column.isna(), strict=True)]
    return pl.Series(name, cells, pl.String)


def moment(value: str | date | None, name: str) -> datetime | None:
    """A `start` or `end`. Without a zone it is UTC."""
    if value is None or isinstance(value, datetime):
        return value
    try:
        return datetime.fromisoformat(str(value))
    except ValueError:
        raise UserError(f"`{name}` is {value!r}, which is not a time. Write it as 2021-05-19T13:00.") from None
