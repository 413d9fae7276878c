"""A setting that gives a number for each asset, as a table or in a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import BeforeValidator, ValidationInfo

from lockstep.assets.spelling import ticker_of
from lockstep.errors import UserError
from lockstep.files.hints import DateOrder, DecimalMark, Hints
from lockstep.settings.section import beside_config

_CHOICES = {"decimal": get_args(DecimalMark), "dates": get_args(DateOrder)}


@dataclass(frozen=True)
class AmountsFile:
    path: Path
    column: str | None
    hints: Hints


def file_in(value: Any, info: ValidationInfo, options: tuple[str, ...] = ("column", "decimal")) -> AmountsFile | None:
    """From `"file.csv"` or `{ file = "file.csv", column = "name" }`."""
    if isinstance(value, str | Path):
        value = {"file": str(value)}
    if not isinstance(value, dict) or not isinstance(value.get("file"), str):
        return None
    if unknown := sorted(value.keys() - {"file", *options}):
        raise ValueError(f"there is no setting {unknown[0]!r} beside `file`; choose from {', '.join(options)}")
    for name, choices in _CHOICES.items():
        if value.get(name) not in (None, *choices):
            raise ValueError(f"{name} must be " + " or ".join(f'"{choice}"' for choice in choices))
    column = None if value.get("column") is None else str(value["column"])
    hints = Hints(decimal=value.get("decimal"), dates=value.get("dates"))
    return AmountsFile(beside_config(Path(value["file"]), info), column, hints)


def as_typed(table: Any, info: ValidationInfo) -> Any:
    """With an inline table's tickers in capitals."""
    if not isinstance(table, dict):
        return table
    # Only a config is typed by hand; other callers use the assets' own spelling.
    names = [_in_capitals(name) if info.context else name for name in map(str, table)]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"{repeated[0]} is given twice; keep one")
    return dict(zip(names, table.values(), strict=True))


def _in_capitals(name: str) -> str:
    """Not a coin's full name, as BITCOIN is another token's ticker."""
    return name.upper() if name.isalnum() and ticker_of(name) == name.upper() else name


@contextmanager
def as_bad_setting() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise ValueError(str(error)) from None


def _sizes(value: Any, info: ValidationInfo) -> Any:
    if (file := file_in(value, info)) is None:
        return as_typed(value, info)
    # Only now, as it loads polars.
    from lockstep.files.amounts import read_sizes

    with as_bad_setting():
        return read_sizes(file.path, info.field_name or "", file.column, file.hints)


Sizes = Annotated[dict[str, float], BeforeValidator(_sizes)]
