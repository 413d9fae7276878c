"""A CSV of holdings, which may be dated."""

from collections import defaultdict
from pathlib import Path

from lockstep.assets.holdings import ALWAYS, Holdings, Statement
from lockstep.errors import UserError
from lockstep.files.amounts import Amounts
from lockstep.files.hints import Hints
from lockstep.files.names import held_names
from lockstep.files.stamps import read_stamps
from lockstep.files.table import Table
from lockstep.files.vocabulary import find, plain
from lockstep.terminal import console

_LIKE_AS_OF = ("asof", "asofdate")
_OTHER_DATES = ("date", "time", "timestamp", "datetime", "from", "since")


def read_holdings(path: Path, column: str | None, hints: Hints, shorten: bool) -> Holdings:
    """An asset's rows of one date are added up, as lots or wallets. `shorten` lets BTC-USD stand for the coin."""
    file = Amounts.read(path, "holdings", column, hints)
    table, titles = file.table, [plain(name) for name in file.table.names]
    dated = find([name.strip().lower() for name in table.names], ("as_of",))
    if file.asset_column in dated:
        raise UserError(f"{path} has dates and no assets. Write its rows as 2022-05-31,BTC,1.5.")
    rows = file.rows(held_names(list(zip(file.written, file.values, strict=True)), shorten), blanks=False)
    times = _times(table, dated[0], hints, [row for row, _, _ in rows]) if dated else [ALWAYS] * len(table)
    statements: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for row, name, units in rows:
        statements[times[row]][name] += units
    for other in () if dated else find(titles, (*_LIKE_AS_OF, *_OTHER_DATES))[:1]:
        _mind_other_dates(table, other, rows)
    return Holdings(tuple(Statement(time, dict(statements[time])) for time in sorted(statements)))


def _mind_other_dates(table: Table, column: int, rows: list[tuple[int, str, float]]) -> None:
    """Exports stamp their rows, and lots have the day of their purchase. Neither makes the holdings dated."""
    dates, title = table.text(column).to_list(), table.title(column)
    repeated = len({(name, dates[row]) for row, name, _ in rows}) > len({name for _, name, _ in rows})
    advice = "If each date lists the whole book, name that column as_of."
    if repeated and plain(table.names[column]) in _LIKE_AS_OF:
        raise UserError(f"{table.path} has an asset under several of {title}. {advice} If they are lots, name it date.")
    if len(set(dates)) > 1:
        console.print(f"{table.path}: all rows are added up as lots, whatever their {title}. {advice}")


def _times(table: Table, column: int, hints: Hints, needed: list[int]) -> list[int]:
    try:
        stamps = read_stamps(table, column, None, hints)
    except UserError as error:
        # Its advice is a command's option for price files.
        cause = str(error).partition("--")[0].rpartition(". ")[0] if "--" in str(error) else str(error).rstrip(".")
        setting = f'holdings = {{ file = "{table.path.name}", dates = "day-first" }}'
        raise UserError(f"{cause}. Write dates as 2022-05-31, or give their order, as in {setting}.") from None
    for row in needed:
        if not stamps.known[row]:
            raise table.fault(row, column, "is no date. Give every row one, as in 2022-05-31.")
    times: list[int] = stamps.times.tolist()
    return times
