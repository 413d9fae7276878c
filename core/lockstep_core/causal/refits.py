"""What only refitting can tell: how long each link has lasted, and how many links this data yields by chance."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from lockstep_core.arrays import Floats, Ints
from lockstep_core.causal.network import CausalNetwork, Data, Method, fit_network
from lockstep_core.causal.result import Network
from lockstep_core.engine import NotEnoughData


def link_ages(
    network: Network, rows: Floats, window: int, look_backs: Sequence[int], method: Method, data: Data
) -> tuple[Ints, int]:
    """How many bars each link has lasted at least, and the most that `rows` could show.

    `network` is that of the last `window` of `rows`. A link's age is the longest of the `look_backs` up to
    which every earlier window, shorter where the rows run out, had the link with the same sign; else 0.
    """
    engine = CausalNetwork(rows.shape[1], window, method, data, len(network.fit.coefficients), alpha=network.alpha)
    present, fed = {}, 0
    # Oldest first, so that a linear network can slide from one window to the next.
    for bars_ago in sorted(look_backs, reverse=True):
        engine.extend(rows[fed : (end := max(len(rows) - bars_ago, 0))])
        fed = end
        with suppress(NotEnoughData):
            earlier = engine.result()
            present[bars_ago] = earlier.links & (earlier.t_values * network.t_values > 0)
    ages, lasting = np.zeros(network.links.shape, np.int64), network.links
    for bars_ago in sorted(present):
        lasting = lasting & present[bars_ago]
        ages[lasting] = bars_ago
    return ages, max(present, default=0)


def scrambled(rows: Floats, data: Data, random: np.random.Generator) -> Floats:
    """The rows with every lead and lag in `data` destroyed, and their fat tails and same-bar correlation kept.

    For returns, whole rows change sign at random, which keeps volatility clustering too. Volatility does not see
    signs, so there the rows are shuffled.
    """
    if data == "volatility":
        return random.permutation(rows)
    flipped: Floats = rows * random.choice([-1.0, 1.0], (len(rows), 1))
    return flipped


def scrambled_out_degrees(
    rows: Floats, method: Method, data: Data, lags: int = 1, *, alpha: float = 0.01, copies: int = 10, seed: int = 0
) -> Ints:
    """`[copy][source]`: the links found in scrambled copies of `rows`. All are false, so they test `alpha`."""
    random = np.random.default_rng(seed)
    networks = (fit_network(scrambled(rows, data, random), method, data, lags, alpha=alpha) for _ in range(copies))
    return np.array([network.links.sum(axis=1) for network in networks])
