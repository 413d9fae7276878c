"""How near the main kernels come to what this machine can do, by yardsticks measured in the same run."""

import numpy as np

from lockstep_core.arrays import aligned_zeros
from lockstep_core.causal.rank_moments import RankMoments
from lockstep_core.causal.tile import correct_products
from lockstep_core.causal.var import fit_var
from lockstep_core.window.ranks import ValueRanks
from tests.benchmarks.inputs import returns_for
from tests.benchmarks.timing import Comparison, peer_seconds, seconds_each

N_ASSETS, WINDOW = 261, 8_760


def comparisons():
    rows, _ = returns_for(N_ASSETS, WINDOW + 100)
    ranks = ValueRanks(N_ASSETS, WINDOW, gap=1)
    source = RankMoments(ranks, lags=1)
    source.extend(rows[:WINDOW])
    source.moments()
    slides = np.split(rows[WINDOW:], 100)

    slide = seconds_each(source.extend, slides[:50])
    cells = np.ones(N_ASSETS * WINDOW * 10 // 8)
    read = peer_seconds(lambda: cells @ cells, 21)
    yield Comparison("rank update", slide, "reading its 23 MB once", read)

    source.moments()
    products = seconds_each(lambda row: (source.extend(row), source.moments()), slides[50:]) - slide
    small, sums = aligned_zeros((12, 1_952), np.int16), np.zeros((12, 12), np.int64)
    in_cache = peer_seconds(lambda: [correct_products(small, 1_920, 32, sums) for _ in range(1_000)]) / 1_000
    needed = 1.5 * N_ASSETS**2 * WINDOW / (12 * 12 * 1_920)
    yield Comparison("rank products", products, "as many multiply-adds within the first-level cache", in_cache * needed)

    moments, square = source.moments(), np.ones((1_000, 1_000))
    rate = 2 * 1_000**3 / peer_seconds(lambda: square @ square)
    fit = peer_seconds(lambda: fit_var(moments), 21)
    yield Comparison("least-squares fit", fit, "as many operations in one large product", 8 / 3 * N_ASSETS**3 / rate)
