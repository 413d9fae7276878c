"""How far recent mean correlation stands above its reference."""

from dataclasses import dataclass

import numpy as np

from lockstep_core.arrays import Floats


@dataclass(frozen=True)
class CorrelationJump:
    before: float
    now: float

    @property
    def score(self) -> float:
        """The rise in Fisher's z."""
        before, now = np.arctanh(np.clip([self.before, self.now], -0.999, 0.999))
        return float(now - before)


def correlation_jump(returns: Floats, recent: int) -> CorrelationJump:
    """Mean pairwise correlation of the last `recent` rows and of those before them, over known cells."""
    return CorrelationJump(_mean_correlation(returns[:-recent]), _mean_correlation(returns[-recent:]))


def _mean_correlation(returns: Floats) -> float:
    known = ~np.isnan(returns)
    values = np.where(known, returns, 0.0)
    power = np.einsum("ti,ti->i", values, values) / np.maximum(known.sum(axis=0), 1)
    scaled = values / np.sqrt(np.where(power > 0, power, 1.0))
    present = known[:, power > 0].sum(axis=1)
    products = (scaled.sum(axis=1) ** 2).sum() - np.einsum("ti,ti->", scaled, scaled)
    return float(products / max((present * (present - 1)).sum(), 1))
