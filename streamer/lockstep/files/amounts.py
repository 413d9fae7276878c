"""A CSV with a number for each asset: holdings, or market values."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from lockstep.errors import UserError
from lockstep.files import vocabulary as words
from lockstep.files.header import refuse_overruns
from lockstep.files.hints import Hints
from lockstep.files.names import asset_names
from lockstep.files.numbers import NumberReader, looks_like_number
from lockstep.files.opening import load
from lockstep.files.table import Table, delimited_table
from lockstep.files.vocabulary import find, plain
from lockstep.terminal import console

_ASSET = (*words.ASSET, "coinsymbol", "currency", "code", "name", "coinname", "stock")
_UNITS = ("units", "quantity", "qty", "holdings", "holding", "shares", "position", "total", "balance", "amount", "size")
_MONEY = re.compile(r"value|weight|percent|price|cost|worth|allocation|usd|eur|[%$€£]", re.IGNORECASE)
_CAPITALISATION = re.compile(r"marketcap|marketvalue|mcap|^cap(?!i)|capitali[sz]ation|^value")
_NOT_A_SIZE = re.compile(r"rank|change|diluted|dominance|percent|price|volume")


@dataclass(frozen=True)
class Amounts:
    table: Table
    asset_column: int
    column: int
    written: list[str]
    values: list[float]

    @classmethod
    def read(cls, path: Path, setting: str, column: str | None, hints: Hints) -> Self:
        holdings = setting == "holdings"
        table, asset = _rows_of_assets(delimited_table(load(path)))
        example = f'{setting} = {{ file = "{path.name}", '
        numbers = NumberReader(table, hints.decimal, f'Say which, as in {example}decimal = "point" }}.')
        chosen = _value_column(table, numbers, asset, column, holdings, f'{example}column = "NAME" }}')
        numbers.refuse_lost_marks([chosen] if holdings else [], "Type the amount again.")
        return cls(table, asset, chosen, table.text(asset).to_list(), numbers.strict(chosen, scaled=True).tolist())

    def rows(self, names: dict[str, str], blanks: bool) -> list[tuple[int, str, float]]:
        """Each row's number, asset and amount. `blanks` lets an asset have none."""
        table, rows = self.table, []
        for row, (written, value) in enumerate(zip(self.written, self.values, strict=True)):
            name = names[written].upper() if names[written].isalnum() else names[written]
            if np.isnan(value) and (blanks or not name):
                continue
            if not name:
                raise table.fault(row, self.column, "is for no asset. Name the asset, or delete the row.")
            if np.isnan(value):
                raise table.fault(row, self.column, f"is no amount of {name}. Fill it in, or delete the row.")
            rows.append((row, name, value))
        if not rows:
            title = table.title(self.column)
            raise UserError(f"{table.path} has no values in column {title}. Fill it in, or name another.")
        return rows


def read_sizes(path: Path, setting: str, column: str | None, hints: Hints) -> dict[str, float]:
    file, sizes = Amounts.read(path, setting, column, hints), dict[str, float]()
    for row, name, value in file.rows(asset_names(file.written), blanks=True):
        if value < 0:
            raise file.table.fault(row, file.column, "is negative, which a market value cannot be. Correct it.")
        if sizes.setdefault(name, value) != value:
            problem = "is listed twice, with different values. Delete one of its rows."
            raise file.table.fault(row, file.asset_column, problem)
    return sizes


def _rows_of_assets(table: Table) -> tuple[Table, int]:
    """The rows under the header, without blank ones and totals, and the column that names their assets."""
    head = table.head()
    headers = [
        (len(set(cells)), row)
        for row, cells in enumerate(head)
        if sum(map(bool, cells)) > 1 and find([plain(cell) for cell in cells], _ASSET) and not _has_number(cells)
    ]
    header = max(headers, key=lambda found: (found[0], -found[1]))[1] if headers else -1
    start = next((row for row in range(header + 1, len(head)) if _has_number(head[row]) and _has_name(head[row])), None)
    if start is None:
        raise UserError(f"{table.path} has no rows with an asset and a number. Write them as BTC,1.5, in UTF-8.")
    named = find([plain(name) for name in head[header]], _ASSET) if header >= 0 else []
    asset = named[0] if named else next(at for at, cell in enumerate(head[start]) if _has_name([cell]))
    # A row with an asset and a faulty number must be refused, not taken for a header or a row of units.
    first = next((row for row in range(header + 1, start) if re.fullmatch(r"[A-Z0-9]{2,5}", head[row][asset])), start)
    if header < 0:
        header = next((row for row in reversed(range(first)) if sum(map(bool, head[row])) > 1), -1)
    names = head[header] if header >= 0 else []
    table = replace(table.keep(np.arange(len(table)) >= first), names=names)
    if names:
        refuse_overruns(table)
    assets = table.text(asset)
    filled = sum((table.text(column) != "").to_numpy().astype(int) for column in range(table.width))
    totals = np.array([any(words.is_total(cell or "") for cell in row) for row in table.cells.rows()])
    notes = (filled == 1) & ~assets.str.contains(r"^[A-Za-z0-9]{2,10}$").to_numpy()
    repeated = assets.is_in([name for name in names[asset : asset + 1] if name]).to_numpy()
    totals &= np.array([not name or words.is_total(name) for name in assets])
    return table.keep((filled > 0) & ~totals & ~notes & ~repeated), asset


def _has_number(cells: list[str]) -> bool:
    return any(looks_like_number(cell.rstrip("KMBT%")) for cell in cells)


def _has_name(cells: list[str]) -> bool:
    return any(cell and not _has_number([cell]) for cell in cells)


def _value_column(
    table: Table, numbers: NumberReader, asset: int, wanted: str | None, holdings: bool, example: str
) -> int:
    names = [plain(name) for name in table.names] or [""] * table.width
    filled = [column for column in range(table.width) if column != asset and (table.text(column) != "").any()]
    figures = [column for column in filled if not numbers.is_text(column) and names[column] not in words.COUNTER]
    listed = ", ".join(table.title(column) for column in figures or filled)
    if wanted is not None:
        if not (found := find([name.strip().casefold() for name in table.names], [wanted.strip().casefold()])):
            raise UserError(f"{table.path} has no column {wanted!r}. Choose from {listed}.")
        return found[0]
    if holdings:
        likely = [column for column in find(names, _UNITS) if not _MONEY.search(table.names[column])]
        figures = [column for column in figures if not table.names or not _MONEY.search(table.names[column])]
        figures = [column for column in figures if names[column] != "asof"]
    else:
        figures = [column for column in figures if not _NOT_A_SIZE.search(names[column])]
        likely = [at for at, name in enumerate(names) if _CAPITALISATION.search(name) and not _NOT_A_SIZE.search(name)]
    choices = likely or figures
    if len(choices) == 1:
        return choices[0]
    dates = [re.search(r"(19|20)\d\d(\d\d){0,2}$", names[column]) for column in choices]
    if not holdings and choices and all(dates):
        latest = max(zip((date[0] for date in dates if date), choices, strict=True))[1]
        console.print(f"{table.path}: using the latest column, {table.title(latest)}. To choose, write {example}.")
        return latest
    what = "units held, not their value or weight" if holdings else "market values"
    fix = f"Name it, as in {example}" if table.names else "Add a header, and put quotes round numbers with commas"
    raise UserError(f"{table.path}: which column has the {what}? It has numbers in {listed}. {fix}.")
