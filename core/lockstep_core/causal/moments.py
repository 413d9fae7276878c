"""The sums from which a vector autoregression is fitted."""

from dataclasses import dataclass
from typing import Protocol

from lockstep_core.arrays import Floats


@dataclass(frozen=True)
class Moments:
    """Sums over a window of `bars` rows z(t), for a fit with p lags."""

    bars: int
    products: Floats
    """[k][i][j] = Σₜ zᵢ(t) zⱼ(t + k), for k from 0 to p."""
    sums: Floats
    head: Floats
    """The first p rows."""
    tail: Floats
    """The last p rows."""


class MomentSource(Protocol):
    """Keeps the moments of a sliding window."""

    @property
    def bars(self) -> int: ...

    def extend(self, rows: Floats) -> None: ...

    def moments(self) -> Moments: ...
