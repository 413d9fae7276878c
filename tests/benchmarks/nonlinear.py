"""A generalized correlation with its bandwidth search, and a forecast."""

import time

import numpy as np

from lockstep_core import VolatilityForecaster, generalized_correlation
from lockstep_core.simulate.clustered import volatility_levels
from tests.benchmarks.timing import Comparison, seconds_each
from tests.reference.kernel import exact_gmc

POINTS = 4_500


def comparisons():
    random = np.random.default_rng(0)
    level = volatility_levels(POINTS, 1, random)[:, 0]
    variance = level**2 * random.lognormal(0, 0.5, POINTS)
    start = time.perf_counter()
    exact, _ = exact_gmc(level, variance)
    peer = time.perf_counter() - start
    ours = seconds_each(lambda _: generalized_correlation(level, variance), range(50))
    apart = f"the two differ by {abs(generalized_correlation(level, variance) - exact):.1g}"
    yield Comparison(f"GMC with bandwidth search, {POINTS:,} points", ours, "exact search in NumPy", peer, apart)
    year = (variance[:365], level[:365] * random.standard_normal(365))
    yield Comparison(
        "GMDH forecast, 365 days", seconds_each(lambda _: VolatilityForecaster(*year).forecast(), range(50))
    )
