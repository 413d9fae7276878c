"""A slide of each correlation matrix, its tree, and the bootstrap."""

import time
from functools import partial

import networkx as nx
import numpy as np
from scipy.stats import kendalltau

from lockstep_core import Correlation, spanning_tree, tree_reliability
from lockstep_core.correlation.engine import correlate
from tests.benchmarks.inputs import SIZES, label, returns_for, slides_for
from tests.benchmarks.timing import Comparison, peer_seconds, seconds_each, slide_seconds

SAMPLED_PAIRS = 1_000


def comparisons():
    correlate(returns_for(2, 100)[0])
    for n_assets, window in SIZES:
        rows, kind = returns_for(n_assets, window + slides_for(n_assets))
        yield from _comparisons(rows, window, f"{label(n_assets, window)}, {kind}")


def _comparisons(rows, window, size):
    n_assets = rows.shape[1]
    # The peers get no unknowns, which spares them their slow paths.
    columns, pairs = np.nan_to_num(rows[-window:]).T.copy(), np.transpose(np.triu_indices(n_assets, 1))
    sample = np.random.default_rng(0).permutation(pairs)[:SAMPLED_PAIRS]
    each_pair = seconds_each(lambda pair: kendalltau(columns[pair[0]], columns[pair[1]]), sample)
    scipy = ("SciPy kendalltau", len(pairs) * each_pair, f"SciPy timed on {len(sample):,} of {len(pairs):,} pairs")

    engine, start = Correlation(n_assets, window), time.perf_counter()
    engine.extend(rows[:window])
    yield Comparison(f"Kendall matrix from nothing, {size}", time.perf_counter() - start, *scipy)
    slide = seconds_each(lambda row: (engine.update(row), engine.result()), rows[window:])
    yield Comparison(f"Kendall matrix, a slide, {size}", slide, *scipy)
    for method, refit in (("pearson", np.corrcoef), ("fechner", _numpy_fechner)):
        slide = slide_seconds(Correlation(n_assets, window, method), rows)
        peer = peer_seconds(partial(refit, columns))
        yield Comparison(f"{method.capitalize()} matrix, a slide, {size}", slide, "NumPy refit", peer)

    matrix = engine.result().matrix
    kruskal = peer_seconds(partial(nx.maximum_spanning_tree, nx.from_numpy_array(matrix)), repeats=1)
    yield Comparison(f"spanning tree, {size}", seconds_each(spanning_tree, [matrix] * 200), "networkx", kruskal)
    bootstrap = peer_seconds(partial(tree_reliability, rows[-window:], matrix=matrix), repeats=1)
    yield Comparison(f"Kendall tree's reliability, 200 resamples, {size}", bootstrap)


def _numpy_fechner(columns):
    signs = np.sign(columns - columns.mean(axis=1, keepdims=True)).astype(np.float32)
    return signs @ signs.T / signs.shape[1]
