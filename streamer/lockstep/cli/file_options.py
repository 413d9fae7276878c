"""Options of the commands that read price files."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from lockstep.times import from_datetime

Files = Annotated[list[Path], Parameter(help="A CSV, plain or .gz: a time column, then each asset's closes.")]
Engines = Annotated[str | None, Parameter(help="The engines to run, separated by commas. All by default.")]
From = Annotated[datetime | None, Parameter(name="--from", help="The first bar's open, UTC, as 2021-05-19.")]
To = Annotated[datetime | None, Parameter(name="--to", help="Use only bars that open before this, UTC.")]


def engine_names(engines: str | None) -> list[str] | None:
    return [name.strip() for name in engines.split(",")] if engines else None


def period(start: datetime | None, end: datetime | None) -> tuple[int | None, int | None]:
    return from_datetime(start) if start else None, from_datetime(end) if end else None
