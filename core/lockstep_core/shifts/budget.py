"""A threshold from an alarm budget and the alarms so far."""

import math
from dataclasses import dataclass
from typing import NamedTuple

# The shipped tail counts for as much as this many alarms.
_PRIOR_ALARMS = 5.0
# The past fades over this many budget intervals.
_MEMORY = 72
# Below this share of the tail's level, or above this rate, an alert would hardly ever resolve.
_LEAST_LEVEL, _FEWEST_BARS = 0.7, 200


class Tail(NamedTuple):
    """How often a score raises an alarm: once in 1,000 bars at `level`, and e times more rarely for each `slope`."""

    level: float
    slope: float
    aim: float = 0.6
    """The share of a budget to spend. Alarms that come at random would overspend all of it every other year."""
    excess: tuple[float, float] = (0.5, math.inf)
    """Bounds on how many times heavier the tail may be found to be. A quiet market is no reason to page on noise."""

    def rate(self, threshold: float) -> float:
        return math.exp((self.level - threshold) / self.slope) / 1_000

    def threshold(self, rate: float) -> float:
        return self.level - self.slope * math.log(1_000 * rate)


@dataclass
class Calibration:
    """Alarms are taken as Poisson, at the shipped tail's rate times an unknown factor with a gamma prior.

    The threshold is where the factor's posterior mean spends the tail's `aim` of the budget. Each alarm raises it a
    little and quiet lowers it, so a run of true events dulls a detector only logarithmically. A budget is per bar.
    """

    alarms: float = 0.0
    expected: float = 0.0

    def threshold(self, tail: Tail, budget: float) -> float:
        least, most = tail.excess
        excess = min(max((_PRIOR_ALARMS + self.alarms) / (_PRIOR_ALARMS + self.expected), least), most)
        return max(tail.threshold(min(tail.aim * budget, 1 / _FEWEST_BARS) / excess), _LEAST_LEVEL * tail.level)

    def record(self, tail: Tail, budget: float, fired: bool, bars: int = 1) -> None:
        """Count `bars` more bars watched at the present threshold."""
        kept = math.exp(-bars * min(budget, 1 / _FEWEST_BARS) / _MEMORY)
        self.expected = kept * self.expected + bars * tail.rate(self.threshold(tail, budget))
        self.alarms = kept * self.alarms + fired
