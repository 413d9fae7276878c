"""Exact lagged products of sliding ranks.

A slide changes a third of all ranks or more, so patching the products costs as much as forming them anew.
They are formed anew, but only their low 32 bits, in 16-bit arithmetic, which is four times cheaper than
doubles. The high bits follow from the previous products whenever the ranks have provably moved too little to
shift a product by 2³¹. A few assets that moved more are done in 64 bits. If many did, BLAS does them all in
doubles, where integers of this size are exact too.
"""

import numpy as np

from lockstep_core.arrays import Floats, Ints, aligned_zeros, round_up
from lockstep_core.causal.moments import Moments
from lockstep_core.causal.tile import ROW_MULTIPLE, correct_products
from lockstep_core.jit import kernel
from lockstep_core.window.ranks import SLOT_MULTIPLE, Ranks, RankWindow

# Products are kept for stretches of about this many slots: a shorter stretch moves less, a longer one
# spends less time adding up vector lanes.
_STRETCH = 3072


class RankMoments:
    """The moments of a `RankWindow` whose gap is at least `lags`."""

    def __init__(self, window: RankWindow, lags: int) -> None:
        self._window = window
        self._lags = lags
        ranks = window.ranks()
        rows = round_up(len(ranks), ROW_MULTIPLE)
        stretches = -(-window.slots // _STRETCH)
        self._length = round_up(-(-window.slots // stretches), SLOT_MULTIPLE)
        # The ranks that each stretch's products describe, with the slots that its lags reach into.
        width = self._length + round_up(lags, SLOT_MULTIPLE)
        self._seen = aligned_zeros((stretches, rows, width), ranks.dtype)
        self._products = np.zeros((stretches, lags + 1, rows, rows), np.int64)

    @property
    def bars(self) -> int:
        return self._window.bars

    def extend(self, rows: Floats) -> None:
        self._window.extend(rows)

    def moments(self) -> Moments:
        ranks = self._window.ranks()
        self._refresh(ranks)
        slots = self._window.slots_in_order()
        return Moments(
            bars=self.bars,
            products=_add_stretches(self._products, len(ranks)),
            sums=np.zeros(len(ranks)),
            head=ranks[:, slots[: self._lags]].T.astype(np.float64),
            tail=ranks[:, slots[-self._lags :]].T.astype(np.float64),
        )

    def _refresh(self, ranks: Ranks) -> None:
        for stretch, (seen, products) in enumerate(zip(self._seen, self._products, strict=True)):
            start = stretch * self._length
            length = min(self._length, self._window.slots - start)
            moved = _copy_stretch(ranks, start, length, self._lags, seen)
            if not moved.any():
                continue
            # |Δ(Σ ab)| ≤ Σ|Δa|·max|b| + max|a|·Σ|Δb|, and no rank exceeds the bars in the window.
            restless = np.flatnonzero(2 * moved * self.bars >= 2**31)
            if ranks.dtype == np.int16 and len(restless) <= len(ranks) // 8:
                for lag in range(self._lags + 1):
                    correct_products(seen, length, lag, products[lag])
                    _form_in_full(seen, length, lag, restless, products[lag])
            else:
                exact = seen.astype(np.float64)
                for lag in range(self._lags + 1):
                    products[lag] = exact[:, :length] @ exact[:, lag : lag + length].T


@kernel
def _copy_stretch(ranks: Ranks, start: int, length: int, lags: int, seen: Ranks) -> Ints:
    """Copy a stretch and the `lags` slots after it. Returns each asset's Σ|change|."""
    changes = np.empty(len(ranks), np.int64)
    for asset in range(len(ranks)):
        new, old = ranks[asset, start : start + length], seen[asset]
        moved = np.int32(0)
        for t in range(length):
            moved = np.int32(moved + abs(np.int32(np.int32(new[t]) - np.int32(old[t]))))
            old[t] = new[t]
        for t in range(length, length + lags):
            rank = ranks[asset, (start + t) % ranks.shape[1]]
            moved = np.int32(moved + abs(rank - old[t]))
            old[t] = rank
        changes[asset] = moved
    return changes


@kernel
def _form_in_full(seen: Ranks, length: int, lag: int, assets: Ints, products: Ints) -> None:
    """The rows and columns of these assets, in 64 bits."""
    for asset in assets:
        early, late = seen[asset, :length], seen[asset, lag : lag + length]
        for other in range(len(seen)):
            others_early, others_late = seen[other, :length], seen[other, lag : lag + length]
            leading = following = 0
            for t in range(length):
                leading += early[t] * others_late[t]
                following += others_early[t] * late[t]
            products[asset, other], products[other, asset] = leading, following


@kernel
def _add_stretches(products: Ints, n_assets: int) -> Floats:
    total = np.zeros((products.shape[1], n_assets, n_assets))
    for lag in range(len(total)):
        for i in range(n_assets):
            for stretch in range(len(products)):
                for j in range(n_assets):
                    total[lag, i, j] += products[stretch, lag, i, j]
    for i in range(n_assets):
        for j in range(i):
            total[0, i, j] = total[0, j, i]
    return total
