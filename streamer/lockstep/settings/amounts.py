"""A setting that gives a number for each asset."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationInfo

from lockstep.errors import UserError
from lockstep.settings.section import beside_config


def _from_file(value: Any, info: ValidationInfo) -> Any:
    """An inline table stays as it is. `"file.csv"` and `{ file = "file.csv", column = "name" }` are read."""
    if isinstance(value, str | Path):
        value = {"file": str(value)}
    if not isinstance(value, dict) or not isinstance(value.get("file"), str):
        return value
    if unknown := sorted(value.keys() - {"file", "column", "decimal"}):
        raise ValueError(f"there is no setting {unknown[0]!r} beside `file`; choose from column, decimal")
    if value.get("decimal") not in (None, "point", "comma"):
        raise ValueError('decimal must be "point" or "comma"')
    # Only now, as it loads polars.
    from lockstep.feeds.files.amounts import read_amounts

    column = None if value.get("column") is None else str(value["column"])
    try:
        path = beside_config(Path(value["file"]), info)
        return read_amounts(path, info.field_name or "", column, value.get("decimal"))
    except UserError as error:
        raise ValueError(str(error)) from None


Amounts = Annotated[dict[str, float], BeforeValidator(_from_file)]
