import numpy as np
import pytest

from lockstep_core import CausalNetwork, NotEnoughData
from lockstep_core.causal.var import DegenerateSeries
from tests.reference.rank_var import numpy_refit, statsmodels_t_values
from tests.support.engine_contract import EngineContract
from tests.support.markets import tied_returns


class TestRankReturns(EngineContract):
    data = "returns"

    def build(self, n_assets, window):
        return CausalNetwork(n_assets, window, data=self.data)

    def numbers(self, result):
        return result.t_values


class TestRankVolatility(TestRankReturns):
    data = "volatility"


@pytest.mark.parametrize("data", ["returns", "volatility"])
def test_equals_statsmodels_after_20_000_slides(data):
    window = 2_500
    rows = tied_returns(window + 20_000, 6, unknown=0.002)
    engine = CausalNetwork(6, window, data=data)
    engine.extend(rows[:window])
    for row in rows[window:]:
        engine.update(row)
        result = engine.result()
    np.testing.assert_allclose(result.t_values, statsmodels_t_values(rows[-window:], data), atol=1e-8, rtol=0)


@pytest.mark.parametrize("data", ["returns", "volatility"])
def test_the_speed_baseline_computes_the_same_thing(data):
    rows = tied_returns(500, 5)
    np.testing.assert_allclose(numpy_refit(rows, data), statsmodels_t_values(rows, data), atol=1e-9)


@pytest.mark.parametrize("data", ["returns", "volatility"])
def test_a_planted_link_runs_from_source_to_target(data):
    rows = np.random.default_rng(1).standard_t(4, (3_000, 5))
    if data == "returns":
        rows[1:, 3] += 0.3 * rows[:-1, 1]
    else:
        rows[1:, 3] *= 0.5 + np.abs(rows[:-1, 1])
    engine = CausalNetwork(5, 3_000, data=data, alpha=1e-5)
    engine.extend(rows)
    assert np.argwhere(engine.result().links).tolist() == [[1, 3]]


def test_names_the_smallest_window_that_works():
    with pytest.raises(ValueError, match="needs 505 bars"):
        CausalNetwork(100, 300)
    engine = CausalNetwork(10, 300)
    engine.extend(tied_returns(54, 10))
    with pytest.raises(NotEnoughData, match="needs 55 bars"):
        engine.result()


@pytest.mark.parametrize(("copy_of", "reason"), [(None, "constant"), (0, "collinear")])
def test_names_a_series_that_makes_the_fit_impossible(copy_of, reason):
    rows = tied_returns(300, 4)
    rows[:, 2] = 0.0 if copy_of is None else rows[:, copy_of]
    engine = CausalNetwork(4, 300)
    engine.extend(rows)
    with pytest.raises(DegenerateSeries, match=f"series 2 is {reason}"):
        engine.result()
