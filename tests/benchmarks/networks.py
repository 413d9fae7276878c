"""A slide of the rank networks."""

from functools import partial

from lockstep_core import CausalNetwork
from tests.benchmarks.timing import Comparison, peer_seconds, slide_seconds
from tests.reference.rank_var import numpy_refit
from tests.support.markets import tied_returns


def comparisons():
    rows = tied_returns(8_760 + 200, 261)
    for data in ("returns", "volatility"):
        ours = slide_seconds(CausalNetwork(261, 8_760, data=data), rows)
        refit = peer_seconds(partial(numpy_refit, rows[-8_760:], data))
        yield Comparison(f"{data} network, a slide, 261 × 8,760", ours, "NumPy refit", refit)
