"""The detectors against events of known size, planted in real prices."""

from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np

from lockstep.scorecard.card import Line, Planted, found_and_delay
from lockstep.scorecard.prices import Fired, ScoredPrices
from lockstep.scorecard.rivals import band_alarms
from lockstep.settings.signals import nearer_minutes
from lockstep.times import YEAR, to_datetime
from lockstep_core.shifts.planting import closed_ranks, feedback_loop

_BAND = "z-score band"
_STEP = 4.0
_LOOP_BARS = 336
# Far enough apart for one loop to leave the window, and its alert to resolve, before the next.
_LOOP_EVERY = 1_500


class PlantedTrials:
    """Each trial makes `offsets` passes over the prices, and tells `advance` of each."""

    def __init__(self, largest: ScoredPrices, offsets: int, advance: Callable[[int], None]) -> None:
        minutes = nearer_minutes(largest.settings.bar)
        self.warm_up, self._length, self._every = (4_320, 180, 2_250) if minutes else (1_440, 72, 900)
        self.possible = offsets > 0 and len(largest) >= self.warm_up + self._every
        self.false_coupling: tuple[int, int] | None = None
        self.largest, self._settings, self._offsets, self.advance = largest, largest.settings, offsets, advance

    def _starts(self, prices: ScoredPrices, length: int, every: int) -> Iterable[range]:
        for offset in range(self._offsets):
            yield range(self.warm_up + offset * every // self._offsets, len(prices) - length + 1, every)
            self.advance(1)

    def _line(
        self, detector: str, event: str, prices: ScoredPrices, alarms: Iterable[int], planted: list[Planted]
    ) -> Line:
        counted = tuple(to_datetime(prices.ends[bar]) for bar in alarms if bar >= self.warm_up)
        events = tuple(sorted(planted, key=lambda event: event.time))
        budget = None if detector == _BAND else prices.budget(detector).words
        rate = len(counted) * YEAR / int(prices.ends[-1] - prices.ends[self.warm_up - 1])
        return Line(detector, event, budget, counted, rate, *found_and_delay(events), events)

    def coupling(self) -> list[Line]:
        prices, length = self.largest, self._length
        hold = max(self._settings.signals.coupling.hold // self._settings.bar, 24)
        rivals: dict[str, Callable[[ScoredPrices], list[int]]] = {
            "coupling": lambda prices: [bar for bar, _ in prices.alarms("coupling")],
            _BAND: lambda prices: band_alarms(prices.returns * prices.signs, hold),
        }
        planted: dict[str, list[Planted]] = {name: [] for name in rivals}
        for starts in self._starts(prices, length, self._every):
            returns, signs = prices.returns * prices.signs, prices.signs
            changed = prices.planted({start: signs * closed_ranks(returns, start, length) for start in starts})
            for name, alarms in rivals.items():
                bars = alarms(changed)
                planted[name] += [_outcome(prices, start, length, bars) for start in starts]
        return [self._line(name, "coupling jump", prices, run(prices), planted[name]) for name, run in rivals.items()]

    def stress(self) -> list[Line]:
        prices, length, planted, false = self.largest, self._length, [], 0
        # Twice as far apart as jumps, as a step stays in the reference long after it has ended.
        for starts in self._starts(prices, length, 2 * self._every):
            changed = prices.planted({start: _STEP * prices.returns[start : start + length] for start in starts})
            bars = [bar for bar, _ in changed.alarms("stress")]
            planted += [_outcome(prices, start, length, bars) for start in starts]
            false += sum(bar >= self.warm_up for bar, _ in changed.alarms("coupling"))
        allowed = self._offsets * (len(prices) - self.warm_up) * prices.budget("coupling").per_bar
        self.false_coupling = false, round(allowed)
        untouched = [bar for bar, _ in prices.alarms("stress")]
        return [self._line("stress", "volatility × 4", prices, untouched, planted)]

    def cycles(self, prices: ScoredPrices, untouched: list[Fired]) -> list[Line]:
        planted, random = list[Planted](), np.random.default_rng(0)
        assets = prices.panel.assets
        for starts in self._starts(prices, _LOOP_BARS, _LOOP_EVERY):
            sizes = {start: min(3 + turn % 2, len(assets)) for turn, start in enumerate(starts)}
            rings = {start: random.choice(len(assets), size, replace=False).tolist() for start, size in sizes.items()}
            loops = {start: feedback_loop(prices.returns, start, _LOOP_BARS, ring) for start, ring in rings.items()}
            fired = prices.planted(loops).alarms("cycles")
            for start, ring in rings.items():
                links = _links([assets[column] for column in ring])
                named = [bar for bar, alert in fired if _links(alert.reasons["loop"]) == links]
                planted.append(_outcome(prices, start, _LOOP_BARS, named))
        return [self._line("cycles", "loop, named", prices, [bar for bar, _ in untouched], planted)]


def _links(loop: list[str]) -> set[tuple[str, str]]:
    return set(pairwise([*loop, loop[0]]))


def _outcome(prices: ScoredPrices, start: int, length: int, alarms: Iterable[int]) -> Planted:
    delay = next((bar - start + 1 for bar in alarms if start <= bar < start + length), None)
    return Planted(to_datetime(prices.ends[start]), delay)
