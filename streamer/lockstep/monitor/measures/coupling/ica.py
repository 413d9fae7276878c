"""The paper's index over a monitor's largest assets: the one measure that depends on its own past."""

from typing import Any

import numpy as np

from lockstep.monitor.measure import require_assets
from lockstep.monitor.members import Members, Roster
from lockstep_core.arrays import Floats
from lockstep_core.coupling.fit import ANCHOR, BARS_PER_ASSET, IDENTIFIED_BELOW, IcaFit, fit_ica, whiten
from lockstep_core.coupling.ica import Unmixing, unmix
from lockstep_core.coupling.indices import standardise


def ica_roster(members: Members) -> Roster:
    settings = members.market.settings.coupling
    return members.roster(settings.window, min(settings.ica_assets, settings.window // BARS_PER_ASSET))


class SlidingIca:
    """Each bar's unmixing starts from the last bar's, as long as the assets are the same."""

    def __init__(self, members: Members) -> None:
        self.roster = ica_roster(members)
        self._market = members.market
        self._sources = members.market.settings.coupling.ica_sources
        self._unmixing: Unmixing | None = None
        self._assets: tuple[str, ...] = ()
        self._time: int | None = None

    def window(self) -> Floats:
        require_assets(self.roster)
        return standardise(self.roster.returns())

    def advance(self) -> float:
        fit = fit_ica(self.window(), self._start(), sources=self._sources)
        self._unmixing, self._assets, self._time = fit.unmixing, self.roster.assets, self._market.time
        return fit.index

    def fit(self) -> IcaFit:
        """The newest bar's fit. Asking changes no later one."""
        whitening, whitened = whiten(self.window(), self._sources)
        start = self._start()
        return IcaFit(
            whitening, whitened, start if start and self._time == self._market.time else unmix(whitened, start)
        )

    def _start(self) -> Unmixing | None:
        size = min(self._sources or len(self._assets), len(self._assets))
        same = self._unmixing and self._assets == self.roster.assets and len(self._unmixing.scales) == size
        return self._unmixing if same else None

    def fields(self) -> dict[str, Any]:
        """Its part of the coupling section."""
        fit = self.fit()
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
        return self._unmixing and {
            "assets": self._assets,
            "time": self._time,
            "rotation": self._unmixing.rotation.tolist(),
            "scales": self._unmixing.scales.tolist(),
            "converged": self._unmixing.converged,
        }

    def restore(self, state: Any) -> None:
        self._unmixing = Unmixing(np.array(state["rotation"]), np.array(state["scales"]), converged=state["converged"])
        self._assets, self._time = tuple(state["assets"]), state["time"]
