"""The paper's index over a monitor's largest assets: the one measure that depends on its own past."""

from typing import Any, NamedTuple

import numpy as np

from lockstep.monitor.measure import RosterEngine, require_assets
from lockstep.monitor.members import Members, Roster
from lockstep_core import Coupling
from lockstep_core.coupling.fit import ANCHOR, BARS_PER_ASSET, IDENTIFIED_BELOW, IcaFit
from lockstep_core.coupling.ica import Unmixing, unmix


def ica_roster(members: Members) -> Roster:
    settings = members.market.settings.coupling
    return members.roster(settings.window, min(settings.ica_assets, settings.window // BARS_PER_ASSET))


class _Fitted(NamedTuple):
    """What the next bar's fit starts from."""

    assets: tuple[str, ...]
    time: int
    unmixing: Unmixing


class RosterIca:
    """Keeps a `Coupling` engine on the largest assets, through changes of members and restarts."""

    def __init__(self, members: Members) -> None:
        self.roster = ica_roster(members)
        self._market = members.market
        self._sources = members.market.settings.coupling.ica_sources
        self._sliding = RosterEngine(self.roster, self._new_engine)
        self._last: _Fitted | None = None
        self._advanced_to: int | None = None

    def advance(self) -> float:
        engine, self._advanced_to = self._sliding.engine(), self._market.time
        fit = engine.fit()
        self._last = _Fitted(self.roster.assets, self._market.time, fit.unmixing)
        return fit.index

    def engine(self) -> Coupling:
        """As of the newest bar. Asking changes no later fit."""
        if self._advanced_to == self._market.time:
            return self._sliding.engine()
        require_assets(self.roster)
        aside = self._new_engine(len(self.roster.assets))
        if aside.unmixing and self._last and self._last.time == self._market.time:
            aside.resume(self.roster.returns(), aside.unmixing)
        else:
            aside.extend(self.roster.returns())
        return aside

    def _new_engine(self, size: int) -> Coupling:
        last, sources = self._last, min(self._sources or size, size)
        still_fits = last and last.assets == self.roster.assets and len(last.unmixing.scales) == sources
        return Coupling(size, self.roster.window, start=last.unmixing if last and still_fits else None, sources=sources)

    def fields(self) -> dict[str, Any]:
        """Its part of the coupling section."""
        fit = self.engine().fit()
        shared, (statistic, p_value) = fit.shared_volatility(), fit.jarque_bera()
        return {
            "ica_index": fit.index,
            "ica_index_anchored": IcaFit(fit.whitening, fit.whitened, unmix(fit.whitened, None, ANCHOR)).index,
            "ica_converged": fit.unmixing.converged,
            "ica_identified": shared <= IDENTIFIED_BELOW,
            "ica_shared_volatility": shared,
            "jarque_bera": statistic,
            "jarque_bera_p": p_value,
        }

    def state(self) -> Any:
        return self._last and {
            "assets": self._last.assets,
            "time": self._last.time,
            "rotation": self._last.unmixing.rotation.tolist(),
            "scales": self._last.unmixing.scales.tolist(),
            "converged": self._last.unmixing.converged,
        }

    def restore(self, state: Any) -> None:
        unmixing = Unmixing(np.array(state["rotation"]), np.array(state["scales"]), converged=state["converged"])
        self._last = _Fitted(tuple(state["assets"]), state["time"], unmixing)
