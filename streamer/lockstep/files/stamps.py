"""A column of times: dates with or without a clock and zone, epoch counts, or a spreadsheet's serial days."""

import re
from dataclasses import dataclass
from typing import get_args

import numpy as np
import polars as pl

from lockstep.errors import UserError
from lockstep.files.dates import day_number, readings
from lockstep.files.hints import DateOrder, Hints
from lockstep.files.table import HEAD_ROWS, Table
from lockstep.times import DAY, HOUR, MINUTE, SECOND
from lockstep_core.arrays import Bools, Ints

_CLOCK = (
    r"[Tt\s,_]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?\s*(?P<half>[AaPp][Mm])?"
    r"\s*(?P<zone>[A-Z]{1,5})?\s*(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?(?:\s*UTC)?$"
)
_UTC = ["Z", "UTC", "GMT"]
_SERIAL_1970 = 25_569


@dataclass(frozen=True)
class Stamps:
    times: Ints
    known: Bools
    said: list[str]
    """How they were read, in a few words each."""
    repeated_hour: Bools | None = None
    """Rows in the hour that happens twice as clocks go back."""


def looks_like_time(cell: str) -> bool:
    if re.fullmatch(r"\d{9,19}([.,]\d*)?|\d[.,]\d+[eE]\+?(0?9|1[0-8])|\d{1,3}([,. \u00a0\u202f]\d{3}){3,4}", cell):
        return True
    if not 6 <= len(cell) <= 60:
        return False
    date = re.sub(_CLOCK + r"|[T ]\d\d?[- ]?[AP]M$|[T ]\d{4,6}Z?$(?<=.{13})", "", cell)
    spellings = (cell, date)
    return any(day_number(text, order) is not None for text in spellings for order in get_args(DateOrder))


def read_stamps(table: Table, column: int, clock_column: int | None, hints: Hints) -> Stamps:
    cells = table[column]
    if isinstance(cells.dtype, pl.Datetime | pl.Date) and clock_column is None:
        local = cells.cast(pl.Datetime("ms")) if cells.dtype == pl.Date else cells.dt.replace_time_zone(None)
        zoned = getattr(cells.dtype, "time_zone", None)
        offsets = local.dt.epoch("ms") - cells.dt.epoch("ms") if zoned else pl.repeat(None, len(cells), eager=True)
        return _in_utc(local.dt.epoch("ms"), offsets.cast(pl.Int64), hints, [])
    text = table.text(column)
    if clock_column is not None:
        text = (text + " " + table.text(clock_column)).str.strip_chars()
    sample = text.filter(text != "").head(HEAD_ROWS)
    counts = sample.str.contains(r"^(\d+([.,]\d*)?([eE]\+?\d+)?|\d{1,3}([,.\s]\d{3}){3,})$")
    calendar = sample.str.contains(r"^(19|20)\d\d(0[1-9]|1[012])[0-3]\d(\d{4}|\d{6})?$")
    if 2 * counts.sum() > len(sample) and calendar.sum() < counts.sum():
        return _counted(table, column, text, hints)
    return _written(table, column, text, hints)


def is_rounded(text: pl.Series) -> bool:
    """Whether a spreadsheet has cut epoch counts to six digits, as in 1.60929E+12."""
    exponents = text.filter(text.str.contains(r"^\d[.,]?\d*[eE]"))
    return len(exponents) > 1 and bool(exponents.str.contains(r"^\d[.,]?\d{0,5}[eE]").all())


def _counted(table: Table, column: int, text: pl.Series, hints: Hints) -> Stamps:
    whole = text.cast(pl.Int64, strict=False)
    if whole.has_nulls():
        if is_rounded(text):
            row = text.str.contains("[eE]").arg_true()[0]
            raise table.fault(row, column, "is a time that a spreadsheet has rounded. Download the file again.")
        grouped = text.str.contains(r"^\d{1,3}([,.\s]\d{3}){3,}$")
        text = text.str.replace_all(r"\D", "").zip_with(grouped, text.str.replace(",", "."))
    counts = text.cast(pl.Float64, strict=False).fill_nan(None)
    if counts.is_between(10_000, 80_000).sum() * 2 > counts.count():
        days = counts.set(~counts.is_between(10_000, 80_000).fill_null(False), None) - _SERIAL_1970
        local = (days * (DAY / SECOND)).round().cast(pl.Int64) * SECOND
        return _in_utc(local, local.clear(len(local)), hints, ["as a spreadsheet's serial days"])
    # Each cell has its own unit, as some downloads change it midway. From 1973 to 2128 no two can be confused.
    times, known, units = np.zeros(len(text), np.int64), np.zeros(len(text), bool), []
    values, exact = counts.to_numpy(), whole.is_not_null().to_numpy()
    for power, unit in enumerate(("seconds", "milliseconds", "microseconds", "nanoseconds")):
        scale = 1000**power
        if (rows := (values >= 1e8 * scale) & (values < 5e9 * scale)).any():
            times[rows] = np.rint(values[rows] * (SECOND / scale))
            if power:
                times[rows & exact] = whole.filter(rows & exact).to_numpy() // (scale // SECOND)
            known |= rows
            units.append(unit)
    return Stamps(times, known, [f"as epoch {' and '.join(units)}"])


def _written(table: Table, column: int, text: pl.Series, hints: Hints) -> Stamps:
    # Most files are in ISO 8601 throughout, which polars reads many times faster.
    if iso := re.fullmatch(r"(?:19|20)\d\d-\d\d-\d\d([T ])[\d:.]{8,}(Z|\+00:00|)", text[0]):
        times = text.str.to_datetime(f"%Y-%m-%d{iso[1]}%H:%M:%S%.f{iso[2]}", time_unit="ms", strict=False, cache=False)
        if times.null_count() == (text == "").sum() and times.dt.year().is_between(1900, 2099).all():
            offsets = pl.repeat(0 if iso[2] else None, len(text), dtype=pl.Int64, eager=True)
            return _in_utc(times.dt.epoch("ms"), offsets, hints, [])
    if not text.head(HEAD_ROWS).str.contains(r"^\d{4}-\d\d-\d\d([T ]\d\d:|$)").all() or text.str.ends_with("M").any():
        text = text.str.replace(r"^(\d{8})[T ]?(\d\d)(\d\d)(Z|$)", "$1 $2:$3$4")
        text = text.str.replace(r"^(\d{8})[T ]?(\d\d)(\d\d)(\d\d)(Z|$)", "$1 $2:$3:$4$5")
        text = text.str.replace(r"([T ]\d\d?)[- ]?([AaPp][Mm])$", "$1:00 $2")
    clock = text.str.extract_groups(_CLOCK).struct.unnest()
    dates = text.str.replace(_CLOCK, "")
    spellings = dates.unique(maintain_order=True).to_list()
    if hints.dates:
        fitting = {hints.dates: [day_number(spelling, hints.dates) for spelling in spellings]}
    else:
        fitting = readings(spellings)
    (order, days), *rivals = fitting.items()
    if rivals:
        doubtful = next(text for text, one, other in zip(spellings, days, rivals[0][1], strict=True) if one != other)
        options = " or ".join(f"--dates {order}" for order in fitting)
        raise table.fault(
            (dates == doubtful).arg_true()[0],
            column,
            f"could be {' or '.join(fitting).replace('-', ' ')}, and no other date settles it. Add {options}.",
        )
    named = clock["zone"].is_not_null() & ~clock["zone"].is_in(_UTC) & clock["sign"].is_null()
    if named.any() and not hints.timezone:
        problem = "names its zone by letters that several zones share. Give it with --timezone, as America/New_York."
        raise table.fault(named.arg_true()[0], column, problem)
    parts = clock.select(since_midnight=_since_midnight(), offset=_offset())
    local = dates.replace_strict(spellings, days, return_dtype=pl.Int64) * DAY + parts["since_midnight"]
    numeric = any(re.match(r"\d\d?\D+\d", spelling) and not re.search("[a-zA-Z]", spelling) for spelling in spellings)
    return _in_utc(local, parts["offset"], hints, [order.replace("-", " ")] if numeric else [])


def _part(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int64, strict=False).fill_null(0)


def _since_midnight() -> pl.Expr:
    half = pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(_part("hour")).otherwise(_part("hour") % 12 + 12 * (half == "pm"))
    second = pl.col("second").str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
    total = hour * HOUR + _part("minute") * MINUTE + (second * SECOND + 1e-6).floor().cast(pl.Int64)
    return pl.when((total <= DAY) & (_part("minute") < 60) & (second < 61)).then(total)


def _offset() -> pl.Expr:
    size = _part("hours") * HOUR + _part("minutes") * MINUTE
    sign = pl.col("sign")
    return pl.when(sign == "-").then(-size).when(sign == "+").then(size).when(pl.col("zone").is_in(_UTC)).then(0)


def _in_utc(local: pl.Series, offsets: pl.Series, hints: Hints, said: list[str]) -> Stamps:
    """Wall-clock milliseconds, less their offsets; a null offset is the user's zone."""
    known = local.is_not_null()
    if (local % DAY == 0).all():
        # Midnight in any zone is how a trading day is written, and markets must line up by that day.
        if (offsets != 0).any():
            said = [*said, "as trading days, whatever their zone"]
        return Stamps(local.fill_null(0).to_numpy(), known.to_numpy(), said)
    times = local - offsets
    if (known & offsets.is_null()).any():
        said = [*said, f"as {hints.timezone}" if hints.timezone else "as UTC (--timezone changes that)"]
        try:
            zoned = local.cast(pl.Datetime("ms")).dt.replace_time_zone(
                hints.timezone or "UTC", ambiguous="null", non_existent="null"
            )
        except pl.exceptions.PolarsError:
            raise UserError(f"--timezone {hints.timezone!r} is not a zone. Write one like Europe/Berlin.") from None
        times = times.fill_null(zoned.dt.epoch("ms"))
    return Stamps(times.fill_null(0).to_numpy(), known.to_numpy(), said, (known & times.is_null()).to_numpy())
