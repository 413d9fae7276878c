"""Which of a table's columns are times, assets, closes and volumes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from lockstep.errors import UserError
from lockstep.files import vocabulary as words
from lockstep.files.hints import Hints
from lockstep.files.numbers import NumberReader, looks_like_number
from lockstep.files.stamps import is_rounded, looks_like_time
from lockstep.files.table import HEAD_ROWS, NoTable, Table
from lockstep.files.vocabulary import find, plain
from lockstep.files.watched import watched_column

_LETTERS = {"o": "open", "h": "high", "l": "low", "c": "close", "v": "volume"}
_TRADED = re.compile("(.+)" + re.sub("[ _]", "[ _-]", words.TRADED_SUFFIX), re.IGNORECASE)
_FIELD = r"adj[ ._]?close|adjusted|close|price|open|high|low|volume"


@dataclass(frozen=True)
class Quote:
    """The columns that describe one price."""

    close: int
    asset: str | None = None
    high: int | None = None
    low: int | None = None
    volume: int | None = None
    volume_is_value: bool = False


@dataclass(frozen=True)
class Layout:
    kind: Literal["wide", "long", "single"]
    time: int
    clock: int | None
    """A column with the time of day, where `time` has only the date."""
    asset: int | None
    quotes: list[Quote]
    may_be_trades: bool = False
    text_columns: Sequence[str] = ()
    watched: int | None = None
    """The column of a live run's watchlists."""
    named_by_lockstep: bool = False


def find_layout(table: Table, numbers: NumberReader, hints: Hints) -> Layout:
    watched = watched_column(table)
    layout = _layout(table, numbers, hints, watched)
    return layout if watched is None else replace(layout, watched=watched, named_by_lockstep=True)


def _layout(table: Table, numbers: NumberReader, hints: Hints, watched: int | None) -> Layout:
    names = [plain(name) for name in table.names]
    if set("ohlc") <= set(names) and len(names) < 16:
        names = [_LETTERS.get(name, name) for name in names]
    time, clock = _time_columns(table, names, hints)
    rest = [column for column in range(table.width) if column not in (time, clock, watched)]
    if not hints.price_column and (quotes := _closes_with_traded_values(table, rest)):
        remarks = [table.title(quote.close) for quote in quotes if numbers.is_text(quote.close)]
        quotes = [quote for quote in quotes if table.title(quote.close) not in remarks]
        return Layout("wide", time, clock, None, quotes, text_columns=remarks, named_by_lockstep=True)
    if not hints.price_column and (quotes := _quotes_by_asset(table, rest)):
        return Layout("wide", time, clock, None, quotes)
    fields = {column: names[column] for column in rest}
    asset = _asset_column(table, [fields.get(column, "") for column in range(table.width)], numbers, hints)
    chosen = _named(table, hints.price_column, "--price-column")
    if quote := _quote(table, fields, chosen):
        kind: Literal["long", "single"] = "single" if asset is None else "long"
        return Layout(kind, time, clock, asset, [quote], may_be_trades=not find(names, words.HIGH + words.CLOSE))
    if sum(bool(find(names, group)) for group in (words.OPEN, words.HIGH, words.LOW, words.VOLUME)) > 2:
        raise UserError(f"{table.path} has candles but no column of closes. {_choose(table, rest)}")
    rest = [column for column in rest if column != asset and not _is_bookkeeping(table, column, names[column])]
    text = [column for column in rest if numbers.is_text(column)]
    priced = [column for column in rest if column not in text]
    if not priced:
        raise NoTable(f"{table.path} has times but no column of prices. Check that it is the right file.")
    if asset is not None and _sample(table, asset, len(table)).n_unique() > (len(priced) > 1):
        if len(priced) > 1:
            raise UserError(f"{table.path} has a row for each asset, but no column of closes. {_choose(table, priced)}")
        return Layout("long", time, clock, asset, [Quote(priced[0])])
    if _are_candles(numbers, priced):
        raise UserError(f"{table.path} holds one asset's candles under unfamiliar names. {_choose(table, priced)}")
    if unnamed := [column for column in priced if not table.names[column]]:
        raise UserError(f"{table.path}: column {unnamed[0] + 1} has numbers but no name. Name its asset, or delete it.")
    if len(priced) == 1 and names[priced[0]] in ("value", "rate", "mid"):
        return Layout("single", time, clock, None, [Quote(priced[0])])
    assets = [table.names[column].strip() for column in priced]
    if all(parts := [_asset_and_field(asset) for asset in assets]):
        assets = [part[0] for part in parts if part]
    quotes = [Quote(column, asset) for column, asset in zip(priced, assets, strict=True)]
    return Layout("wide", time, clock, None, quotes, text_columns=[table.title(column) for column in text])


def _sample(table: Table, column: int, rows: int = HEAD_ROWS) -> pl.Series:
    cells = table[column].drop_nulls().head(rows).cast(pl.String).str.strip_chars(' "')
    return cells.filter(cells != "")


def _named(table: Table, name: str | None, option: str) -> int | None:
    if name is None:
        return None
    for spell in (str.strip, plain):
        if spell(name) in (names := [spell(written) for written in table.names]):
            return names.index(spell(name))
    listed = ", ".join([name for name in table.names if name][:20])
    raise UserError(f"{table.path} has no column {name!r} for {option}. Choose from {listed}.")


def _choose(table: Table, columns: list[int]) -> str:
    listed = ", ".join([table.names[column] for column in columns if table.names[column]][:12])
    return f"Name the close with --price-column: one of {listed}."


def _holds_times(table: Table, column: int, counts: bool = True) -> bool:
    if isinstance(table[column].dtype, pl.Date | pl.Datetime):
        return True
    cells = _sample(table, column, 9).to_list()
    return 2 * sum(looks_like_time(cell) and (counts or not looks_like_number(cell)) for cell in cells) > len(cells)


def _holds_clocks(table: Table, column: int) -> bool:
    cells = _sample(table, column, 9)
    return 2 * cells.str.contains(r"^\d\d?:\d\d(:\d\d([.,]\d+)?)?\s*([AaPp][Mm])?$").sum() > len(cells)


def _time_columns(table: Table, names: list[str], hints: Hints) -> tuple[int, int | None]:
    time = _named(table, hints.time_column, "--time-column")
    if time is None:
        named = [column for column in find(names, words.TIME) if not _holds_clocks(table, column)]
        by_name = (column for column in named if _holds_times(table, column))
        by_content = (column for column in range(table.width) if _holds_times(table, column, counts=column == 0))
        found = list(by_name) or [column for column in [next(by_content, None)] if column is not None]
        # Only a name can tell a spreadsheet's serial days from prices.
        found = found or [column for column in named if len(names[column]) > 2]
        if not found:
            raise NoTable(f"{table.path} has no column of times. Add one, or name it with --time-column.")
        time = min(found, key=lambda column: (is_rounded(_sample(table, column)), _is_date(table, column)))
        if names[time] in words.CLOSE_TIME or not _holds_times(table, time):
            time = found[0]
    beside = [column for column in (time + 1, time - 1) if 0 <= column < table.width and _holds_clocks(table, column)]
    return time, beside[0] if beside and _is_date(table, time) else None


def _is_date(table: Table, column: int) -> bool:
    """Whether it has no time of day, as a day's label beside a column of whole times has not."""
    return not _sample(table, column).str.contains(r":|^\d{9}|\d[eE]|[AP]M$").any()


def _asset_column(table: Table, names: list[str], numbers: NumberReader, hints: Hints) -> int | None:
    if hints.asset_column:
        return _named(table, hints.asset_column, "--asset-column")
    for column in find(names, words.ASSET + words.VAGUE_ASSET):
        sure = names[column] in words.ASSET
        if numbers.is_text(column):
            if sure or names[column] == "name" or _sample(table, column, len(table)).n_unique() > 1:
                return column
        elif names[column] in ("symbol", "ticker", "code") and len(_sample(table, column)):
            return column
    return None


def _quote(table: Table, fields: dict[int, str], close: int | None = None, asset: str | None = None) -> Quote | None:
    columns, names = list(fields), list(fields.values())

    def best(group: Sequence[str]) -> int | None:
        found = [columns[at] for at in find(names, group)]
        return next((column for column in found if len(_sample(table, column))), None)

    close = best(words.ADJUSTED + words.CLOSE + words.PRICE) if close is None else close
    if close is None:
        return None
    # CryptoDataDownload names a volume after each side of the pair.
    sides = [column for column, name in fields.items() if re.fullmatch("volume[a-z0-9]{2,8}", name)]
    value = best(words.QUOTE_VOLUME)
    if value is None and len(sides) == 2:
        value = next((side for quote in ("usd", "eur", "btc") for side in sides[::-1] if quote in fields[side]), None)
    volume = best(words.VOLUME + words.SIZE) if value is None else value
    adjusted = fields.get(close) in words.ADJUSTED
    high, low = (None, None) if adjusted else (best(words.HIGH), best(words.LOW))
    return Quote(close, asset, high, low, volume, value is not None or best(words.MARKET_VALUE) is not None)


def _asset_and_field(name: str) -> tuple[str, str] | None:
    """As in BTC_close, Close BTC and ('Close', 'BTC')."""
    name = re.sub(r"""^\(['"](.*)['"], ['"](.*)['"]\)$""", r"\1 \2", name.strip())
    for pattern in (rf"(?P<field>{_FIELD})[ ._:-](?P<asset>.+)", rf"(?P<asset>.+?)[ ._:-](?P<field>{_FIELD})"):
        if match := re.fullmatch(pattern, name, re.IGNORECASE):
            return match["asset"], plain(match["field"])
    return None


def _closes_with_traded_values(table: Table, columns: list[int]) -> list[Quote]:
    """The quotes of a wide table as `lockstep download` writes it, from which columns may since have been deleted."""
    names = {column: table.names[column].strip() for column in columns if table.names[column].strip()}
    traded = ((column, _TRADED.fullmatch(name)) for column, name in names.items())
    volumes = {match[1].casefold(): column for column, match in traded if match}
    quotes = [
        Quote(column, name, volume=volumes.get(name.casefold()), volume_is_value=True)
        for column, name in names.items()
        if column not in volumes.values() and not _is_bookkeeping(table, column, plain(name))
    ]
    return quotes if any(quote.volume is not None for quote in quotes) else []


def _quotes_by_asset(table: Table, columns: list[int]) -> list[Quote]:
    """The quotes of a table that has several fields for each of its assets."""
    groups: dict[str, dict[int, str]] = defaultdict(dict)
    if table.tickers:
        for column in columns:
            if table.tickers[column]:
                groups[table.tickers[column]][column] = plain(table.names[column])
    elif not find([plain(name) for name in table.names], words.CLOSE + words.PRICE):
        for column in columns:
            if parts := _asset_and_field(table.names[column]):
                groups[parts[0]][column] = parts[1]
        if all(len(fields) == 1 for fields in groups.values()):
            return []
    return [quote for asset, fields in groups.items() if (quote := _quote(table, fields, asset=asset))]


def _is_bookkeeping(table: Table, column: int, name: str) -> bool:
    """An unnamed empty column, a second column of times, or row numbers."""
    cells = _sample(table, column, 20) if not name or name in words.TIME + words.COUNTER else None
    if cells is None:
        return False
    if name in words.TIME:
        return _holds_times(table, column)
    counts = cells.cast(pl.Int64, strict=False)
    return (not name and not len(cells)) or (
        len(cells) > 1 and not counts.has_nulls() and bool((counts.diff().abs() == 1).all())
    )


def _are_candles(numbers: NumberReader, columns: list[int]) -> bool:
    """Whether four neighbours behave as an open, a close and the two prices that bound them."""
    if not 4 <= len(columns) <= 8:
        return False
    values = np.column_stack([numbers.lenient(column) for column in columns])
    for first in range(len(columns) - 3):
        four = values[:, first : first + 4]
        four = four[~np.isnan(four).any(axis=1)]
        if len(four) < 10:
            continue
        low, one, other, high = four[:, np.argsort(four.sum(axis=0))].T
        bounded = (low == four.min(axis=1)).all() and (high == four.max(axis=1)).all()
        carried = min(np.median(np.abs(one[1:] - other[:-1])), np.median(np.abs(other[1:] - one[:-1])))
        if bounded and (one > other).any() and (one < other).any() and carried < np.median(np.abs(one - other)) / 2:
            return True
    return False
