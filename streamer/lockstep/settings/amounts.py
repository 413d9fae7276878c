"""A setting that gives a number for each asset."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationInfo

from lockstep.assets.spelling import ticker_of
from lockstep.errors import UserError
from lockstep.settings.section import beside_config


def _from_file(value: Any, info: ValidationInfo) -> Any:
    """Reads `"file.csv"` or `{ file = "file.csv", column = "name" }`. Puts an inline table's tickers in capitals."""
    if isinstance(value, str | Path):
        value = {"file": str(value)}
    if not isinstance(value, dict):
        return value
    if not isinstance(value.get("file"), str):
        # Only a config is typed by hand; other callers use the assets' own spelling.
        names = [_in_capitals(name) if info.context else name for name in map(str, value)]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"{repeated[0]} is given twice; keep one")
        return dict(zip(names, value.values(), strict=True))
    if unknown := sorted(value.keys() - {"file", "column", "decimal"}):
        raise ValueError(f"there is no setting {unknown[0]!r} beside `file`; choose from column, decimal")
    if value.get("decimal") not in (None, "point", "comma"):
        raise ValueError('decimal must be "point" or "comma"')
    # Only now, as it loads polars.
    from lockstep.files.amounts import read_amounts

    column = None if value.get("column") is None else str(value["column"])
    try:
        path = beside_config(Path(value["file"]), info)
        # Among perpetuals, BTCUSDT may well be one.
        shorten = info.data.get("market") != "perpetual"
        return read_amounts(path, info.field_name or "", column, value.get("decimal"), shorten)
    except UserError as error:
        raise ValueError(str(error)) from None


def _in_capitals(name: str) -> str:
    """Not a coin's full name, as BITCOIN is another token's ticker."""
    return name.upper() if name.isalnum() and ticker_of(name) == name.upper() else name


Amounts = Annotated[dict[str, float], BeforeValidator(_from_file)]
