"""The sliding coupling indices."""

from collections.abc import Callable
from dataclasses import dataclass

from lockstep_core.arrays import Floats
from lockstep_core.coupling.fit import BARS_PER_ASSET, IcaFit, too_short, whiten
from lockstep_core.coupling.ica import Unmixing, unmix
from lockstep_core.coupling.indices import market_index, mean_correlation, standardise
from lockstep_core.engine import Engine, NotEnoughData
from lockstep_core.window.ring import RingBuffer


@dataclass(frozen=True)
class CouplingResult:
    bars: int
    market_index: float
    mean_correlation: float
    ica_index: float | None
    """None where one series nearly repeats the others."""
    converged: bool


class Coupling(Engine[CouplingResult]):
    """The ICA coupling index η and the market index κ of the window.

    With `anchor=0`, the paper's index, each fit starts from the last unmixing, so where the likelihood has
    several optima η depends on the path. `extend` fits once, after its last row. A positive `anchor` pulls the
    rotation towards none and always starts there, so η depends on the window alone. An unknown return takes
    its column's mean. With fewer `sources` than assets, only that many principal components are unmixed.
    """

    def __init__(
        self,
        n_assets: int,
        window: int,
        anchor: float = 0.0,
        start: Unmixing | None = None,
        *,
        sources: int | None = None,
    ) -> None:
        super().__init__(n_assets, window)
        if n_assets < 2:
            raise ValueError("coupling needs at least 2 assets")
        if not anchor >= 0:
            raise ValueError(f"anchor is {anchor}; it must not be negative")
        if sources is not None and not 2 <= sources <= n_assets:
            raise ValueError(f"sources is {sources}; it must be from 2 to n_assets, {n_assets}")
        if window < BARS_PER_ASSET * n_assets:
            raise ValueError(too_short(self.n_assets, window))
        self.anchor = anchor
        self.sources = sources
        self.unmixing = start
        self._returns = RingBuffer(window, n_assets)
        self._standardised: Floats | None = None
        self._fit: IcaFit | str = too_short(n_assets, 0)

    def _push(self, rows: Floats) -> None:
        self._slide(rows, lambda whitened: unmix(whitened, None if self.anchor else self.unmixing, self.anchor))

    def resume(self, rows: Floats, unmixing: Unmixing) -> None:
        """Take rows whose window an earlier engine has fitted, and carry on exactly as it would."""
        self._slide(rows, lambda _: unmixing)

    def _slide(self, rows: Floats, unmixing_of: Callable[[Floats], Unmixing]) -> None:
        self._returns.extend(rows)
        self._standardised = None
        try:
            whitening, whitened = whiten(self.standardised(), self.sources)
            self.unmixing = unmixing_of(whitened)
            self._fit = IcaFit(whitening, whitened, self.unmixing)
        except NotEnoughData as shortfall:
            self._fit = str(shortfall)

    def standardised(self) -> Floats:
        """The window, each series centred and scaled."""
        if (bars := len(self._returns)) < BARS_PER_ASSET * self.n_assets:
            raise NotEnoughData(too_short(self.n_assets, bars))
        if self._standardised is None:
            self._standardised = standardise(self._returns.last())
        return self._standardised

    def fit(self) -> IcaFit:
        """The window's ICA, or `NotEnoughData` with the reason that there is none."""
        if isinstance(self._fit, str):
            raise NotEnoughData(self._fit)
        return self._fit

    def result(self) -> CouplingResult:
        standardised = self.standardised()
        market = len(standardised), market_index(standardised), mean_correlation(standardised)
        if isinstance(self._fit, str):
            return CouplingResult(*market, None, converged=False)
        return CouplingResult(*market, self._fit.index, self._fit.unmixing.converged)
