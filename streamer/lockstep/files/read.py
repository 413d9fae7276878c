"""Users' price files, of any kind that docs/files.md lists, as one panel of bars."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lockstep.bars.panel import Panel
from lockstep.errors import UserError
from lockstep.files.account import Account
from lockstep.files.align import align
from lockstep.files.formats import tables
from lockstep.files.hints import NO_HINTS, Hints
from lockstep.files.names import asset_names, name_in_path, own_name
from lockstep.files.opening import input_files
from lockstep.files.series import Sheet, read_sheet
from lockstep.files.table import NoTable, Table
from lockstep.wording import some_of


@dataclass(frozen=True)
class PricesRead:
    panel: Panel
    notes: list[str]
    """What was read, how, and what was left out, in plain sentences."""


def read_files(paths: Sequence[Path], hints: Hints = NO_HINTS, levels: Sequence[str] = ()) -> PricesRead:
    """`levels` are columns that are not prices: they keep their names, and may be zero or negative."""
    account, passed_over = Account(), list[str]()
    sheets, volumes = list[Sheet](), list[Sheet]()
    for file in input_files(paths, passed_over):
        try:
            for asset, table in tables(file):
                named = asset or name_in_path(file.stem, Path(file.path).absolute().parent.name)
                holds_volumes = bool(re.search(r"(?<![a-z])volumes?(?![a-z])", file.stem.lower()))
                sheet = read_sheet(table, named, hints, levels, account, zero_is_a_value=holds_volumes)
                (volumes if holds_volumes and sheet.wide else sheets).append(sheet)
        except NoTable as reason:
            if file.named:
                raise
            account.say(f"Passed over: {reason}")
            passed_over.append(file.path.name)
    if not sheets and volumes:
        sheets, volumes = volumes, []
    if not sheets:
        others = f", only {some_of(passed_over, 3)}" if passed_over else ""
        raise UserError(
            f"There is no price file in {some_of([str(path) for path in paths], 3)}{others}. "
            "Give CSV, Parquet, Feather or JSON files with times and prices."
        )
    if passed_over:
        account.say(f"Not price files, and so left out: {some_of(passed_over)}.")
    own = [series.asset for sheet in sheets if sheet.named_by_lockstep for series in sheet.series]
    names = asset_names((series.asset for sheet in sheets + volumes for series in sheet.series), levels, own)
    if renamed := [f"{written} is {name}" for written, name in names.items() if written != name]:
        account.say(f"Names: {some_of(renamed, 4)}.")
    sheets = [_renamed(sheet, names) for sheet in sheets]
    panel = _with_watchlists(align(sheets, hints, account), sheets, account)
    if volumes:
        _add_volumes(panel, [_renamed(sheet, names) for sheet in volumes], hints, account)
    return PricesRead(panel, account.sentences(panel))


def read_table(table: Table, hints: Hints, levels: Sequence[str] = ()) -> PricesRead:
    """A table that is already in memory. Its assets keep their names."""
    account = Account()
    sheets = [read_sheet(table, "price", hints, levels, account)]
    panel = _with_watchlists(align(sheets, hints, account), sheets, account)
    return PricesRead(panel, account.sentences(panel))


def _with_watchlists(panel: Panel, sheets: Sequence[Sheet], account: Account) -> Panel:
    """The assets of other files, given beside a live run's, are watched throughout."""
    spelled = {own_name(asset): asset for asset in panel.assets}
    added = [series.asset for sheet in sheets if not sheet.watchlists for series in sheet.series]
    lists = {
        time: tuple(dict.fromkeys((*(spelled.get(own_name(asset), asset) for asset in assets), *added)))
        for time, assets in sorted(change for sheet in sheets for change in sheet.watchlists.items())
    }
    if lists and (never := sorted(set(panel.assets).difference(*lists.values()))):
        account.say(f"On none of the lists in `watched`, so a replay leaves them out: {some_of(never)}.")
    return replace(panel, watchlists=lists)


def _renamed(sheet: Sheet, names: dict[str, str]) -> Sheet:
    return replace(sheet, series=[replace(series, asset=names[series.asset]) for series in sheet.series])


def _add_volumes(panel: Panel, sheets: Sequence[Sheet], hints: Hints, account: Account) -> None:
    """From wide tables whose file's name says that they hold volumes, in units of each asset."""
    volumes = align(sheets, hints, Account())
    _, rows, given = np.intersect1d(panel.times, volumes.times, return_indices=True)
    for column, asset in enumerate(panel.assets):
        if asset in volumes.assets:
            units = volumes.closes[given, volumes.assets.index(asset)]
            panel.traded[rows, column] = units * panel.closes[rows, column]
    account.say(f"Taken as volumes, in units of each asset: {some_of([sheet.table.path.name for sheet in sheets])}.")
