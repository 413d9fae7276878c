"""Real prices on which a detector can be run, as they are or with events planted in them."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lockstep.bars.panel import Panel
from lockstep.monitor.basket import Basket, orientation_of
from lockstep.monitor.market import Market
from lockstep.monitor.measure import Measure
from lockstep.monitor.measures.coupling.forecast import ForecastMeasure
from lockstep.monitor.members import Members
from lockstep.monitor.monitor import Monitor
from lockstep.monitor.signals import MARKET_DETECTORS
from lockstep.monitor.signals.cycles import CyclesDetector
from lockstep.monitor.signals.detector import Budget, budget_of
from lockstep.monitor.signals.thread import Thread
from lockstep.settings.monitor import MonitorSettings
from lockstep.snapshot.signals import Alert
from lockstep.snapshot.step import Step
from lockstep_core.arrays import Floats


class Fired(NamedTuple):
    bar: int
    alert: Alert


class ScoredPrices:
    """Bars are numbered as the detectors see them: those that gave a return."""

    def __init__(self, panel: Panel, settings: MonitorSettings) -> None:
        self.panel, self.settings = panel, settings
        market = Market("scorecard", settings, panel.assets)
        market.remember(len(panel))
        self._rows = np.flatnonzero([market.push(bar) for bar in panel])
        self.returns = market.returns.last()
        self.in_full = market.in_full(self.returns)
        self.signs = orientation_of(panel.assets).signs
        self.ends = panel.ends[self._rows]

    def __len__(self) -> int:
        return len(self.returns)

    def planted(self, stretches: dict[int, Floats]) -> "ScoredPrices":
        """With new returns from each of these bars on. The prices keep their holes and outages."""
        changes = np.zeros_like(self.panel.closes)
        for start, returns in stretches.items():
            bars = slice(start, start + len(returns))
            changes[self._rows[bars]] = np.nan_to_num(returns - self.returns[bars])
        return ScoredPrices(
            replace(self.panel, closes=self.panel.closes * np.exp(changes.cumsum(axis=0))), self.settings
        )

    def budget(self, signal: str) -> Budget:
        return budget_of(getattr(self.settings.signals, signal), self.settings.bar)

    def steps(self, signals: Collection[str], forecast: bool = False) -> Iterator[tuple[int, Step]]:
        """The monitor's own signals, fed bar by bar from the start."""

        def build(members: Members) -> list[Measure]:
            basket, thread = Basket(members), Thread()
            built: list[Measure] = [kind(basket, thread) for kind in MARKET_DETECTORS if kind.signal in signals]
            built += [CyclesDetector(members)] if "cycles" in signals else []
            return built + ([ForecastMeasure(basket)] if forecast else [])

        monitor = Monitor("scorecard", self.settings, self.panel.assets, build)
        for bar in self.panel:
            yield monitor.market.count, monitor.step(bar)
            if failures := monitor.failures():
                # Or its silence would be scored as misses.
                raise RuntimeError(f"a detector failed: {failures}")

    def alarms(self, signal: str) -> list[Fired]:
        """Its rises, when it runs alone."""
        return [Fired(bar, alert) for bar, step in self.steps([signal]) for alert in rises(step)]


def rises(step: Step) -> list[Alert]:
    return [alert for alert in step.alerts if (alert.state, alert.direction) == ("firing", "up")]
