"""Each asset's prices, taken out of a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from lockstep.bars.panel import Watchlists
from lockstep.files import vocabulary as words
from lockstep.files.account import Account
from lockstep.files.cadence import distinct
from lockstep.files.hints import Hints
from lockstep.files.layout import Layout, Quote, find_layout
from lockstep.files.numbers import NumberReader
from lockstep.files.stamps import read_stamps
from lockstep.files.table import NoTable, Table
from lockstep.files.vocabulary import plain
from lockstep.files.watched import read_watchlists
from lockstep_core.arrays import Bools, Floats, Ints

_KINDS = {"wide": "a column for each asset", "long": "assets named in column {asset}", "single": "one asset"}


@dataclass(frozen=True)
class Series:
    """The rows in which one asset has a price, in the file's order."""

    asset: str
    times: Ints
    closes: Floats
    traded: Floats
    lines: Ints

    def __len__(self) -> int:
        return len(self.times)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            parts[0].asset,
            np.concatenate([part.times for part in parts]),
            np.concatenate([part.closes for part in parts]),
            np.concatenate([part.traded for part in parts]),
            np.concatenate([part.lines for part in parts]),
        )

    def take(self, rows: Ints | Bools | slice) -> Self:
        return replace(
            self, times=self.times[rows], closes=self.closes[rows], traded=self.traded[rows], lines=self.lines[rows]
        )


@dataclass(frozen=True)
class Sheet:
    """What one table holds."""

    table: Table
    """Without its cells: it only names places."""
    series: list[Series]
    times: Ints
    """Every time in the table, priced or not, in order and once each."""
    may_be_trades: bool
    stamped_at_close: bool
    wide: bool
    watchlists: Watchlists
    named_by_lockstep: bool


def read_sheet(
    table: Table, asset: str, hints: Hints, levels: Sequence[str], account: Account, zero_is_a_value: bool = False
) -> Sheet:
    """`asset` names the prices of a table that does not name them itself."""
    layout = find_layout(table, NumberReader(table, hints.decimal), hints)
    stamps = read_stamps(table, layout.time, layout.clock, hints)
    usable = _rows_with_times(table, layout, stamps.known, account)
    if stamps.repeated_hour is not None and stamps.repeated_hour.any():
        account.count("Left out {:,} rows whose time a change of clocks skips or repeats", table, stamps.repeated_hour)
        usable &= ~stamps.repeated_hour
    table, times = table.keep(usable), stamps.times[usable]
    if not len(table):
        raise NoTable(f"{table.path} has no rows with a time and a price. Check that the export worked.")
    numbers = NumberReader(table, hints.decimal)
    numbers.refuse_lost_marks([quote.close for quote in layout.quotes], _way_round(table, layout))
    kept = {level.casefold() for level in levels}
    series = []
    for quote in layout.quotes:
        closes = numbers.strict(quote.close)
        for name, rows in _assets(table, layout, quote.asset or asset, ~np.isnan(closes)):
            if name.casefold() not in kept and not (zero_is_a_value and layout.kind == "wide"):
                rows = _positive(table, quote, closes, rows, account)
            series.append((name, quote, closes, rows))
    sheet = Sheet(
        replace(table, cells=pl.DataFrame()),
        _with_volumes(table, numbers, times, series, layout, account),
        distinct(times),
        layout.may_be_trades,
        hints.stamps == "close" if hints.stamps else plain(table.names[layout.time]) in words.CLOSE_TIME,
        layout.kind == "wide",
        {} if layout.watched is None else read_watchlists(table, layout.watched, times),
        layout.named_by_lockstep,
    )
    account.describe(table, _description(table, layout, stamps.said))
    return sheet


def _rows_with_times(table: Table, layout: Layout, known: Bools, account: Account) -> Bools:
    """Blank rows, repeated headers and a footer are passed over. Any other row without a time is refused."""
    if known.all():
        return known.copy()
    others = table.keep(~known)
    written = others.text(layout.time)
    priced = np.zeros(len(others), bool)
    for quote in layout.quotes:
        priced |= others.text(quote.close).str.contains(r"^\W{0,3}\d[\d\W]*([eE][+-]?\d+)?$").to_numpy()
    priced &= (written != table.names[layout.time]).to_numpy() | (written == "").to_numpy()
    last = table.lines[known][-1] if known.any() else np.iinfo(np.int64).max
    footer = priced & (others.lines > last) & ~written.str.contains(r"^\d|\d{4}").to_numpy()
    if (bad := priced & ~footer).any():
        raise others.fault(
            int(bad.argmax()),
            layout.time,
            "is not a time. Correct it, as 2021-05-19 13:00, or name another column with --time-column.",
        )
    account.count("Left out {:,} rows below the data that have no time", others, footer)
    return known.copy()


def _way_round(table: Table, layout: Layout) -> str:
    used = table.names[layout.quotes[0].close]
    spare = [name for name in table.names if name != used and plain(name) in words.CLOSE + words.PRICE]
    again = "Download the file again and do not save it from a spreadsheet"
    return f"{again}, or use --price-column {spare[0]} if that column is sound." if spare else f"{again}."


def _assets(table: Table, layout: Layout, asset: str, priced: Bools) -> list[tuple[str, Ints]]:
    rows = np.flatnonzero(priced)
    if layout.asset is None:
        return [(asset, rows)]
    named = pl.DataFrame({"asset": table.text(layout.asset).gather(rows), "row": rows})
    groups = named.group_by("asset").agg("row").sort("asset")
    found = {name: rows.to_numpy() for name, rows in zip(groups["asset"], groups["row"], strict=True)}
    if "" in found:
        raise table.fault(found[""][0], layout.asset, "names no asset. Fill it in, or delete the row.")
    return list(found.items())


def _positive(table: Table, quote: Quote, closes: Floats, rows: Ints, account: Account) -> Ints:
    negative = rows[closes[rows] < 0]
    if 5 * len(negative) > len(rows) > 4:
        raise table.fault(
            negative[0],
            quote.close,
            "is negative, like many in its column: these look like returns. Give prices, or list the column "
            "under `members.levels` in the config.",
        )
    account.count("Took {:,} prices of zero or less as unknown", table, rows[closes[rows] <= 0])
    return rows[closes[rows] > 0]


def _with_volumes(
    table: Table,
    numbers: NumberReader,
    times: Ints,
    found: list[tuple[str, Quote, Floats, Ints]],
    layout: Layout,
    account: Account,
) -> list[Series]:
    series = []
    from_yahoo = bool(table.tickers or {*map(plain, table.names)} & {"adjclose", "dividends"})
    extras: dict[Quote, tuple[Floats, Bools]] = {}
    for name, quote, closes, rows in found:
        if quote not in extras:
            volumes = np.full(len(table), np.nan) if quote.volume is None else numbers.lenient(quote.volume)
            extras = {quote: (np.where(volumes >= 0, volumes, np.nan), _absurd(table, numbers, quote, closes))}
            account.count("Took {:,} closes far outside their own high and low as unknown", table, extras[quote][1])
            if layout.kind != "wide":
                account.count("{:,} rows have no price", table, np.isnan(closes))
        volumes, absurd = extras[quote]
        rows = rows[~absurd[rows]]
        volume = volumes[rows]
        # Yahoo gives a coin's volume in dollars, and a share's in shares.
        is_value = quote.volume_is_value or (from_yahoo and name.upper().endswith("-USD"))
        traded = volume if is_value else volume * closes[rows]
        series.append(Series(name, times[rows], closes[rows], traded, table.lines[rows]))
    return series


def _absurd(table: Table, numbers: NumberReader, quote: Quote, closes: Floats) -> Bools:
    """Closes that are out by a factor, as when a row is cut short or a decimal mark moves."""
    if quote.high is None or quote.low is None:
        return np.zeros(len(closes), bool)
    high, low = numbers.lenient(quote.high), numbers.lenient(quote.low)
    absurd: Bools = (low > 0) & (high >= low) & (closes > 0) & ((closes > 5 * high) | (5 * closes < low))
    if absurd.sum() > max(2, len(closes) / 50):
        problem = "is far outside its row's high and low, like many others. Download the file again."
        raise table.fault(int(absurd.argmax()), quote.close, problem)
    return absurd


def _description(table: Table, layout: Layout, said: list[str]) -> str:
    asset = "" if layout.asset is None else table.title(layout.asset)
    parts = [
        _KINDS[layout.kind].format(asset=asset),
        " ".join([f"times from column {table.title(layout.time)}", *said]),
    ]
    if layout.kind != "wide" or table.tickers:
        parts.append(f"prices from column {table.title(layout.quotes[0].close)}")
    if layout.watched is not None:
        parts.append(f"the live run's lists of assets from column {table.title(layout.watched)}")
    if layout.text_columns:
        parts.append(f"left out the text in column {', '.join(layout.text_columns[:8])}")
    return "; ".join(parts)
