"""A slide of the ICA coupling index."""

import warnings

import numpy as np
from picard import picard

from lockstep_core import Coupling
from lockstep_core.coupling.ica import TOLERANCE
from lockstep_core.coupling.indices import ica_index
from tests.benchmarks.inputs import label, returns_for
from tests.benchmarks.timing import Comparison, seconds_each, slide_seconds


class WarmPicard:
    """Picard-O on the same whitened window, started from its last rotation, to the same tolerance."""

    def __init__(self, n_assets):
        self.rotation = np.eye(n_assets)

    def index_of(self, window):
        standard = (window - window.mean(axis=0)) / window.std(axis=0)
        values, axes = np.linalg.eigh(standard.T @ standard / len(window))
        whitening = (axes / np.sqrt(values)) @ axes.T
        options = {"extended": False, "whiten": False, "centering": False, "check_fun": False, "tol": TOLERANCE}
        with warnings.catch_warnings(action="ignore"):
            _, self.rotation, _ = picard(whitening @ standard.T, w_init=self.rotation, **options)
        return ica_index(self.rotation @ whitening)


def comparisons():
    for n_assets, window, slides in ((4, 126, 1_000), (20, 720, 300), (50, 2_000, 60)):
        real, kind = returns_for(n_assets, window + slides)
        random = np.random.default_rng(n_assets)
        one_factor = random.standard_t(4, real.shape) + random.standard_t(4, (len(real), 1))
        for rows, note in ((np.nan_to_num(real), kind), (one_factor, "simulated, one factor")):
            ours = slide_seconds(Coupling(n_assets, window), rows)
            windows = [rows[end - window : end] for end in range(window + 1, len(rows) + 1)]
            peer = seconds_each(WarmPicard(n_assets).index_of, windows)
            yield Comparison(f"ICA, a slide, {label(n_assets, window)}", ours, "warm-started Picard-O", peer, note)
