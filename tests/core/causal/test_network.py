import numpy as np
import pytest
from scipy.stats import norm

from lockstep_core import CausalNetwork, NotEnoughData
from lockstep_core.causal.network import fit_network
from tests.reference.rank_var import numpy_refit, statsmodels_fit, statsmodels_t_values
from tests.support.engine_contract import EngineContract
from tests.support.markets import tied_returns

every_network = pytest.mark.parametrize(
    ("method", "data"), [(method, data) for method in ("rank", "linear") for data in ("returns", "volatility")]
)


class TestRankReturns(EngineContract):
    method, data, lags = "rank", "returns", 1

    def build(self, n_assets, window):
        return CausalNetwork(n_assets, window, self.method, self.data, self.lags)

    def numbers(self, result):
        return result.t_values


class TestRankVolatility(TestRankReturns):
    data = "volatility"


class TestLinearReturns(TestRankReturns):
    method = "linear"


class TestLinearVolatility(TestLinearReturns):
    data = "volatility"


class TestRankWithLags(TestRankVolatility):
    lags = 3


class TestLinearWithLags(TestLinearVolatility):
    lags = 3


@every_network
@pytest.mark.parametrize("lags", [1, 2, 5])
def test_any_number_of_lags_equals_statsmodels(method, data, lags):
    rows = tied_returns(1_260, 5, seed=lags, unknown=0.01)
    rows[lags:, 3] += 0.2 * np.nan_to_num(rows[:-lags, 1])
    engine = CausalNetwork(5, 1_200, method, data, lags)
    for batch in np.split(rows, [1_150, 1_151, 1_190, *range(1_195, 1_210), 1_259]):
        engine.extend(batch)
        network = engine.result()
    expected = statsmodels_fit(rows[-1_200:], data, method, lags)
    np.testing.assert_allclose(network.fit.t_values.reshape(-1, 5), expected.tvalues[1:], atol=1e-8)
    np.testing.assert_allclose(network.fit.coefficients, expected.coefs.transpose(0, 2, 1), atol=1e-10)
    joint = [[expected.test_causality(target, source, "wald").pvalue for target in range(5)] for source in range(5)]
    np.testing.assert_allclose(network.t_values, norm.isf(np.array(joint) / 2) * np.sign(expected.coefs.sum(0).T), 1e-6)


def test_many_assets_equal_the_plain_fit():
    rows = tied_returns(900, 163)
    np.testing.assert_allclose(fit_network(rows).t_values, numpy_refit(rows), atol=1e-9)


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


@every_network
def test_a_planted_link_runs_from_source_to_target(method, data):
    rows = np.random.default_rng(1).standard_t(4, (3_000, 5))
    if data == "returns":
        rows[1:, 3] += 0.3 * rows[:-1, 1]
    else:
        rows[1:, 3] *= 0.5 + np.abs(rows[:-1, 1])
    engine = CausalNetwork(5, 3_000, method, data, alpha=1e-5)
    engine.extend(rows)
    assert np.argwhere(engine.result().links).tolist() == [[1, 3]]


def test_names_the_smallest_window_that_works():
    with pytest.raises(ValueError, match="needs 505 bars"):
        CausalNetwork(100, 300)
    with pytest.raises(ValueError, match="10 assets and 6 lags needs 305 bars"):
        CausalNetwork(10, 300, "linear", lags=6)
    engine = CausalNetwork(10, 300)
    engine.extend(tied_returns(54, 10))
    with pytest.raises(NotEnoughData, match="needs 55 bars"):
        engine.result()


@pytest.mark.parametrize(
    "wrong", [{"method": "spearman"}, {"data": "prices"}, {"lags": 0}, {"lags": 1.5}, {"alpha": 1}, {"alpha": np.nan}]
)
def test_a_wrong_argument_is_named(wrong):
    with pytest.raises(ValueError, match=f"^{next(iter(wrong))} is"):
        CausalNetwork(3, 100, **wrong)


@every_network
@pytest.mark.parametrize("lags", [1, 2])
def test_constant_and_collinear_series_are_left_out(method, data, lags):
    rows = tied_returns(300, 8)
    rows[:, 0], rows[:, 4], rows[:, 5], rows[:, 7] = 0.0, np.nan, 0.0123, -2 * rows[:, 2]
    network, sound = fit_network(rows, method, data, lags), [1, 2, 3, 6]
    assert network.left_out == {0: "constant", 4: "constant", 5: "constant", 7: "collinear with others"}
    expected = fit_network(rows[:, sound], method, data, lags)
    np.testing.assert_allclose(network.t_values[np.ix_(sound, sound)], expected.t_values, atol=1e-9)
    np.testing.assert_allclose(network.compact().t_values, expected.t_values, atol=1e-9)
    assert np.isnan(network.t_values).sum() == np.isnan(network.impulse_response()[3]).sum() == 64 - 16
    assert (network.structure.density, network.links_by_chance) == (expected.structure.density, 0.12)


def test_an_exact_sum_and_an_exact_echo_are_left_out():
    rows = tied_returns(300, 5)
    rows[:, 2], rows[1:, 4] = rows[:, 0] + rows[:, 1], rows[:-1, 3]
    assert fit_network(rows, "linear").left_out == {2: "collinear with others", 4: "an exact function of earlier bars"}


@every_network
def test_a_series_leaves_when_it_freezes_and_returns_when_it_moves(method, data):
    rows = tied_returns(400, 3)
    rows[100:300, 1] = 0.0
    engine, out = CausalNetwork(3, 100, method, data), []
    engine.extend(rows[:100])
    for row in rows[100:]:
        engine.update(row)
        out.append(1 in engine.result().left_out)
    assert not any(out[:90] + out[210:])
    assert all(out[99:200])


def test_says_so_when_no_series_is_left():
    with pytest.raises(NotEnoughData, match="every series is constant"):
        fit_network(np.zeros((100, 3)))
