"""A slide of each correlation matrix, its tree, and the bootstrap."""

from functools import partial

import networkx as nx
import numpy as np
from scipy.stats import kendalltau

from lockstep_core import Correlation, spanning_tree, tree_reliability
from lockstep_core.correlation.engine import METHODS, correlate
from tests.benchmarks.timing import Comparison, peer_seconds, seconds_each, slide_seconds
from tests.support.markets import tied_returns

ASSETS, WINDOW, SAMPLED_PAIRS = 261, 8_760, 1_000


def comparisons():
    rows = tied_returns(WINDOW + 1_000, ASSETS)
    window, size = rows[-WINDOW:], f"{ASSETS} × {WINDOW:,}"
    columns, pairs = window.T.copy(), np.transpose(np.triu_indices(ASSETS, 1))
    sample = np.random.default_rng(0).choice(pairs, SAMPLED_PAIRS, replace=False)
    scipy = len(pairs) * seconds_each(lambda pair: kendalltau(columns[pair[0]], columns[pair[1]]), sample)
    extrapolated = f"SciPy timed on {SAMPLED_PAIRS:,} of the {len(pairs):,} pairs"
    slides = {method: slide_seconds(Correlation(ASSETS, WINDOW, method), rows) for method in METHODS}
    yield Comparison(f"Kendall matrix, a slide, {size}", slides["kendall"], "SciPy kendalltau", scipy, extrapolated)
    afresh = peer_seconds(partial(correlate, window), repeats=1)
    yield Comparison(f"Kendall matrix from nothing, {size}", afresh, "SciPy kendalltau", scipy, extrapolated)
    pearson = peer_seconds(partial(np.corrcoef, columns))
    yield Comparison(f"Pearson matrix, a slide, {size}", slides["pearson"], "NumPy corrcoef", pearson)
    fechner = peer_seconds(partial(_numpy_fechner, window))
    yield Comparison(f"Fechner matrix, a slide, {size}", slides["fechner"], "NumPy signs and product", fechner)
    matrix = correlate(window).matrix
    kruskal = peer_seconds(partial(nx.maximum_spanning_tree, nx.from_numpy_array(matrix)))
    yield Comparison(
        f"spanning tree, {ASSETS} assets", seconds_each(spanning_tree, [matrix] * 200), "networkx", kruskal
    )
    bootstrap = peer_seconds(partial(tree_reliability, window, matrix=matrix), repeats=1)
    yield Comparison(f"Kendall tree's reliability, 200 resamples, {size}", bootstrap)


def _numpy_fechner(window):
    signs = np.sign(window - window.mean(axis=0)).astype(np.float32)
    return signs.T @ signs / len(signs)
