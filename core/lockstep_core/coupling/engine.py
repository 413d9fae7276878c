"""The sliding coupling indices."""

from dataclasses import dataclass

import numpy as np

from lockstep_core.arrays import Floats
from lockstep_core.coupling.ica import Unmixing, unmix
from lockstep_core.coupling.indices import correlation_of, ica_index, market_index, standardise
from lockstep_core.engine import Engine, NotEnoughData
from lockstep_core.window.ring import RingBuffer

BARS_PER_ASSET = 10

# Below this eigenvalue one series nearly repeats the others, and η would describe only that.
_LEAST_EIGENVALUE = 1e-3


@dataclass(frozen=True)
class CouplingResult:
    bars: int
    market_index: float
    ica_index: float | None
    """None where one series nearly repeats the others."""
    converged: bool


class Coupling(Engine[CouplingResult]):
    """The ICA coupling index η and the market index κ of the window.

    With `anchor=0`, the paper's index, each fit starts from the last unmixing, so where the likelihood has
    several optima η depends on the path. `extend` fits once, after its last row. A positive `anchor` pulls the
    rotation towards none and always starts there, so η depends on the window alone. An unknown return takes
    its column's mean.
    """

    def __init__(self, n_assets: int, window: int, anchor: float = 0.0, start: Unmixing | None = None) -> None:
        super().__init__(n_assets, window)
        if n_assets < 2:
            raise ValueError("coupling needs at least 2 assets")
        if not anchor >= 0:
            raise ValueError(f"anchor is {anchor}; it must not be negative")
        if window < BARS_PER_ASSET * n_assets:
            raise ValueError(self._too_short(window))
        self.anchor = anchor
        self.unmixing = start
        self._returns = RingBuffer(window, n_assets)
        self._outcome: CouplingResult | str = self._too_short(0)

    def _too_short(self, bars: int) -> str:
        return f"the ICA of {self.n_assets} assets needs {BARS_PER_ASSET * self.n_assets:,} bars, not {bars:,}"

    def _push(self, rows: Floats) -> None:
        self._returns.extend(rows)
        try:
            self._outcome = self._fit(self._returns.last())
        except NotEnoughData as shortfall:
            self._outcome = str(shortfall)

    def _fit(self, returns: Floats) -> CouplingResult:
        if len(returns) < BARS_PER_ASSET * self.n_assets:
            raise NotEnoughData(self._too_short(len(returns)))
        standardised = standardise(returns)
        correlation = correlation_of(standardised)
        market = market_index(correlation)
        eigenvalues, axes = np.linalg.eigh(correlation)
        if eigenvalues[0] < _LEAST_EIGENVALUE:
            return CouplingResult(len(returns), market, None, converged=False)
        whitening = (axes / np.sqrt(eigenvalues)) @ axes.T
        self.unmixing = unmix(whitening @ standardised.T, None if self.anchor else self.unmixing, self.anchor)
        index = ica_index(self.unmixing.rotation @ whitening)
        return CouplingResult(len(returns), market, index, self.unmixing.converged)

    def result(self) -> CouplingResult:
        if isinstance(self._outcome, str):
            raise NotEnoughData(self._outcome)
        return self._outcome
