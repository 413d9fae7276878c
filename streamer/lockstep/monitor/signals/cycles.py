"""Has a volatility feedback loop appeared?"""

import math
from functools import partial
from typing import Any

from lockstep.monitor.basket import WINDOW
from lockstep.monitor.measure import RosterEngine, require_bars
from lockstep.monitor.members import Members
from lockstep.monitor.movers import RECENT_BARS, moves_of
from lockstep.monitor.signals.alerter import AlarmKind, Evidence, Explanation
from lockstep.monitor.signals.context import span_in_words
from lockstep.monitor.signals.detector import Detector
from lockstep.monitor.signals.watch import Episode
from lockstep.snapshot.signals import Severity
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
_NAMED, _MOST_SOUGHT = 3, 20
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
    """A loop of 2 to 4 assets in a Rank-VAR network of volatility is as strong as its weakest link's t.

    On real prices nothing in particular follows a loop, so it is a notice only if a holding is in it.
    """

    signal = "cycles"
    # A loop takes well over a hundred bars to show, so reading every bar would buy nothing.
    every = 4

    def __init__(self, members: Members) -> None:
        settings = members.market.settings
        roster = members.roster(WINDOW, settings.signals.cycles.assets)
        super().__init__(roster, {"up": AlarmKind("No feedback loop stands out now", "cycles")})
        self._coins = {name: settings.home.asset(name).base for name in (*self.market.assets, *settings.holdings)}
        self._sliding = RosterEngine(self.roster, lambda size: CausalNetwork(size, _window(size), "rank", "volatility"))
        self._usual: float | None = None

    def tail(self, key: str) -> Tail:
        # Chance loops are mostly pairs, so their rate grows with the square of the assets.
        size = max(len(self.roster.assets), 10)
        return Tail(_LEVEL_AT_50 + _SLOPE * math.log((size / 50) ** 2 * _window(size) / _LEAST_WINDOW), _SLOPE)

    def read(self, step: Step) -> dict[str, Evidence]:
        require_bars(self.roster, window := _window(len(self.roster.assets)))
        t_values = self._sliding.engine().result().t_values
        if not (cycles := _strongest(t_values, 1)):
            raise NotEnoughData("needs 2 assets whose volatility varies")
        now = cycles[0].strength
        before = now if self._usual is None else self._usual
        self._usual = before + (now - before) / _MEMORY
        cycle = cycles[0]
        if self.market.ledger and _score(cycle) > (threshold := self.threshold("up")):
            # Or a stronger loop elsewhere would hide one through the book.
            standing_out = [each for each in _strongest(t_values, _MOST_SOUGHT) if _score(each) > threshold]
            cycle = next((each for each in standing_out if self._holdings_in(each)), cycle)
        shift = Shift(_score(cycle), window, before, cycle.strength)
        explain, members = partial(self._explain, cycle, shift, t_values), tuple(sorted(self._named(cycle)))
        severity: Severity = "warning" if self._holdings_in(cycle) else "info"
        return {"up": Evidence(shift, "the strongest loop's t", explain, severity, members)}

    def outdoes(self, key: str, episode: Episode, evidence: Evidence) -> bool:
        """So does a new and stronger loop, or one would hide the next. No loop fires twice in one alarm."""
        stronger = evidence.shift.score > episode.peak and evidence.severity in (episode.severity, "warning")
        return list(evidence.topic) not in episode.topics and (stronger or super().outdoes(key, episode, evidence))

    def _named(self, cycle: Cycle) -> list[str]:
        return [self.roster.assets[node] for node in cycle.nodes]

    def _holdings_in(self, cycle: Cycle) -> list[str]:
        stated = self.market.ledger.stated if self.market.ledger else {}
        held = {self._coins[name] for name, units in stated.items() if units}
        return [asset for asset in self._named(cycle) if self._coins[asset] in held]

    def _explain(self, cycle: Cycle, shift: Shift, t_values: Floats) -> Explanation:
        loop, held = self._named(cycle), self._holdings_in(cycle)
        others = [each for each in _strongest(t_values, _NAMED) if each.nodes != cycle.nodes][: _NAMED - 1]
        moves = moves_of(self.market, RECENT_BARS, loop)
        summary = (
            f"Volatility is feeding back on itself: {' → '.join([*loop, loop[0]])}. The loop's weakest link has "
            f"t = {shift.now:.2f}, where the strongest loop usually has {shift.before:.2f}."
        )
        links = zip(cycle.nodes, (*cycle.nodes[1:], cycle.nodes[0]), strict=True)
        reasons = {
            "loop": loop,
            "assets": loop,
            "held": held,
            "link_t_values": [float(t_values[link]) for link in links],
            "next_loops": [{"loop": self._named(each), "t": each.strength} for each in others],
        }
        remark = f" You hold {', '.join(held)}." if held else ""
        return Explanation(summary + remark, moves, reasons, span_in_words(self.market, RECENT_BARS))

    def state(self) -> dict[str, Any]:
        return super().state() | {"usual": self._usual}

    def restore(self, state: Any) -> None:
        super().restore(state)
        self._usual = state["usual"]
