"""Has a volatility feedback loop appeared?"""

import math
from functools import partial
from typing import Any

from lockstep.monitor.measure import RosterEngine, require_bars
from lockstep.monitor.members import Members
from lockstep.monitor.signals.detector import WINDOW, Detector, Evidence
from lockstep.snapshot.signals import Direction
from lockstep.snapshot.step import Step
from lockstep_core import CausalNetwork, NotEnoughData
from lockstep_core.arrays import Floats
from lockstep_core.graph.cycles import Cycle, strongest_cycles
from lockstep_core.shifts.budget import Tail
from lockstep_core.shifts.shift import Shift

# The networks' own windows would dilute a new loop for weeks, and show lasting ones for ever.
_LEAST_WINDOW, _BARS_PER_ASSET = 360, 6
# A longer loop needs more links to be strong at once, so by chance its weakest is this much weaker than a pair's.
_LENGTH_BONUS = {2: 0.0, 3: 0.35, 4: 0.5}
_LEVEL_AT_50, _SLOPE = 3.08, 0.17
_NAMED = 3
# The level before is the mean over about this many readings.
_MEMORY = 120


def _window(size: int) -> int:
    return max(_LEAST_WINDOW, _BARS_PER_ASSET * size)


def _score(cycle: Cycle) -> float:
    return cycle.strength + _LENGTH_BONUS[len(cycle.nodes)]


def _strongest(t_values: Floats, count: int) -> list[Cycle]:
    cycles = [cycle for length in _LENGTH_BONUS for cycle in strongest_cycles(t_values, count, lengths=(length,))]
    return sorted(cycles, key=_score, reverse=True)[:count]


class CyclesDetector(Detector):
    """A loop of 2 to 4 assets in a Rank-VAR network of volatility is as strong as its weakest link's t."""

    signal = "cycles"
    engine = "networks"
    # A loop takes well over a hundred bars to show, so reading every bar would buy nothing.
    every = 4
    settled = {"up": "No feedback loop stands out now"}

    def __init__(self, members: Members) -> None:
        super().__init__(members, members.roster(WINDOW, members.market.settings.signals.cycles.assets))
        self._sliding = RosterEngine(self.roster, lambda size: CausalNetwork(size, _window(size), "rank", "volatility"))
        self._usual: float | None = None

    def tail(self, direction: Direction) -> Tail:
        # Chance loops are mostly pairs, so their rate grows with the square of the assets.
        size = max(len(self.roster.assets), 10)
        return Tail(_LEVEL_AT_50 + _SLOPE * math.log((size / 50) ** 2 * _window(size) / _LEAST_WINDOW), _SLOPE)

    def read(self, step: Step) -> dict[Direction, Evidence]:
        require_bars(self.roster, window := _window(len(self.roster.assets)))
        t_values = self._sliding.engine().result().t_values
        if not (cycles := _strongest(t_values, 1)):
            raise NotEnoughData("needs 2 assets whose volatility varies")
        now = cycles[0].strength
        before = now if self._usual is None else self._usual
        self._usual = before + (now - before) / _MEMORY
        shift = Shift(_score(cycles[0]), window, before, now)
        explain, members = partial(self._explain, shift, t_values), tuple(sorted(self._named(cycles[0])))
        return {"up": Evidence(shift, "the strongest loop's t", explain, members)}

    def _named(self, cycle: Cycle) -> list[str]:
        return [self.roster.assets[node] for node in cycle.nodes]

    def _explain(self, shift: Shift, t_values: Floats) -> tuple[str, dict[str, Any]]:
        first, *others = _strongest(t_values, _NAMED)
        loop = self._named(first)
        summary = (
            f"Volatility is feeding back on itself: {' → '.join([*loop, loop[0]])}. The loop's weakest link has "
            f"t = {shift.now:.2f}, where the strongest loop usually has {shift.before:.2f}."
        )
        links = zip(first.nodes, (*first.nodes[1:], first.nodes[0]), strict=True)
        return summary, {
            "loop": loop,
            "assets": loop,
            "link_t_values": [float(t_values[link]) for link in links],
            "next_loops": [{"loop": self._named(cycle), "t": cycle.strength} for cycle in others],
        }

    def state(self) -> dict[str, Any]:
        return super().state() | {"usual": self._usual}

    def restore(self, state: Any) -> None:
        super().restore(state)
        self._usual = state["usual"]
