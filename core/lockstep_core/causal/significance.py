"""From test statistics to links, and how many of those are chance."""

import numpy as np
from scipy.special import chdtrc, gammaln, hyperu, ndtr, ndtri, ndtri_exp

from lockstep_core.arrays import Floats


def critical_t(alpha: float) -> float:
    """The |t| that chance passes with probability `alpha`."""
    return float(-ndtri(alpha / 2))


def precision(links: int, false_links: float) -> float:
    """The share of links beyond those expected to be false; 0 if there are no more."""
    return 1 - false_links / links if links > false_links else 0.0


def normal_score(wald: Floats, lags: int) -> Floats:
    """The |z| whose two-sided p-value is that of a χ² statistic; for one lag, its root."""
    with np.errstate(divide="ignore"):
        log_p = np.log(chdtrc(lags, wald))
    # Where p underflows, Γ(a, x) = e⁻ˣ U(1 − a, 1 − a, x) gives its logarithm.
    far, a = log_p < -700, lags / 2
    log_p[far] = np.log(hyperu(1 - a, 1 - a, wald[far] / 2)) - wald[far] / 2 - gammaln(a)
    score: Floats = np.abs(ndtri_exp(log_p - np.log(2)))
    return score


def survivor_threshold(t_values: Floats, tests: int, rate: float) -> float:
    """The least |t| among these that Benjamini-Hochberg keeps at a false discovery `rate`; infinite if none.

    `t_values` may leave out the weaker of the `tests`, which then cannot survive.
    """
    strongest_first = np.sort(np.abs(t_values))[::-1]
    passing = np.flatnonzero(2 * ndtr(-strongest_first) * tests <= rate * np.arange(1, len(t_values) + 1))
    return float(strongest_first[passing[-1]]) if len(passing) else np.inf
