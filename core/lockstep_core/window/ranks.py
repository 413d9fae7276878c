"""Exact mid-ranks of a sliding window.

A rank is kept doubled and centred, r(t) = Σₛ sign(x(t) − x(s)) over the known cells of its column. That is an
integer, ties share it, and an unknown cell gets 0, the middle.
"""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from lockstep_core.arrays import Floats, round_up
from lockstep_core.jit import kernel

Ranks = NDArray[np.signedinteger]

# Slots come in whole cache lines of 16-bit ranks.
SLOT_MULTIPLE = 32


class RankWindow(ABC):
    """Ranks in a ring of slots, one row of slots per asset.

    At least `gap` empty slots, of rank 0, separate the newest bar from the oldest, so a product of ranks up
    to `gap` bars apart can run around the ring without joining the window's two ends.
    """

    def __init__(self, n_assets: int, window: int, gap: int = 0) -> None:
        self.window = window
        self.slots = round_up(window + gap, SLOT_MULTIPLE)
        self.bars = 0
        self._next = 0
        self._values = np.full((n_assets, self.slots), np.nan)
        self._ranks: Ranks = np.zeros((n_assets, self.slots), np.int16 if window <= 2**15 else np.int32)

    def extend(self, rows: Floats) -> None:
        # Sorting afresh costs about as much as this many slides.
        if len(rows) > 32:
            written = np.arange(self._next, self._next + len(rows))[-self.window :] % self.slots
            self._values[:, written] = rows[-self.window :].T
            self._advance(len(rows))
            self._values[:, (self._next + np.arange(self.slots - self.bars)) % self.slots] = np.nan
            self._rebuild()
            return
        for row in rows:
            self._slide(row, (self._next - self.window) % self.slots, self._next)
            self._advance(1)

    def _advance(self, count: int) -> None:
        self._next = (self._next + count) % self.slots
        self.bars = min(self.bars + count, self.window)

    def slots_in_order(self) -> NDArray[np.intp]:
        """The slot of each bar in the window, oldest first."""
        return np.arange(self._next - self.bars, self._next) % self.slots

    def ranks(self) -> Ranks:
        """Ranks as `[asset][slot]`; the next slide overwrites them."""
        return self._ranks

    @abstractmethod
    def _slide(self, row: Floats, leaving: int, entering: int) -> None:
        """Empty one slot and write `row` to another, which may be the same."""

    @abstractmethod
    def _rebuild(self) -> None:
        """Start again from the values."""


class ValueRanks(RankWindow):
    """Ranks of the values themselves."""

    def _slide(self, row: Floats, leaving: int, entering: int) -> None:
        _slide_ranks(self._values, self._ranks, row, leaving, entering)

    def _rebuild(self) -> None:
        write_ranks(self._values, self._ranks)


def known_first(series: Floats) -> NDArray[np.intp]:
    """The order that sorts each row, with its unknowns last."""
    # NumPy's vectorised sort is many times slower on a row that holds a NaN.
    return np.argsort(np.fmin(series, np.inf))


def write_ranks(series: Floats, ranks: Ranks) -> None:
    """Rank each row of `[asset][time]` data from nothing."""
    for start in range(0, len(series), 16):
        some = slice(start, start + 16)
        _rank_in_order(series[some], known_first(series[some]), ranks[some])


@kernel
def _rank_in_order(series: Floats, orders: NDArray[np.intp], ranks: Ranks) -> None:
    for asset in range(len(series)):
        x, order, r = series[asset], orders[asset], ranks[asset]
        known = len(x)
        while known and np.isnan(x[order[known - 1]]):
            known -= 1
            r[order[known]] = 0
        first = 0
        for end in range(1, known + 1):
            if end == known or x[order[end]] != x[order[first]]:
                for k in range(first, end):
                    r[order[k]] = first + end - known
                first = end


@kernel
def _slide_ranks(values: Floats, ranks: Ranks, row: Floats, leaving: int, entering: int) -> None:
    for asset in range(len(row)):
        x, r = values[asset], ranks[asset]
        old, new = x[leaving], row[asset]
        x[leaving] = np.nan
        r[leaving] = 0
        rank_of_new = np.int64(0)
        # Every comparison with NaN is false, which is all that unknown and empty cells need.
        for t in range(len(x)):
            above_new = np.int64(x[t] > new) - np.int64(x[t] < new)
            r[t] += above_new - np.int64(x[t] > old) + np.int64(x[t] < old)
            rank_of_new -= above_new
        x[entering] = new
        r[entering] = rank_of_new
