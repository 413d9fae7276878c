"""The `holdings` setting: a table, a table for each date, or a file."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from pydantic import FiniteFloat, PlainSerializer, PlainValidator, TypeAdapter, ValidationInfo

from lockstep.assets.holdings import Holdings, Statement
from lockstep.assets.identity import Home
from lockstep.assets.spelling import read_name
from lockstep.errors import UserError
from lockstep.settings.amounts import AmountsFile, as_bad_setting, as_typed, file_in
from lockstep.times import format_time, from_datetime

_UNITS = TypeAdapter(dict[str, FiniteFloat])


@dataclass(frozen=True, eq=False)
class FiledHoldings(Holdings):
    """Those of a file, which the daemon goes on reading."""

    file: AmountsFile | None = None
    problem: str | None = None
    """Why it could not be read, if that was forgiven."""


def read_file(file: AmountsFile, perpetuals: bool) -> Holdings:
    # Only now, as it loads polars.
    from lockstep.files.holdings import read_holdings

    # Among perpetuals, BTCUSDT may well be one.
    return read_holdings(file.path, file.column, file.hints, shorten=not perpetuals)


def refuse_unclear(holdings: Holdings, home: Home) -> None:
    for name in holdings if home.perpetual else ():
        if (said := read_name(name)).joined and not said.perpetual:
            either = f"{said.base!r} or {home.asset(name).symbol!r}"
            raise UserError(f"the holding {name!r} could be the coin or its perpetual; write {either}")


def _holdings(value: Any, info: ValidationInfo) -> Holdings:
    if isinstance(value, Holdings):
        return value
    home = Home(info.data.get("exchange", ""), info.data.get("quote", ""), info.data.get("market") == "perpetual")
    file = file_in(value, info, ("column", "decimal", "dates"))
    with as_bad_setting():
        try:
            holdings = read_file(file, home.perpetual) if file else _inline(value, info)
            refuse_unclear(holdings, home)
        except UserError as error:
            if file and (info.context or {}).get("forgive_holdings"):
                return FiledHoldings(file=file, problem=str(error))
            raise
    return FiledHoldings(holdings.statements, file=file) if file else holdings


def _inline(table: Any, info: ValidationInfo) -> Holdings:
    if not isinstance(table, dict) or not any(isinstance(units, Mapping) for units in table.values()):
        return Holdings.of(_UNITS.validate_python(as_typed(table, info)))
    statements: dict[int, Statement] = {}
    for date, units in table.items():
        try:
            time = from_datetime(datetime.fromisoformat(str(date)))
        except ValueError:
            example = "{ 2022-05-01 = { BTC = 1 } }"
            raise ValueError(f"{date!r} is not a date; dated holdings are written as {example}") from None
        if time in statements:
            raise ValueError(f"{date} is given twice; keep one")
        statements[time] = Statement(time, _UNITS.validate_python(as_typed(units, info)))
    return Holdings(tuple(statements[time] for time in sorted(statements)))


def _as_table(holdings: Holdings) -> dict[str, Any]:
    return {format_time(time): units for time, units in holdings.statements} if holdings.dated else holdings.latest


HoldingsSetting = Annotated[Holdings, PlainValidator(_holdings), PlainSerializer(_as_table)]
