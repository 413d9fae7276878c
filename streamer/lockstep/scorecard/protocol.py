"""The scorecard's trials."""

from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from itertools import pairwise

import numpy as np

from lockstep.assets.lookup import Lookup
from lockstep.bars.panel import Panel
from lockstep.errors import UserError
from lockstep.monitor.fitness import Fitness
from lockstep.monitor.market import Market
from lockstep.monitor.members import Members
from lockstep.monitor.signals.coupling import CouplingDetector
from lockstep.monitor.signals.cycles import CyclesDetector
from lockstep.monitor.signals.detector import Detector
from lockstep.monitor.signals.stress import StressDetector
from lockstep.monitor.stocks import Stocks
from lockstep.scorecard.baseline import band_alarms
from lockstep.scorecard.card import Card, Line, Planted, found_and_delay
from lockstep.scorecard.prices import ScoredPrices
from lockstep.settings.monitor import MonitorSettings
from lockstep.settings.section import MAX_WINDOW
from lockstep.settings.signals import nearer_minutes
from lockstep.terminal import progress
from lockstep.times import SECOND, YEAR, to_datetime
from lockstep_core.shifts.planting import closed_ranks, feedback_loop

SIGNALS: dict[str, Callable[[Members], Detector]] = {
    "coupling": CouplingDetector,
    "stress": StressDetector,
    "cycles": CyclesDetector,
}

_MOST_OFFSETS = 100
_STEP = 4.0
_LOOP_ASSETS, _LOOP_BARS = 50, 336
# Far enough apart for one loop to leave the window, and its alert to resolve, before the next.
_LOOP_EVERY = 1_500


def check_options(signals: Sequence[str], offsets: int) -> None:
    if not signals or not set(signals) <= set(SIGNALS):
        raise UserError(f"--signals is {','.join(signals)!r}. Choose from {', '.join(SIGNALS)}.")
    if not 1 <= offsets <= _MOST_OFFSETS:
        raise UserError(f"--offsets is {offsets}. Give a number from 1 to {_MOST_OFFSETS}.")


def score(panel: Panel, settings: MonitorSettings, assets: Sequence[str], signals: Sequence[str], offsets: int) -> Card:
    """`assets` are taken as largest first; without them, the largest that are fit over the whole file are."""
    trials = _Trials(panel, settings, assets, offsets)
    chosen = [getattr(trials, signal) for signal in SIGNALS if signal in signals]
    with progress("scoring", len(chosen) * offsets) as trials.advance:
        lines = tuple(line for trial in chosen for line in trial())
    return Card(
        start=to_datetime(panel.times[0]),
        end=to_datetime(panel.ends[-1]),
        bar_seconds=settings.bar / SECOND,
        warm_up=trials.warm_up,
        assets=trials.largest.panel.assets,
        loop_assets=trials.wide.panel.assets,
        lines=lines,
        false_coupling=trials.false_coupling,
    )


def _choose(panel: Panel, settings: MonitorSettings, named: Sequence[str]) -> list[str]:
    lookup = Lookup(panel.assets, settings.home)
    named = [lookup.nearest(name) or name for name in named]
    for asset in named:
        if asset not in panel.assets:
            hint = "".join(f" Did you mean {close!r}?" for close in get_close_matches(asset, panel.assets, n=1))
            raise UserError(f"The prices have no asset {asset!r}.{hint}")
    chosen = list(dict.fromkeys(named))
    if not chosen:
        market = Market("scorecard", settings, panel.assets)
        fitness = Fitness(market, len(panel))
        market.load(panel)
        fitness.recount()
        fitness.review(order := market.largest_first(), Stocks(market).left_out({}))
        chosen = [panel.assets[column] for column in order if column not in fitness.reasons]
    if len(chosen) < 2:
        raise UserError("A scorecard needs 2 or more assets with prices throughout. Narrow it with --from and --to.")
    return chosen


class _Trials:
    advance: Callable[[int], None]

    def __init__(self, panel: Panel, settings: MonitorSettings, assets: Sequence[str], offsets: int) -> None:
        minutes = nearer_minutes(settings.bar)
        self.warm_up, self._length, self._every = (4_320, 180, 2_250) if minutes else (1_440, 72, 900)
        if len(panel) > MAX_WINDOW:
            raise UserError(f"There are {len(panel):,} bars, and the limit is {MAX_WINDOW:,}. Use --from and --to.")
        whole = ScoredPrices(panel, settings)
        if len(whole) < (needed := self.warm_up + self._every):
            raise UserError(f"A scorecard needs {needed:,} bars, and there are {len(whole):,}. Give a longer period.")
        chosen = _choose(panel, settings, assets)
        self.largest, self.wide = whole.of(chosen[: settings.signals.assets]), whole.of(chosen[:_LOOP_ASSETS])
        self.false_coupling: tuple[int, int] | None = None
        self._settings, self._offsets = settings, offsets

    def _starts(self, prices: ScoredPrices, length: int, every: int) -> Iterable[range]:
        for offset in range(self._offsets):
            yield range(self.warm_up + offset * every // self._offsets, len(prices) - length + 1, every)
            self.advance(1)

    def _line(
        self, detector: str, event: str, prices: ScoredPrices, alarms: Iterable[int], planted: list[Planted]
    ) -> Line:
        counted = tuple(to_datetime(prices.ends[bar]) for bar in alarms if bar >= self.warm_up)
        events = tuple(sorted(planted, key=lambda event: event.time))
        budget = prices.budget(SIGNALS[detector]).words if detector in SIGNALS else None
        rate = len(counted) * YEAR / int(prices.ends[-1] - prices.ends[self.warm_up - 1])
        return Line(detector, event, budget, counted, rate, *found_and_delay(events), events)

    def coupling(self) -> list[Line]:
        prices, length = self.largest, self._length
        hold = max(self._settings.signals.coupling.hold // self._settings.bar, 24)
        rivals: dict[str, Callable[[ScoredPrices], list[int]]] = {
            "coupling": lambda prices: [bar for bar, _ in prices.alarms(CouplingDetector)],
            "z-score band": lambda prices: band_alarms(prices.returns, hold),
        }
        planted: dict[str, list[Planted]] = {name: [] for name in rivals}
        for starts in self._starts(prices, length, self._every):
            changed = prices.planted({start: closed_ranks(prices.returns, start, length) for start in starts})
            for name, alarms in rivals.items():
                bars = alarms(changed)
                planted[name] += [_outcome(prices, start, length, bars) for start in starts]
        return [self._line(name, "coupling jump", prices, run(prices), planted[name]) for name, run in rivals.items()]

    def stress(self) -> list[Line]:
        prices, length, planted, false = self.largest, self._length, [], 0
        # Twice as far apart as jumps, as a step stays in the reference long after it has ended.
        for starts in self._starts(prices, length, 2 * self._every):
            changed = prices.planted({start: _STEP * prices.returns[start : start + length] for start in starts})
            bars = [bar for bar, _ in changed.alarms(StressDetector)]
            planted += [_outcome(prices, start, length, bars) for start in starts]
            false += sum(bar >= self.warm_up for bar, _ in changed.alarms(CouplingDetector))
        allowed = self._offsets * (len(prices) - self.warm_up) * prices.budget(CouplingDetector).per_bar
        self.false_coupling = false, round(allowed)
        untouched = [bar for bar, _ in prices.alarms(StressDetector)]
        return [self._line("stress", "volatility × 4", prices, untouched, planted)]

    def cycles(self) -> list[Line]:
        prices, planted, random = self.wide, list[Planted](), np.random.default_rng(0)
        assets = prices.panel.assets
        for starts in self._starts(prices, _LOOP_BARS, _LOOP_EVERY):
            sizes = {start: min(3 + turn % 2, len(assets)) for turn, start in enumerate(starts)}
            rings = {start: random.choice(len(assets), size, replace=False).tolist() for start, size in sizes.items()}
            loops = {start: feedback_loop(prices.returns, start, _LOOP_BARS, ring) for start, ring in rings.items()}
            fired = prices.planted(loops).alarms(CyclesDetector)
            for start, ring in rings.items():
                links = _links([assets[column] for column in ring])
                named = [bar for bar, alert in fired if _links(alert.reasons["loop"]) == links]
                planted.append(_outcome(prices, start, _LOOP_BARS, named))
        return [self._line("cycles", "loop, named", prices, [bar for bar, _ in prices.alarms(CyclesDetector)], planted)]


def _links(loop: list[str]) -> set[tuple[str, str]]:
    return set(pairwise([*loop, loop[0]]))


def _outcome(prices: ScoredPrices, start: int, length: int, alarms: Iterable[int]) -> Planted:
    delay = next((bar - start + 1 for bar in alarms if start <= bar < start + length), None)
    return Planted(to_datetime(prices.ends[start]), delay)
