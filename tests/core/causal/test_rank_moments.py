import numpy as np
import pytest

from lockstep_core.causal.rank_moments import RankMoments
from lockstep_core.window.deviation_ranks import DeviationRanks
from lockstep_core.window.ranks import ValueRanks
from tests.reference.rank_var import mid_ranks
from tests.support.markets import tied_returns


@pytest.mark.parametrize(("kind", "data"), [(ValueRanks, "returns"), (DeviationRanks, "volatility")])
@pytest.mark.parametrize(
    ("n_assets", "window", "lags"), [(3, 9_000, 1), (17, 9_000, 2), (101, 250, 3), (2, 30_000, 2), (2, 40_000, 1)]
)
def test_products_are_exact_integers(kind, data, n_assets, window, lags):
    rows = tied_returns(window + 200, n_assets, unknown=0.01)
    # This one drags the mean so far that the volatility products move by more than 32 bits hold.
    rows[window + 2, 0] = 500.0
    source, end = RankMoments(kind(n_assets, window, lags), lags), 0
    for size in [window - 2, 1, 1, 1, 1, 1, 1, 30, 100, 1]:
        source.extend(rows[end : end + size])
        end += size
        ranks = 2 * mid_ranks(rows[:end][-window:], data)
        expected = [ranks[: len(ranks) - lag].T @ ranks[lag:] for lag in range(lags + 1)]
        np.testing.assert_array_equal(source.moments().products, expected)
