"""The sliding Rank-VAR network of Cornell, Mitchell and Roughan (2024)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import ndtri

from lockstep_core.arrays import Bools, Floats
from lockstep_core.causal.moments import MomentSource
from lockstep_core.causal.rank_moments import RankMoments
from lockstep_core.causal.var import fit_var
from lockstep_core.engine import Engine, NotEnoughData
from lockstep_core.window.deviation_ranks import DeviationRanks
from lockstep_core.window.ranks import ValueRanks

BARS_PER_REGRESSOR = 5

Data = Literal["returns", "volatility"]
_RANKS = {"returns": ValueRanks, "volatility": DeviationRanks}


def smallest_window(n_assets: int, lags: int = 1) -> int:
    """The fewest bars on which a network of this size is sound."""
    return BARS_PER_REGRESSOR * (n_assets * lags + 1)


@dataclass(frozen=True)
class Network:
    """A fitted network. Matrices are `[source][target]`."""

    bars: int
    alpha: float
    t_values: Floats

    @cached_property
    def links(self) -> Bools:
        """Where |t| passes the two-sided normal quantile for `alpha`, self-links left out."""
        links: Bools = np.abs(self.t_values) > -ndtri(self.alpha / 2)
        np.fill_diagonal(links, False)
        return links


class CausalNetwork(Engine[Network]):
    """Who leads whom: i → j when i's last bar helps to predict j, given every other asset's.

    Each column is ranked over the window with mid-ranks, after (x − x̄)² for `data="volatility"`, and the ranks
    are fitted by a vector autoregression with a constant. An unknown return takes the middle rank.

    >>> returns = np.random.default_rng(0).standard_normal((500, 3))
    >>> returns[1:, 2] += 0.5 * returns[:-1, 0]
    >>> engine = CausalNetwork(n_assets=3, window=500)
    >>> engine.extend(returns)
    >>> np.argwhere(engine.result().links).tolist()
    [[0, 2]]
    """

    def __init__(
        self,
        n_assets: int,
        window: int,
        method: Literal["rank"] = "rank",
        data: Data = "returns",
        *,
        alpha: float = 0.01,
    ) -> None:
        super().__init__(n_assets, window)
        if method != "rank":
            raise ValueError(f'method is {method!r}; it must be "rank"')
        if data not in _RANKS:
            raise ValueError(f'data is {data!r}; it must be "returns" or "volatility"')
        if not 0 < alpha < 1:
            raise ValueError(f"alpha is {alpha}; it must lie between 0 and 1")
        self.alpha = alpha
        self._require(window, ValueError)
        self._source: MomentSource = RankMoments(_RANKS[data](n_assets, window, gap=1), lags=1)

    def _require(self, bars: int, error: type[ValueError]) -> None:
        if bars < (needed := smallest_window(self.n_assets)):
            raise error(f"a network of {self.n_assets:,} assets needs {needed:,} bars, not {bars:,}")

    def _push(self, rows: Floats) -> None:
        self._source.extend(rows)

    def result(self) -> Network:
        self._require(self._source.bars, NotEnoughData)
        return Network(self._source.bars, self.alpha, fit_var(self._source.moments()).t_values)
