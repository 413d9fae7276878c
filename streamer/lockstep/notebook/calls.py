"""`read_prices`, `analyze` and `replay`, as the commands of the same names."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, overload

import numpy as np
import polars as pl

from lockstep.files.hints import DateOrder, DecimalMark, Hints
from lockstep.notebook.frames import Deliver, as_pandas, as_polars, is_pandas, moment
from lockstep.notebook.prices import Prices, to_prices
from lockstep.notebook.results import Analysis, Replayed
from lockstep.offline import analyze as whole
from lockstep.offline.cluster import open_cluster
from lockstep.offline.columns import with_stand_ins
from lockstep.offline.job import plan
from lockstep.offline.post_mortem import conduct
from lockstep.offline.replay import Row
from lockstep.offline.setup import levels_of, nearest_monitor, within
from lockstep.settings.root import Settings, load_settings
from lockstep.settings.section import overlay
from lockstep.times import from_datetime

Paths = str | PathLike[str] | Sequence[str | PathLike[str]]
NotPandas = pl.DataFrame | pl.LazyFrame | np.ndarray | Prices | Paths


class FileOptions(TypedDict, total=False):
    """The options under "Reading files" in `lockstep analyze --help`."""

    bar: str
    dates: DateOrder
    decimal: DecimalMark
    timezone: str
    stamps: Literal["open", "close"]
    duplicates: Literal["first", "last"]
    time_column: str
    asset_column: str
    price_column: str


class Options(FileOptions, total=False):
    assets: Sequence[str]
    """The names of an array's columns."""
    engines: Sequence[str]
    start: str | date
    end: str | date
    config: str | PathLike[str]
    settings: Mapping[str, Any]
    """A monitor's table, as in the config, laid over it: `{"networks": {"alpha": 0.001}}`."""


class ReplayOptions(Options, total=False):
    window: int
    workers: int
    scheduler: str


def read_prices(prices: Any, **options: Unpack[FileOptions]) -> Prices:
    """Files, folders or a data frame as aligned bars. Its `repr` says what was understood."""
    return to_prices(prices, Hints(**options))


@overload
def analyze(prices: NotPandas, **options: Unpack[Options]) -> Analysis[pl.DataFrame]: ...
@overload
def analyze(prices: object, **options: Unpack[Options]) -> Analysis[Any]: ...
def analyze(prices: object, **options: Unpack[Options]) -> Analysis[Any]:
    """Measure prices as one window. They may be a pandas or polars frame, an array, paths, or `read_prices`' result.

    Results are pandas frames if the prices were, and otherwise polars frames.
    """
    read, settings, deliver = _inputs(prices, options, Options)
    snapshot = whole.analyze(within(read.panel, *_period(options)), settings, _engines(options))
    return Analysis(snapshot, read.notes, deliver)


@overload
def replay(prices: NotPandas, **options: Unpack[ReplayOptions]) -> Replayed[pl.DataFrame]: ...
@overload
def replay(prices: object, **options: Unpack[ReplayOptions]) -> Replayed[Any]: ...
def replay(prices: object, **options: Unpack[ReplayOptions]) -> Replayed[Any]:
    """Feed prices through the monitor bar by bar. Bars before `start` warm it up, and are not reported."""
    read, settings, deliver = _inputs(prices, options, ReplayOptions)
    start, end = _period(options)
    job = plan(read.panel, settings, engines=_engines(options), window=options.get("window"), start=start, end=end)
    rows: list[Row] = []
    with open_cluster(options.get("workers"), options.get("scheduler")) as cluster:
        outcome = conduct(job, rows.append, lambda _: None, cluster)
    return Replayed(outcome, rows, read.notes, deliver)


def _inputs(prices: object, options: Mapping[str, Any], known: type) -> tuple[Prices, Settings, Deliver[Any]]:
    for name in options.keys() - known.__annotations__.keys():
        raise TypeError(f"there is no option {name!r}; choose from {', '.join(known.__annotations__)}")
    config = Path(options["config"]) if options.get("config") else None
    settings = load_settings(config)
    if changes := options.get("settings"):
        tables = {name: monitor.model_dump(exclude_unset=True) for name, monitor in settings.monitors.items()}
        settings = load_settings(
            None, {"monitors": {name: overlay(table, dict(changes)) for name, table in tables.items()}}
        )
    hints = Hints(**{field.name: options.get(field.name) for field in fields(Hints)})
    read = to_prices(prices, hints, options.get("assets"), levels_of(settings))
    panel, notes = with_stand_ins(read.panel, settings.monitors[nearest_monitor(read.panel, settings)])
    return Prices(panel, [*read.notes, *notes]), settings, as_pandas if is_pandas(prices) else as_polars


def _period(options: Mapping[str, Any]) -> tuple[int | None, int | None]:
    start, end = (moment(options.get(name), name) for name in ("start", "end"))
    return from_datetime(start) if start else None, from_datetime(end) if end else None


def _engines(options: Mapping[str, Any]) -> Sequence[str] | None:
    engines: str | Sequence[str] | None = options.get("engines")
    return engines.split(",") if isinstance(engines, str) else engines
