"""The protocol that every sliding-window engine follows, and its input checks."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lockstep_core.arrays import Floats

MAX_ASSETS = 2_000
MAX_WINDOW = 100_000

Result = TypeVar("Result")


class NotEnoughData(ValueError):
    """The window does not hold enough usable data for a sound result."""


class Engine(ABC, Generic[Result]):
    """Takes rows of log returns, NaN for unknown, and describes the last `window` of them.

    Rows may come in a pandas or polars frame. Its column names are kept as `assets`, and later frames must match.
    """

    assets: tuple[str, ...] | None = None

    def __init__(self, n_assets: int, window: int) -> None:
        if not 1 <= n_assets <= MAX_ASSETS:
            raise ValueError(f"n_assets is {n_assets:,}; it must be from 1 to {MAX_ASSETS:,}")
        if not 2 <= window <= MAX_WINDOW:
            raise ValueError(f"window is {window:,} bars; it must be from 2 to {MAX_WINDOW:,}")
        self.n_assets = n_assets
        self.window = window

    def update(self, row: ArrayLike) -> None:
        """Add one bar's returns."""
        # A row of a pandas frame has the assets as its index.
        labels = getattr(row, "index", None) if hasattr(row, "iloc") else None
        self._check_labels(labels)
        self.extend(np.asarray(row, dtype=np.float64)[np.newaxis])

    def extend(self, rows: ArrayLike) -> None:
        """Add several bars' returns, oldest first."""
        self._check_labels(getattr(rows, "columns", None))
        checked = np.ascontiguousarray(rows, dtype=np.float64)
        if checked.ndim != 2 or checked.shape[1] != self.n_assets:
            raise ValueError(f"each row needs {self.n_assets} returns; got rows of shape {checked.shape[1:]}")
        if np.isinf(checked).any():
            raise ValueError("a return is infinite, as from a price of zero; pass NaN for an unknown return")
        if len(checked):
            self._push(checked[-self.window :])

    def _check_labels(self, labels: Iterable[object] | None) -> None:
        if labels is None or len(names := tuple(map(str, labels))) != self.n_assets:
            return
        if self.assets is not None and names != self.assets:
            raise ValueError(f"the columns are {names}, but were {self.assets} before; keep them in one order")
        self.assets = names

    @abstractmethod
    def _push(self, rows: Floats) -> None:
        """Take from 1 to `window` checked rows, keeping no reference to them."""

    @abstractmethod
    def result(self) -> Result:
        """Describe the window as it stands, or raise `NotEnoughData`. Changes no later result."""
