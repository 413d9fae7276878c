"""Exact mid-ranks of (x − x̄)², with x̄ the mean of the sliding window.

The mean moves on every bar and reorders most of the column, so these ranks cannot be patched. But over the
sorted values the squared deviation falls and then rises, and merging its two arms sorts it in one pass.
"""

import numpy as np
from numpy.typing import NDArray

from lockstep_core.arrays import Floats, Ints
from lockstep_core.jit import kernel, summing_kernel
from lockstep_core.window.ranks import Ranks, RankWindow, known_first

Slots = NDArray[np.uint32]

# Indices in the merge are unsigned, which spares numba's test for a negative index on every load.
_ONE = np.uint64(1)


class DeviationRanks(RankWindow):
    """Ranks of each value's squared distance from its column's mean over the known cells."""

    def __init__(self, n_assets: int, window: int, gap: int = 0) -> None:
        super().__init__(n_assets, window, gap)
        self._sorted = np.empty((n_assets, window))
        self._sorted_slots = np.empty((n_assets, window), np.uint32)
        self._known = np.zeros(n_assets, np.int64)
        self._merged = True

    def _slide(self, row: Floats, leaving: int, entering: int) -> None:
        _slide_sorted(self._values, self._sorted, self._sorted_slots, self._known, row, leaving, entering)
        self._ranks[:, leaving] = 0
        self._merged = False

    def _rebuild(self) -> None:
        for asset, values in enumerate(self._values):
            order = known_first(values)[: np.count_nonzero(values == values)]
            self._known[asset] = len(order)
            self._sorted_slots[asset, : len(order)] = order
            self._sorted[asset, : len(order)] = values[order]
        self._ranks[:] = 0
        self._merged = False

    def ranks(self) -> Ranks:
        if not self._merged:
            _rank_deviations(self._sorted, self._sorted_slots, self._known, self._ranks)
            self._merged = True
        return self._ranks


@kernel
def _slide_sorted(
    values: Floats, ordered: Floats, slots: Slots, known: Ints, row: Floats, leaving: int, entering: int
) -> None:
    for asset in range(len(row)):
        x, slot, count = ordered[asset], slots[asset], known[asset]
        old, new = values[asset, leaving], row[asset]
        values[asset, leaving] = np.nan
        values[asset, entering] = new
        # An unknown is treated as lying just past the end.
        hole = count
        if not np.isnan(old):
            hole = _count_below(x, count, old)
            while slot[hole] != leaving:
                hole += 1
            known[asset] -= 1
        place = known[asset]
        if not np.isnan(new):
            place = _count_below(x, count, new)
            place -= place > hole
            known[asset] += 1
        elif np.isnan(old):
            continue
        _move_hole(x, hole, place)
        _move_hole(slot, hole, place)
        x[place] = new
        slot[place] = entering


@kernel
def _count_below(ordered: Floats, count: int, value: float) -> int:
    low, high = 0, count
    while low < high:
        middle = (low + high) // 2
        if ordered[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _move_hole(cells: Floats | Slots, hole: int, place: int) -> None:
    for k in range(hole, place):
        cells[np.uint64(k)] = cells[np.uint64(k + 1)]
    for k in range(hole, place, -1):
        cells[np.uint64(k)] = cells[np.uint64(k - 1)]


@kernel
def _rank_deviations(ordered: Floats, slots: Slots, known: Ints, ranks: Ranks) -> None:
    squares = np.empty(ordered.shape[1])
    # Doubles that are not negative order as their bits do, and integers compare sooner.
    keys = squares.view(np.int64)
    order = np.empty(len(keys), np.uint32)
    first_tied = np.empty(len(keys), np.int32)
    for asset in range(len(known)):
        count = known[asset]
        if count == 0:
            continue
        x = ordered[asset]
        mean = _mean(x[:count])
        for k in range(count):
            squares[k] = (x[k] - mean) ** 2
        bottom = min(_count_below(x, count, mean), count - 1)
        while bottom > 0 and keys[bottom - 1] <= keys[bottom]:
            bottom -= 1
        _merge_arms(keys[:count], bottom, order)
        _write_mid_ranks(keys, order[:count], first_tied, slots[asset], ranks[asset])


@summing_kernel
def _mean(values: Floats) -> float:
    total = 0.0
    for k in range(len(values)):
        total += values[k]
    return total / len(values)


@kernel
def _merge_arms(keys: Ints, bottom: int, order: Slots) -> None:
    """Argsort keys that fall until their first minimum, at `bottom`, and then rise.

    The `size` smallest keys are a stretch, and the largest of them is at one of its ends. Each step waits
    on the one before, so four stretches are peeled side by side.
    """
    quarter = len(keys) // 4
    a = _start_of_smallest(keys, bottom, quarter)
    b = _start_of_smallest(keys, bottom, 2 * quarter)
    c = _start_of_smallest(keys, bottom, 3 * quarter)
    d = np.uint64(0)
    for last in range(len(keys) - 1, 4 * quarter - 1, -1):
        d = _peel(keys, order, d, last)
    for last in range(quarter - 1, -1, -1):
        a = _peel(keys, order, a, last)
        b = _peel(keys, order, b, last + quarter)
        c = _peel(keys, order, c, last + 2 * quarter)
        d = _peel(keys, order, d, last + 3 * quarter)


@kernel
def _start_of_smallest(keys: Ints, bottom: int, size: int) -> np.uint64:
    """Where `_peel`, working inwards from both ends, has got to when `size` keys are left."""
    low, high = max(0, bottom - size), min(bottom, len(keys) - size)
    while low < high:
        middle = (low + high) // 2
        if keys[middle] > keys[middle + size]:
            low = middle + 1
        else:
            high = middle
    return np.uint64(low)


@kernel
def _peel(keys: Ints, order: Slots, start: np.uint64, last: int) -> np.uint64:
    span = np.uint64(last)
    left = np.uint64(keys[start] > keys[start + span])
    order[span] = start + (span & (left - _ONE))
    return start + left


@kernel
def _write_mid_ranks(keys: Ints, order: Slots, first_tied: NDArray[np.int32], slots: Slots, ranks: Ranks) -> None:
    count = len(order)
    first, previous = 0, -1
    for k in range(count):
        key = keys[order[k]]
        first = max(first, k * (key != previous))
        first_tied[k] = first
        previous = key
    last, previous = count - 1, first
    for k in range(count - 1, -1, -1):
        first = first_tied[np.uint64(k)]
        last += (k - last) * (first != previous)
        previous = first
        ranks[slots[order[np.uint64(k)]]] = first + last + 1 - count
