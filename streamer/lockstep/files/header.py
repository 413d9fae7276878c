"""Where a text table's rows begin, and what its columns are called."""

import re
from dataclasses import replace
from unicodedata import normalize

import numpy as np
import polars as pl

from lockstep.files import vocabulary as words
from lockstep.files.numbers import looks_like_number
from lockstep.files.stamps import looks_like_time
from lockstep.files.table import NoTable, Table
from lockstep.files.vocabulary import plain

_CLOSES = {*words.ADJUSTED, *words.CLOSE}
_KNOWN = {*words.TIME, *_CLOSES, *words.PRICE, *words.ASSET}
_BOOLEANS = ("true", "false")


def under_header(table: Table) -> Table:
    """The rows of data, named by their header. Titles, notes and rows of units above them are dropped."""
    head = table.head()
    # A title may hold a date and a number, so a plain header near the top outranks what is above it.
    top = next((row for row, cells in enumerate(head[:10]) if _is_plain_header(cells)), 0)
    start = next((row for row in range(top, len(head)) if _begins_data(head, row)), None)
    if start is None:
        raise NoTable(
            f"{table.path} has no rows with a time and a price. Check that the export worked, and that it is UTF-8."
        )
    # Rows just above it that have a time are data too, whatever is in their other cells.
    timed = next((column for column, cell in enumerate(head[start]) if looks_like_time(cell)), None)
    while start and timed is not None and looks_like_time(head[start - 1][timed]):
        start -= 1
    table = _without_totals(table, head[start])
    filled = max(sum(map(bool, cells)) for cells in head[start : start + 3])
    above = [row for row in range(start) if _could_be_header(head[row], filled)]
    best = max(reversed(above), key=lambda row: _likeness(head[row]), default=None)
    if best is None:
        return _with_headerless_names(table.keep(np.arange(len(table)) >= start), head[start:])
    names, tickers, last = head[best], list[str](), best
    if levels := _two_levels(head, above):
        names, tickers, last = levels
    # A row of prices whose time is mistyped must be refused later, not dropped here.
    first = next((row for row in range(last + 1, start) if _has_figures(head[row])), start)
    body = replace(table.keep(np.arange(len(table)) >= first), names=names, tickers=tickers)
    refuse_overruns(body)
    return body


def _without_totals(table: Table, first_row: list[str]) -> Table:
    """A last row of sums, whose sum of epoch times may well pass for a time."""
    tail = table.cells.tail(10).cast(pl.String).rows()
    totals = [any(words.is_total(cell) and cell not in first_row for cell in row if cell) for row in tail]
    return (
        table.keep(np.append(np.ones(len(table) - len(tail), bool), np.logical_not(totals)))
        if sum(totals) == 1
        else table
    )


def _is_plain_header(cells: list[str]) -> bool:
    named = [cell for cell in cells if cell]
    has_values = any(looks_like_time(cell) or looks_like_number(cell) for cell in named)
    return len(named) > 1 and not has_values and any(plain(cell) in words.TIME for cell in named)


def _begins_data(head: list[list[str]], row: int) -> bool:
    cells = [cell for cell in head[row] if cell]
    if any(plain(cell) in words.TIME for cell in head[row][:2]):
        return False
    if len(following := head[row : row + 3]) == 3 and all(looks_like_time(cells[0]) for cells in following):
        return True
    if any(map(looks_like_time, cells)):
        return sum(looks_like_time(cell) or looks_like_number(cell) for cell in cells) > 1 and _has_figures(cells)
    # Times may be a spreadsheet's serial numbers. A header of numbered columns is not data.
    counting = cells == [str(number) for number in range(len(cells))]
    return bool(head[row][0]) and not counting and sum(map(looks_like_number, cells)) > 1


def _has_figures(cells: list[str]) -> bool:
    return any(map(looks_like_number, cells))


def _could_be_header(cells: list[str], filled: int) -> bool:
    named = [cell for cell in cells if cell]
    if any(map(looks_like_time, named)) or named == [str(number) for number in range(len(named))]:
        return False
    return len(named) + (not cells[0]) >= max(2, filled / 2)


def _likeness(cells: list[str]) -> tuple[int, int]:
    names = set(map(plain, cells)) - {""}
    return len(names & _KNOWN), len(names)


def _two_levels(head: list[list[str]], above: list[int]) -> tuple[list[str], list[str], int] | None:
    """Fields, tickers and the last header row of a pandas table with both in its columns, as yfinance saves."""
    for row in above:
        if row + 1 not in above:
            continue
        for fields, tickers in ((head[row], head[row + 1]), (head[row + 1], head[row])):
            closes = sum(plain(cell) in _CLOSES for cell in fields)
            repeated = len(set(fields)) < sum(map(bool, fields)) and closes > 1
            label = next(
                (at for at, cell in enumerate(tickers) if re.fullmatch("(ticker|symbol)s?", plain(cell))), None
            )
            # Under one asset's fields its ticker repeats. So may a currency, in a row of units.
            alone = fields is head[row] and len(set(tickers)) == 2 and bool(re.fullmatch(r"\w+-[A-Z]{3}", max(tickers)))
            if closes and (repeated or alone or label is not None):
                return ["time" if at == (label or 0) else name for at, name in enumerate(fields)], tickers, row + 1
    return None


def refuse_overruns(table: Table) -> None:
    """A row with more cells than the header has names has its prices in the wrong columns."""
    named = max(column for column, name in enumerate(table.names) if name)
    if named + 1 < table.width and table[named + 1].null_count() < len(table):
        over = np.flatnonzero(table.text(named + 1).str.contains(r"^[\d.,]+$").to_numpy())
        if len(over):
            raise table.fault(
                over[0],
                named + 1,
                "lies beyond the header's last column. Name that column, or put quotes round numbers with commas.",
            )


def _with_headerless_names(table: Table, head: list[list[str]]) -> Table:
    """Exchanges' archives have no header, but each is known by its shape."""
    rows = [row for row in head if any(row)]
    usual = rows[len(rows) // 2]
    width = max(column + 1 for row in rows for column, cell in enumerate(row) if cell)
    if width in (7, 8) and usual[6].lower() in _BOOLEANS and looks_like_time(usual[5]):
        names = ["id", "price", "size", "", "", "time"]  # Binance aggregate trades
    elif width in (6, 7) and usual[5].lower() in _BOOLEANS:
        names = ["id", "price", "size", "", "time"]  # Binance trades
    elif width == 7 and usual[3].lower() in ("buy", "sell"):
        names = ["time", "", "", "side", "price", "size"]  # freqtrade trades
    else:
        names = _time_and_asset(usual[:width])
        # Kraken's trades are a time, a price and a size, which only their uneven times tell from two assets' closes.
        traded = width - len(names) == 2 and _uneven([row[0] for row in rows])
        names += ["price", "size"] if traded else _figures([row[len(names) : width] for row in rows], table)
    return replace(table, names=(names + [""] * table.width)[: table.width])


def _time_and_asset(cells: list[str]) -> list[str]:
    names: list[str] = []
    for cell in cells:
        if re.fullmatch(r"\d\d?:\d\d(:\d\d)?", cell):
            names.append("time")
        elif "date" not in names and (looks_like_time(cell) or looks_like_number(cell)):
            names.append("date" if looks_like_time(cell) or len(cell) > 4 else "")
        elif cell and not looks_like_number(cell) and "symbol" not in names:
            names.append("symbol")
        else:
            break
    return names


def _uneven(times: list[str]) -> bool:
    gaps = np.diff(_floats(times))
    return 0 in gaps or 4 * len(set(gaps)) > max(len(gaps), 8)


def _figures(rows: list[list[str]], table: Table) -> list[str]:
    width = len(rows[0])
    if width == 1:
        return ["price"]
    candles = np.array([numbers for row in rows if len(numbers := _floats(row[:4])) == 4]).reshape(-1, 4)
    for order in ("open high low close", "low high open close", "open close high low"):
        names = order.split()
        high, low = candles[:, names.index("high")], candles[:, names.index("low")]
        fits = (high == candles.max(axis=1)) & (low == candles.min(axis=1)) & (high < 2 * low)
        if len(fits) and fits.mean() >= 0.8:
            # Kraken's API puts the mean price before the volume, and Binance's archives hold the quote volume.
            return names + {7: ["", "volume"], 11: ["volume", "", "quote volume"]}.get(width, ["volume"])
    raise NoTable(
        f"{table.place(table.lines[0])}: there is no header, and the columns are not an exchange's candles or trades. "
        "Add a first line that names them, such as time,BTC,ETH."
    )


def _floats(cells: list[str]) -> list[float]:
    """Near enough to compare within a row: the last mark is taken as the decimal one."""
    bare = (re.sub(r"[\s']|[.,](?=.*[.,])", "", normalize("NFKC", cell)).replace(",", ".") for cell in cells)
    return [float(cell) for cell in bare if re.fullmatch(r"\d+\.?\d*(e[+-]?\d+)?", cell, re.IGNORECASE)]
