"""Where a level stands among all its earlier values."""

import math
from dataclasses import dataclass, field

_BINS_PER_UNIT = 50


@dataclass
class Histogram:
    """Counts in bins 0.02 wide, so give it values of about unit range: a correlation, or a logarithm."""

    counts: dict[int, int] = field(default_factory=dict)

    def add(self, value: float) -> None:
        index = math.floor(value * _BINS_PER_UNIT)
        self.counts[index] = self.counts.get(index, 0) + 1

    def percentile(self, value: float) -> float | None:
        """From 0 to 100, taking values as evenly spread within a bin. None before the first value."""
        if not self.counts:
            return None
        index, part = divmod(value * _BINS_PER_UNIT, 1)
        below = sum(count for other, count in self.counts.items() if other < index)
        return 100 * (below + part * self.counts.get(int(index), 0)) / sum(self.counts.values())
