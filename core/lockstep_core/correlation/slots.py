"""The window that the two sign correlations keep."""

import numpy as np

from lockstep_core.arrays import Floats
from lockstep_core.correlation.signs import WORD, table_of, words_for


class Slots:
    """A ring of bars as `[asset][slot]`, with a bit for each cell that is unknown. Their order does not matter."""

    def __init__(self, n_assets: int, window: int) -> None:
        self.window = window
        self.bars = 0
        self.next = 0
        self.table = table_of(np.broadcast_to(np.nan, (window, n_assets)))
        self.unknown = np.zeros((n_assets, words_for(window)), np.uint64)

    @property
    def words(self) -> int:
        """How many words of slots are in use."""
        return words_for(self.bars)

    def write(self, rows: Floats) -> None:
        """Take at most a window of rows, in place of the oldest."""
        before_wrap = self.window - self.next
        for part in (rows[:before_wrap], rows[before_wrap:]):
            if len(part):
                first, stop = self.next, self.next + len(part)
                self.table[:, first:stop] = part.T
                self.bars, self.next = max(self.bars, stop), stop % self.window
                self._mark_unknown(first // WORD, words_for(stop))

    def _mark_unknown(self, first: int, stop: int) -> None:
        holes = np.isnan(self.table[:, first * WORD : stop * WORD])
        holes[:, self.bars - first * WORD :] = False
        self.unknown[:, first:stop] = np.packbits(holes, axis=1, bitorder="little").view(np.uint64)
