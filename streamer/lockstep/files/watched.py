"""The column in which `lockstep prices` says which assets a live monitor watched, on each bar where that changed."""

import json
from collections.abc import Sequence

import msgspec
import numpy as np

from lockstep.bars.panel import Watchlists
from lockstep.files.table import Table
from lockstep.files.vocabulary import plain
from lockstep_core.arrays import Ints

WATCHED = "watched"


def as_cell(assets: Sequence[str]) -> str:
    return json.dumps(assets, separators=(",", ":"))


def watched_column(table: Table) -> int | None:
    named = (column for column, name in enumerate(table.names) if plain(name) == WATCHED)
    return next((column for column in named if table.text(column).str.starts_with("[").any()), None)


def read_watchlists(table: Table, column: int, times: Ints) -> Watchlists:
    cells, lists = table.text(column), {}
    for row in np.flatnonzero((cells != "").to_numpy()).tolist():
        try:
            lists[int(times[row])] = msgspec.json.decode(cells[row], type=tuple[str, ...])
        except msgspec.DecodeError:
            problem = 'is not a list such as ["BTC","ETH"]. Correct it, or delete the column.'
            raise table.fault(row, column, problem) from None
    return lists
