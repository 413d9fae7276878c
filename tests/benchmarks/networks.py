"""A slide of the rank networks."""

from functools import partial

import numpy as np

from lockstep_core import CausalNetwork
from tests.benchmarks.inputs import SIZES, label, returns_for, slides_for
from tests.benchmarks.timing import Comparison, peak_megabytes, peer_seconds, slide_seconds
from tests.reference.rank_var import numpy_refit, statsmodels_t_values


def refit_seconds(rows, data="returns"):
    """The peer is given no unknowns, which spares it work."""
    return peer_seconds(partial(numpy_refit, np.nan_to_num(rows), data), repeats=3)


def comparisons():
    for n_assets, window in SIZES:
        rows, kind = returns_for(n_assets, window + slides_for(n_assets))
        for data in ("returns", "volatility"):
            build = partial(CausalNetwork, n_assets, window, data=data)
            ours = slide_seconds(build(), rows)
            memory = peak_megabytes(lambda: slide_seconds(build(), rows[: window + 2]))  # noqa: B023
            work = f"rank {data} network, a slide, {label(n_assets, window)}"
            yield Comparison(work, ours, "NumPy refit", refit_seconds(rows[-window:], data), f"{kind}; {memory}")

    rows, kind = returns_for(100, 2_160 + 200)
    ours = slide_seconds(CausalNetwork(100, 2_160), rows)
    peer = peer_seconds(partial(statsmodels_t_values, np.nan_to_num(rows[-2_160:])), repeats=3)
    yield Comparison("rank returns network, a slide, 100 × 2,160", ours, "statsmodels with t-values", peer, kind)
