"""Real prices on which a detector can be run, as they are or with events planted in them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lockstep.bars.panel import Panel
from lockstep.monitor.market import Market
from lockstep.monitor.members import Members
from lockstep.monitor.signals.detector import Budget, Detector
from lockstep.settings.monitor import MonitorSettings
from lockstep.snapshot.signals import Alert
from lockstep.snapshot.step import Step
from lockstep_core import NotEnoughData
from lockstep_core.arrays import Floats


class Fired(NamedTuple):
    bar: int
    alert: Alert


class Ground:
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

    def of(self, assets: Sequence[str]) -> "Ground":
        columns = [self.panel.assets.index(asset) for asset in assets]
        closes, traded = (cells.take(columns, axis=1) for cells in (self.panel.closes, self.panel.traded))
        return Ground(replace(self.panel, assets=tuple(assets), closes=closes, traded=traded), self.settings)

    def planted(self, stretches: dict[int, Floats]) -> "Ground":
        """With new returns from each of these bars on. The prices keep their holes and outages."""
        changes = np.zeros_like(self.panel.closes)
        for start, returns in stretches.items():
            bars = slice(start, start + len(returns))
            changes[self._rows[bars]] = np.nan_to_num(returns - self.returns[bars])
        return Ground(replace(self.panel, closes=self.panel.closes * np.exp(changes.cumsum(axis=0))), self.settings)

    def budget(self, build: Callable[[Members], Detector]) -> Budget:
        return build(Members(Market("scorecard", self.settings, self.panel.assets))).budgets["up"]

    def alarms(self, build: Callable[[Members], Detector]) -> list[Fired]:
        """The rises that the monitor's own detector reports, fed bar by bar from the start."""
        market = Market("scorecard", self.settings, self.panel.assets)
        members = Members(market)
        detector, fired = build(members), []
        for bar in self.panel:
            if market.push(bar):
                members.advance()
                step = Step(bar.time)
                try:
                    detector.advance(step)
                except NotEnoughData:
                    continue
                rises = [alert for alert in step.alerts if (alert.state, alert.direction) == ("firing", "up")]
                fired += [Fired(market.count - 1, alert) for alert in rises]
        return fired
