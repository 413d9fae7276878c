"""Beyond the paper: how often each test rejects when it should not, and when it should."""

import numpy as np

from lockstep.reproduce.study import Study
from lockstep_core import granger_gmc, kernel_direction
from lockstep_core.arrays import Bools, Floats
from lockstep_core.simulate.clustered import garch_returns, volatility_levels

_LENGTHS = (365, 2_000)


def _cases(bars: int, pairs: int, random: np.random.Generator) -> dict[str, tuple[Floats, Floats]]:
    """Each is (y, x), with a column for each pair."""
    returns, other_returns = (garch_returns(bars, pairs, random) for _ in range(2))
    levels, other_levels = (volatility_levels(bars, pairs, random) for _ in range(2))
    x, noise = random.standard_normal((2, bars, pairs))
    return {
        "independent GARCH returns": (returns, other_returns),
        "independent volatility and return": (levels, returns),
        "independent volatilities": (levels, other_levels),
        "correlated Gaussians, with no direction": (x + noise, x),
        "y follows the size of x": (0.6 * np.abs(x) + noise, x),
        "y follows the size of the last x": (0.6 * np.abs(np.roll(x, 1, axis=0)) + noise, x),
    }


def _rejections(y: Floats, x: Floats, seed: int) -> Bools:
    direction = kernel_direction(y, x, seed)
    return np.array([direction.paper_p_value, direction.p_value, granger_gmc(y, x, seed).p_value]) <= 0.05


def run(study: Study) -> None:
    pairs, random, rows = 5 if study.quick else 500, np.random.default_rng(0), []
    for bars in _LENGTHS:
        for name, (y, x) in _cases(bars, pairs, random).items():
            rates = np.mean([_rejections(y[:, pair], x[:, pair], pair) for pair in range(pairs)], axis=0)
            rows.append((name, f"{bars:,}", *(f"{rate:.1%}" for rate in rates)))
    header = ("series", "points", "paper's direction", "resampled direction", "Granger-GMC")
    study.table(f"Rejections at 5%, of {pairs} pairs", header, rows)
