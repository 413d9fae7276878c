"""One window's ICA: whitening, unmixing, the index, and how far the fit can be trusted."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from lockstep_core.arrays import Floats
from lockstep_core.coupling.ica import Unmixing, unmix
from lockstep_core.coupling.indices import correlation_of, ica_index, mean_correlation, standardise
from lockstep_core.engine import NotEnoughData

BARS_PER_ASSET = 10
ANCHOR = 0.5
"""The pull towards no rotation at which the index no longer depends on where a fit starts."""
IDENTIFIED_BELOW = 0.03
"""The `shared_volatility` above which the sources are not independent, and the rotation means little."""

# Below this eigenvalue one series nearly repeats the others, and η would describe only that.
_LEAST_EIGENVALUE = 1e-3


@dataclass(frozen=True)
class IcaFit:
    whitening: Floats
    whitened: Floats
    """`[source][time]`."""
    unmixing: Unmixing

    @property
    def index(self) -> float:
        return ica_index(self.unmixing.rotation @ self.whitening)

    @property
    def sources(self) -> Floats:
        """`[source][time]`, at unit variance."""
        return self.unmixing.rotation @ self.whitened

    def shared_volatility(self) -> float:
        """The mean correlation of the sources' absolute values, which is 0 if they are independent."""
        return mean_correlation(standardise(np.abs(self.sources).T))

    def jarque_bera(self) -> tuple[float, float]:
        """T/6 · Σ (skewness² + (kurtosis − 3)²/4) over the whitened series, and its χ² p-value.

        ICA needs data that are not normal. The paper's own formula was not available; this is the usual one.
        """
        size, bars = self.whitened.shape
        squares = self.whitened**2
        skewness, kurtosis = (squares * self.whitened).mean(axis=1), (squares**2).mean(axis=1)
        statistic = bars / 6 * float((skewness**2 + (kurtosis - 3) ** 2 / 4).sum())
        return statistic, float(chdtrc(2 * size, statistic))


def too_short(size: int, bars: int) -> str:
    return f"the ICA of {size} assets needs {BARS_PER_ASSET * size:,} bars, not {bars:,}"


def fit_ica(
    standardised: Floats, start: Unmixing | None = None, anchor: float = 0.0, sources: int | None = None
) -> IcaFit:
    """Unmix `[time][series]` data into as many sources as series, or into fewer."""
    whitening, whitened = whiten(standardised, sources)
    return IcaFit(whitening, whitened, unmix(whitened, start, anchor))


def whiten(standardised: Floats, sources: int | None = None) -> tuple[Floats, Floats]:
    """C^(−1/2), or its like for the largest principal components, and the data that it gives."""
    bars, size = standardised.shape
    if bars < BARS_PER_ASSET * size:
        raise NotEnoughData(too_short(size, bars))
    kept = min(sources or size, size)
    eigenvalues, axes = np.linalg.eigh(correlation_of(standardised))
    eigenvalues, axes = eigenvalues[-kept:], axes[:, -kept:]
    if eigenvalues[0] < _LEAST_EIGENVALUE:
        raise NotEnoughData("one series nearly repeats the others")
    basis = axes
    if kept < size:
        # Components swap order and sign from bar to bar, which would spoil a warm start. So they are turned to lie
        # as near as they can to the first series.
        left, _, right = np.linalg.svd(axes[:kept])
        basis = left @ right
    whitening = (basis / np.sqrt(eigenvalues)) @ axes.T
    return whitening, whitening @ standardised.T
