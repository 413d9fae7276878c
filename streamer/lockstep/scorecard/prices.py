"""Real prices on which a detector can be run, as they are or with events planted in them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lockstep.bars.panel import Panel
from lockstep.monitor.market import Market
from lockstep.monitor.members import Members
from lockstep.monitor.monitor import Monitor
from lockstep.monitor.signals.detector import Budget, Detector
from lockstep.settings.monitor import MonitorSettings
from lockstep.snapshot.signals import Alert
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
        self.ends = panel.ends[self._rows]

    def __len__(self) -> int:
        return len(self.returns)

    def of(self, assets: Sequence[str]) -> "ScoredPrices":
        return ScoredPrices(self.panel.select(assets), self.settings)

    def planted(self, stretches: dict[int, Floats]) -> "ScoredPrices":
        """With new returns from each of these bars on. The prices keep their holes and outages."""
        changes = np.zeros_like(self.panel.closes)
        for start, returns in stretches.items():
            bars = slice(start, start + len(returns))
            changes[self._rows[bars]] = np.nan_to_num(returns - self.returns[bars])
        return ScoredPrices(
            replace(self.panel, closes=self.panel.closes * np.exp(changes.cumsum(axis=0))), self.settings
        )

    def budget(self, build: Callable[[Members], Detector]) -> Budget:
        return build(Members(Market("scorecard", self.settings, self.panel.assets))).budgets["up"]

    def alarms(self, build: Callable[[Members], Detector]) -> list[Fired]:
        """The rises that the monitor's own detector reports, fed bar by bar from the start."""
        monitor, fired = Monitor("scorecard", self.settings, self.panel.assets, lambda members: [build(members)]), []
        for bar in self.panel:
            rises = [alert for alert in monitor.step(bar).alerts if (alert.state, alert.direction) == ("firing", "up")]
            fired += [Fired(monitor.market.count - 1, alert) for alert in rises]
            if failures := monitor.failures():
                # Or its silence would be scored as misses.
                raise RuntimeError(f"a detector failed: {failures}")
        return fired
