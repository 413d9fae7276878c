"""The coupling section of a snapshot, and its columns of history."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from lockstep.monitor.measure import Measure, require_assets, require_bars
from lockstep.monitor.measures.coupling.groups import measure_group
from lockstep.monitor.measures.coupling.ica import RosterIca
from lockstep.monitor.members import Members
from lockstep.monitor.slow import SlowTask
from lockstep.settings.section import MIN_WINDOW
from lockstep.snapshot.coupling import Bands, CouplingSection
from lockstep.snapshot.step import Readings, Step
from lockstep.times import to_datetime
from lockstep_core import NotEnoughData
from lockstep_core.arrays import Floats
from lockstep_core.coupling import bands
from lockstep_core.coupling.fit import IcaFit
from lockstep_core.coupling.indices import absorption, market_index, mean_correlation, standardise

_BANDS_EVERY = 24
# The ICA's bootstrap refits about this many cells in all, within these numbers of draws.
_BOOTSTRAP_CELLS, _FEWEST_DRAWS = 6_000_000, 16


class CouplingMeasure(Measure):
    name = "coupling"

    def __init__(self, members: Members) -> None:
        self._market = members.market
        self._settings = members.market.settings.coupling
        self._roster = members.roster(self._settings.window)
        self._short = min(self._settings.short_window, self._settings.window)
        self._ica = RosterIca(members)
        self._bands = SlowTask("coupling.bands", _BANDS_EVERY * self._market.settings.bar, self._prepare_bands)
        self.slow_tasks = (self._bands,)
        self.columns = (
            *("market_index", "mean_correlation", "market_index_short", "ica_index"),
            *(f"group_{name}_market_index" for name in self._settings.groups),
        )

    def _returns(self) -> Floats:
        require_assets(self._roster)
        require_bars(self._roster, self._short)
        return self._roster.returns()

    def advance(self, step: Step) -> None:
        # The headline indices need no path, but are read here so that backfilled history has them too.
        returns = self._returns()
        standardised = standardise(returns)
        step.readings["market_index"] = market_index(standardised)
        step.readings["mean_correlation"] = mean_correlation(standardised)
        if (short := _index_or_none(returns[-self._short :])) is not None:
            step.readings["market_index_short"] = short
        with suppress(NotEnoughData):
            step.readings["ica_index"] = self._ica.advance()

    def readings(self) -> Readings:
        require_assets(self._roster)
        require_bars(self._roster, self._short)
        readings = {}
        for name, assets in self._settings.groups.items():
            if (index := measure_group(self._roster, assets).market_index) is not None:
                readings[f"group_{name}_market_index"] = index
        return readings

    def report(self) -> CouplingSection:
        settings, returns = self._settings, self._returns()
        standardised = standardise(returns)
        try:
            ica = self._ica.fields()
        except NotEnoughData as shortfall:
            ica = {"ica_withheld": str(shortfall)}
        return CouplingSection(
            assets=self._roster.assets,
            bars=len(returns),
            market_index=market_index(standardised),
            market_index_short=_index_or_none(returns[-self._short :]),
            short_bars=self._short,
            market_index_coarse=_coarse_index(standardised, settings.coarse_bars),
            coarse_bars=settings.coarse_bars,
            absorption=absorption(returns),
            mean_correlation=mean_correlation(standardised),
            ica_assets=self._ica.roster.assets,
            bands=self._bands.latest,
            groups={
                name: measure_group(self._roster, assets, settings.ica_assets)
                for name, assets in settings.groups.items()
            },
            **ica,
        )

    def _prepare_bands(self, time: int) -> Callable[[], Bands]:
        returns = self._returns()
        try:
            engine = self._ica.engine()
            return partial(_bands, time, returns, (engine.standardised(), engine.fit()))
        except NotEnoughData:
            return partial(_bands, time, returns, None)

    def state(self) -> Any:
        return self._ica.state()

    def restore(self, state: Any) -> None:
        self._ica.restore(state)


def _index_or_none(returns: Floats) -> float | None:
    try:
        return market_index(standardise(returns))
    except NotEnoughData:
        return None


def _coarse_index(standardised: Floats, bars: int) -> float | None:
    """On overlapping sums, so that it does not flicker with where the coarse bars begin."""
    if len(standardised) < MIN_WINDOW * bars:
        return None
    totals = np.cumsum(standardised, axis=0)
    return _index_or_none(totals[bars:] - totals[:-bars])


def _bands(time: int, returns: Floats, ica: tuple[Floats, IcaFit] | None) -> Bands:
    random = np.random.default_rng(abs(time))
    bootstrap = rotation = None
    if ica:
        window, fit = ica
        draws = min(max(_BOOTSTRAP_CELLS // window.size, _FEWEST_DRAWS), bands.DRAWS)
        with suppress(NotEnoughData):
            bootstrap = bands.ica_band(window, fit, random, draws)
        if len(fit.whitened) <= bands.MOST_HESSIAN_SOURCES:
            rotation = bands.hessian_band(fit, random)
    return Bands(to_datetime(time), bands.market_band(standardise(returns), random), bootstrap, rotation)
