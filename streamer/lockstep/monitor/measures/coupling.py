"""The coupling indices of a monitor."""

from typing import Any

import numpy as np

from lockstep.monitor.measure import Follower, Measure, require_bars
from lockstep.monitor.members import Members
from lockstep.snapshot.coupling import CouplingSection
from lockstep.snapshot.step import Step
from lockstep_core import Coupling
from lockstep_core.coupling.engine import BARS_PER_ASSET
from lockstep_core.coupling.ica import Unmixing
from lockstep_core.coupling.indices import correlation_of, market_index, standardise


class CouplingMeasure(Measure):
    name = "coupling"

    def __init__(self, members: Members) -> None:
        settings = members.market.settings.coupling
        self._market_roster = members.roster(settings.window)
        self._ica_roster = members.roster(settings.window, min(settings.ica_assets, settings.window // BARS_PER_ASSET))
        self._follower = Follower(self._ica_roster, self._build)
        self._last_fit: tuple[tuple[str, ...], Unmixing] | None = None

    def _build(self, size: int) -> Coupling:
        start = self._last_fit[1] if self._last_fit and self._last_fit[0] == self._ica_roster.assets else None
        return Coupling(size, self._ica_roster.window, start=start)

    def advance(self, step: Step) -> None:
        section = self.report()
        step.readings["market_index"] = section.market_index
        if section.ica_index is not None:
            step.readings["ica_index"] = section.ica_index

    def report(self) -> CouplingSection:
        require_bars(self._ica_roster, BARS_PER_ASSET * max(len(self._ica_roster.assets), 2))
        engine = self._follower.engine()
        ica = engine.result()
        if engine.unmixing:
            self._last_fit = (self._ica_roster.assets, engine.unmixing)
        return CouplingSection(
            assets=self._market_roster.assets,
            bars=ica.bars,
            market_index=market_index(correlation_of(standardise(self._market_roster.returns()))),
            ica_assets=self._ica_roster.assets,
            ica_index=ica.ica_index,
            ica_converged=ica.converged,
        )

    def state(self) -> Any:
        if not self._last_fit:
            return None
        assets, unmixing = self._last_fit
        return {"assets": assets, "rotation": unmixing.rotation.tolist(), "scales": unmixing.scales.tolist()}

    def restore(self, state: Any) -> None:
        self._last_fit = (
            tuple(state["assets"]),
            Unmixing(np.array(state["rotation"]), np.array(state["scales"])),
        )


def coupling_measures(members: Members) -> list[Measure]:
    return [CouplingMeasure(members)]
