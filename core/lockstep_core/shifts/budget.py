"""A threshold from an alarm budget and the alarms so far."""

import math
from dataclasses import dataclass
from typing import NamedTuple

# Alarms come at random, so a rate equal to the budget would overspend it every other year.
AIM = 0.6

# The shipped tail counts for as much as this many alarms.
_PRIOR_ALARMS = 5.0
# The past fades over this many budget intervals.
_MEMORY = 72
# A quiet market is no reason to page on noise: the tail is never taken as lighter than this share of the shipped.
_LEAST_EXCESS = 0.5
# Nor is a lavish budget. Below this share of the tail's level, or above this rate, an alert would hardly ever resolve.
_LEAST_LEVEL, _FEWEST_BARS = 0.7, 200


class Tail(NamedTuple):
    """How often a score raises an alarm: once in 1,000 bars at `level`, and e times more rarely for each `slope`."""

    level: float
    slope: float

    def rate(self, threshold: float) -> float:
        return math.exp((self.level - threshold) / self.slope) / 1_000

    def threshold(self, rate: float) -> float:
        return self.level - self.slope * math.log(1_000 * rate)


@dataclass
class Calibration:
    """Alarms are taken as Poisson, at the shipped tail's rate times an unknown factor with a gamma prior.

    The threshold is where the factor's posterior mean spends `AIM` of the budget. Each alarm raises it a little
    and quiet lowers it, so a run of true events dulls a detector only logarithmically. A budget is alarms per bar.
    """

    alarms: float = 0.0
    expected: float = 0.0

    def threshold(self, tail: Tail, budget: float) -> float:
        excess = max((_PRIOR_ALARMS + self.alarms) / (_PRIOR_ALARMS + self.expected), _LEAST_EXCESS)
        return max(tail.threshold(min(AIM * budget, 1 / _FEWEST_BARS) / excess), _LEAST_LEVEL * tail.level)

    def record(self, tail: Tail, budget: float, fired: bool, bars: int = 1) -> None:
        """Count `bars` more bars watched at the present threshold."""
        kept = math.exp(-bars * min(budget, 1 / _FEWEST_BARS) / _MEMORY)
        self.expected = kept * self.expected + bars * tail.rate(self.threshold(tail, budget))
        self.alarms = kept * self.alarms + fired
