"""Has a slow index moved further than it usually does?"""

import math
from dataclasses import dataclass

from lockstep_core.engine import NotEnoughData
from lockstep_core.shifts.shift import Shift

SPAN = 24
_LEAST_BARS = 240
_MEMORY = 2_000


@dataclass
class Drift:
    """An index's distance from its own moving average, in units of that distance's usual size.

    It is built from bar-to-bar changes, so that a change which is no news, as when the index gets other members,
    can be left out without starting again.
    """

    last: float | None = None
    distance: float = 0.0
    usual: float = 0.0
    bars: int = 0

    def observe(self, value: float, comparable: bool = True) -> Shift:
        """A rise scores above zero."""
        if comparable and self.last is not None:
            self.distance = (self.distance + value - self.last) * (1 - 1 / SPAN)
        self.last, usual = value, self.usual
        self.bars += 1
        self.usual += (self.distance**2 - self.usual) / min(self.bars, _MEMORY)
        if self.bars <= _LEAST_BARS or not usual:
            raise NotEnoughData(f"needs {_LEAST_BARS} readings of a moving index, and has {self.bars - 1}")
        return Shift(self.distance / math.sqrt(usual), SPAN, value - self.distance, value)
