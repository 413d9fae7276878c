"""Kendall's tau-b of a sliding window.

A slide changes a pair's count only through the comparisons of the bar that leaves and of the bar that enters. The
counts are integers, so they never drift.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lockstep_core.arrays import Floats, Ints
from lockstep_core.correlation import signs
from lockstep_core.correlation.signs import BATCH_WORDS, WORD, Bits, Table
from lockstep_core.correlation.slots import Slots
from lockstep_core.jit import kernel

# Counting afresh costs about one slide for every this many bars in the window.
_BARS_PER_SLIDE = 6

# A bar's influence is judged against at most this many others. That adds about 2% to a resampled variance.
_REFERENCE_BARS = 512


class Kendall:
    order = 2

    def __init__(self, n_assets: int, window: int) -> None:
        self._slots = Slots(n_assets, window)
        self._scores = signs.blank_counts(n_assets)
        """Concordant less discordant pairs of bars."""
        self._untied = signs.blank_counts(n_assets)
        """[j][i] is the pairs of bars that are known for j, and known and not tied for i."""
        self._leaving, self._entering = (signs.blank_bits(n_assets, signs.words_for(window)) for _ in range(2))

    def extend(self, rows: Floats) -> None:
        if (len(rows) - 1) * _BARS_PER_SLIDE > self._slots.bars:
            self._slots.write(rows)
            self._recount()
        else:
            for row in rows:
                self._slide(row)

    def _slide(self, row: Floats) -> None:
        slots = self._slots
        words, old = slots.words, slots.table[:, slots.next].copy()
        signs.pack_swap(slots.table, slots.next, row.copy(), words, self._leaving, self._entering)
        for bits, values, weight in ((self._leaving, old, -1), (self._entering, row, 1)):
            self._count(bits, words, values, weight)
        slots.write(row[np.newaxis])

    def _count(self, bits: Bits, words: int, values: Floats, weight: int) -> None:
        before = self._scores.diagonal().copy()
        signs.add_products(bits, words, weight, self._scores)
        nonzero = np.abs(self._scores.diagonal() - before)
        signs.add_nonzero_beside(bits, words, nonzero, self._slots.unknown, weight * (values == values), self._untied)

    def _recount(self) -> None:
        slots = self._slots
        ranks = _dense_ranks(slots.table)
        bits = signs.blank_bits(len(ranks), BATCH_WORDS)
        self._scores[:] = 0
        # Bars that share a word meet twice, once from each side; all others meet once and count double.
        for word in range(slots.words):
            own = (word * WORD, (word + 1) * WORD)
            signs.add_comparisons(ranks, own, ranks, (0, word), 2, bits, self._scores)
            signs.add_comparisons(ranks, own, ranks, (word, word + 1), 1, bits, self._scores)
        self._scores //= 2
        _count_untied(ranks, slots.bars, self._untied)

    def matrix(self) -> Floats:
        return signs.normalised(self._scores, self._untied, len(self._slots.table))

    @staticmethod
    def block_products(rows: Floats, cuts: Ints) -> Iterator[Floats]:
        """Tau is a mean over pairs of bars, so to first order each bar moves it by twice its own mean comparison."""
        n_assets = rows.shape[1]
        ranks = _dense_ranks(signs.table_of(rows))
        chosen = np.linspace(0, len(rows) - 1, min(len(rows), _REFERENCE_BARS)).round().astype(int)
        reference = signs.table_of(ranks[:, chosen].T, np.float32)
        bits, words = signs.blank_bits(n_assets, BATCH_WORDS), (0, signs.words_for(len(chosen)))
        for block in pairwise(cuts.tolist()):
            counts = signs.blank_counts(n_assets)
            signs.add_comparisons(ranks, block, reference, words, 1, bits, counts)
            yield signs.mirrored(counts, n_assets).astype(np.float64)


def _dense_ranks(table: Table) -> NDArray[np.float32]:
    """Whole numbers in the order of the values, NaN kept. They compare twice as fast."""
    ranks = signs.table_of(np.broadcast_to(np.nan, table.T.shape), np.float32)
    for values, out in zip(table, ranks, strict=True):
        out[:] = np.where(np.isnan(values), np.nan, np.unique(values, return_inverse=True)[1])
    return ranks


@kernel
def _count_untied(ranks: NDArray[np.float32], bars: int, untied: Ints) -> None:
    n_assets = len(ranks)
    sizes = np.zeros((n_assets, bars), np.int32)
    known, everywhere = np.zeros(n_assets, np.int64), np.zeros(n_assets, np.int64)
    for i in range(n_assets):
        for slot in range(bars):
            if ranks[i, slot] == ranks[i, slot]:
                everywhere[i] += known[i] - sizes[i, int(ranks[i, slot])]
                sizes[i, int(ranks[i, slot])] += 1
                known[i] += 1
    holes = np.empty(bars, np.int64)
    for j in range(n_assets):
        count = 0
        for slot in range(bars):
            if ranks[j, slot] != ranks[j, slot]:
                holes[count] = slot
                count += 1
        # Take j's unknown bars out of each asset one by one, then put them back.
        for i in range(n_assets):
            left, pairs = known[i], everywhere[i]
            for hole in range(count):
                rank = ranks[i, holes[hole]]
                if rank == rank:
                    pairs -= left - sizes[i, int(rank)]
                    sizes[i, int(rank)] -= 1
                    left -= 1
            untied[j, i] = pairs
            for hole in range(count):
                rank = ranks[i, holes[hole]]
                if rank == rank:
                    sizes[i, int(rank)] += 1
