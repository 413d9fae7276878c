"""A ring buffer of rows."""

import numpy as np

from lockstep_core.arrays import Floats


class RingBuffer:
    """The newest `capacity` rows, readable as one contiguous array.

    Rows are written into slack behind the newest one and moved back when it runs out, so a read never
    copies and a write costs a few rows on average.

    >>> ring = RingBuffer(capacity=2, width=1)
    >>> ring.extend(np.array([[1.0], [2.0], [3.0]]))
    >>> ring.last().tolist()
    [[2.0], [3.0]]
    """

    def __init__(self, capacity: int, width: int) -> None:
        self.capacity = capacity
        self._rows = np.empty((capacity + capacity // 8 + 8, width))
        self._end = 0

    def __len__(self) -> int:
        return min(self._end, self.capacity)

    def append(self, row: Floats | float) -> None:
        self._make_room(1)
        self._rows[self._end] = row
        self._end += 1

    def extend(self, rows: Floats) -> None:
        rows = rows[-self.capacity :]
        self._make_room(len(rows))
        self._rows[self._end : self._end + len(rows)] = rows
        self._end += len(rows)

    def _make_room(self, count: int) -> None:
        if self._end + count > len(self._rows):
            kept = self.last(self.capacity - count)
            self._rows[: len(kept)] = kept
            self._end = len(kept)

    def last(self, count: int | None = None) -> Floats:
        """The newest `count` rows (or all), oldest first: a read-only view that the next write outdates."""
        count = len(self) if count is None else min(count, len(self))
        view = self._rows[self._end - count : self._end]
        view.setflags(write=False)
        return view
