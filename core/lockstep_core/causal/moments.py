"""The sums from which a vector autoregression is fitted."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from lockstep_core.arrays import Floats, Ints


@dataclass(frozen=True)
class Moments:
    """Sums over rows z(t), for a fit with p lags."""

    bars: int
    """Rows in the window, margins included."""
    products: Floats
    """[k][i][j] = Σₜ zᵢ(t) zⱼ(t + k), for k from 0 to p."""
    sums: Floats
    head: Floats
    """The first p rows in the sums."""
    tail: Floats
    """The last p rows in the sums."""
    margins: Floats | None = None
    """The window's first p and last p rows, if the sums leave them out.

    The fit uses those rows on one side only, and taking a huge one back out of a sum would cancel the rest.
    """

    def of(self, series: Ints) -> "Moments":
        """The moments of some of the series."""
        return Moments(
            self.bars,
            np.ascontiguousarray(self.products[:, series[:, np.newaxis], series]),
            self.sums[series],
            self.head.take(series, axis=1),
            self.tail.take(series, axis=1),
            None if self.margins is None else self.margins.take(series, axis=1),
        )


class MomentSource(Protocol):
    """Keeps the moments of a sliding window."""

    @property
    def bars(self) -> int: ...

    def extend(self, rows: Floats) -> None: ...

    def moments(self) -> Moments: ...
