"""Options of the commands that read price files."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, get_args

from cyclopts import Parameter

from lockstep.errors import UserError
from lockstep.files.hints import Hints
from lockstep.times import from_datetime

Files = Annotated[
    list[Path], Parameter(help="Price files or folders: CSV, Parquet, Feather or JSON, also .gz or .zip.")
]
Engines = Annotated[
    str | None, Parameter(help="Some of networks,coupling,trees,nonlinear, separated by commas. All by default.")
]
From = Annotated[
    str | None, Parameter(name="--from", help="The first bar's open, UTC, as 2021-05-19 or 2021-05-19T13:00.")
]
To = Annotated[str | None, Parameter(name="--to", help="Use only bars that open before this, UTC.")]
Closes = Annotated[bool, Parameter(help="Add no columns for a replay's sake.")]
FileHints = Annotated[Hints | None, Parameter(name="*", group="Reading files")]


def comma_separated(names: str) -> list[str]:
    return [name.strip().lower() for name in names.split(",") if name.strip()]


def engine_names(engines: str | None) -> list[str] | None:
    from lockstep.settings.monitor import EngineName

    if engines is None:
        return None
    names = comma_separated(engines)
    for name in names:
        if name not in get_args(EngineName):
            raise UserError(f"--engines has no {name!r}. Choose from {', '.join(get_args(EngineName))}.")
    return names


def period(start: str | None, end: str | None) -> tuple[int | None, int | None]:
    first, stop = _time("--from", start), _time("--to", end)
    if first is not None and stop is not None and first >= stop:
        raise UserError(f"--from {start} is not before --to {end}. Bars count if they open before --to.")
    return first, stop


def _time(option: str, text: str | None) -> int | None:
    try:
        return None if text is None else from_datetime(datetime.fromisoformat(text.strip()))
    except ValueError:
        raise UserError(f"{option} {text!r} is not a time. Write it as 2021-05-19 or 2021-05-19T13:00.") from None


def say(sentences: list[str]) -> None:
    from lockstep.terminal import console
    from lockstep.wording import printable

    for sentence in sentences:
        console.print(printable(sentence))
