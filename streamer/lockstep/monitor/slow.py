"""The slow lane: work too heavy for every bar, done on a copy of the window. It never feeds a detector."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

Result = TypeVar("Result")


@dataclass
class SlowTask(Generic[Result]):
    """Falls due whenever bar time passes a multiple of `every`."""

    name: str
    every: int
    prepare: Callable[[int], Callable[[], Result]]
    """Given the bar's time, which is also the seed, copies what it needs and returns a pure function.

    The result should carry that time and the assets that it describes, since it is shown on later bars.
    """
    latest: Result | None = None
    started_for: int | None = None

    def due(self, time: int) -> bool:
        return self.started_for is None or time // self.every > self.started_for // self.every


@dataclass(frozen=True)
class SlowJob:
    """One run of a task. `run` may be called on any thread."""

    name: str
    run: Callable[[], object]
