"""The sliding VAR and Rank-VAR networks of Cornell, Mitchell and Roughan (2024)."""

from typing import Literal, get_args

import numpy as np

from lockstep_core.arrays import Floats
from lockstep_core.causal.linear_moments import LinearMoments
from lockstep_core.causal.moments import MomentSource
from lockstep_core.causal.rank_moments import RankMoments
from lockstep_core.causal.result import Network
from lockstep_core.causal.var import DegenerateSeries, fit_var
from lockstep_core.engine import Engine, NotEnoughData
from lockstep_core.window.deviation_ranks import DeviationRanks
from lockstep_core.window.ranks import ValueRanks

__all__ = ["CausalNetwork", "Data", "Method", "Network", "fit_network", "smallest_window"]

BARS_PER_REGRESSOR = 5

Method = Literal["rank", "linear"]
Data = Literal["returns", "volatility"]


def smallest_window(n_assets: int, lags: int = 1) -> int:
    """The fewest bars on which a network of this size is sound."""
    return BARS_PER_REGRESSOR * (n_assets * lags + 1)


class CausalNetwork(Engine[Network]):
    """Who leads whom: i → j when i's last `lags` bars help to predict j, given every other asset's.

    The returns, or (x − x̄)² for `data="volatility"`, are fitted by a vector autoregression with a constant.
    With `method="rank"` each column is first replaced by its mid-ranks over the window, and an unknown takes
    the middle rank; with "linear" it takes the mean of the known cells. A series that is constant, or collinear
    with those before it, is left out of the fit and listed in the result's `left_out`.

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
        method: Method = "rank",
        data: Data = "returns",
        lags: int = 1,
        *,
        alpha: float = 0.01,
    ) -> None:
        super().__init__(n_assets, window)
        if method not in get_args(Method):
            raise ValueError(f'method is {method!r}; it must be "rank" or "linear"')
        if data not in get_args(Data):
            raise ValueError(f'data is {data!r}; it must be "returns" or "volatility"')
        if not isinstance(lags, int | np.integer) or lags < 1:
            raise ValueError(f"lags is {lags!r}; it must be a whole number, 1 or more")
        if not 0 < alpha < 1:
            raise ValueError(f"alpha is {alpha}; it must lie between 0 and 1")
        self.lags = int(lags)
        self.alpha = alpha
        self._require(window, ValueError)
        self._source: MomentSource
        if method == "linear":
            self._source = LinearMoments(n_assets, window, self.lags, squared=data == "volatility")
        else:
            ranks = DeviationRanks if data == "volatility" else ValueRanks
            self._source = RankMoments(ranks(n_assets, window, gap=self.lags), self.lags)

    def _require(self, bars: int, error: type[ValueError]) -> None:
        if bars < (needed := smallest_window(self.n_assets, self.lags)):
            lags = f" and {self.lags:,} lags" if self.lags > 1 else ""
            raise error(f"a network of {self.n_assets:,} assets{lags} needs {needed:,} bars, not {bars:,}")

    def _push(self, rows: Floats) -> None:
        self._source.extend(rows)

    def result(self) -> Network:
        self._require(self._source.bars, NotEnoughData)
        moments = self._source.moments()
        kept = np.arange(self.n_assets)
        left_out: dict[int, str] = {}
        while len(kept):
            try:
                fit = fit_var(moments.of(kept) if left_out else moments)
            except DegenerateSeries as degenerate:
                left_out |= dict.fromkeys(kept[degenerate.indices].tolist(), degenerate.reason)
                kept = np.delete(kept, degenerate.indices)
            else:
                return Network(moments.bars, self.alpha, fit, kept, dict(sorted(left_out.items())))
        raise NotEnoughData(f"every series is {' or '.join(sorted(set(left_out.values())))}")


def fit_network(
    rows: Floats, method: Method = "rank", data: Data = "returns", lags: int = 1, *, alpha: float = 0.01
) -> Network:
    """The network of `rows` taken as one window."""
    engine = CausalNetwork(rows.shape[1], len(rows), method, data, lags, alpha=alpha)
    engine.extend(rows)
    return engine.result()
