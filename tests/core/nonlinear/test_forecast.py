import numpy as np
import pytest

from lockstep_core import NotEnoughData, VolatilityForecaster, fit_gmdh
from lockstep_core.simulate.clustered import volatility_levels

INPUTS = np.random.default_rng(0).uniform(-1, 1, (500, 5))
A, B, C, _, NOISE = INPUTS.T


def market(days=300, seed=0):
    """Realised variance, returns and implied variance."""
    random = np.random.default_rng(seed)
    level = volatility_levels(days, 1, random, persistence=0.9)
    hours = level * random.standard_normal((days, 24))
    return np.array([(hours**2).sum(axis=1), hours.sum(axis=1), 24 * level[:, 0] ** 2])


def test_a_network_finds_what_no_one_neuron_can_and_names_the_inputs_that_matter():
    y = 2 * A * B + C**2 + 0.05 * NOISE
    network = fit_gmdh(INPUTS[:400, :4], y[:400])
    assert len(network.neurons) > 1
    assert np.std(network.predict(INPUTS[400:, :4]) - y[400:]) < 0.05
    rises = network.importance(INPUTS[:, :4], y)
    assert min(rises[:3]) > 3 > 0.05 > rises[3]


def test_a_neuron_and_its_validation_residuals_are_those_of_least_squares():
    y = 1 + A - B + A * B + A**2 - B**2 + 0.3 * NOISE
    network, design = fit_gmdh(INPUTS[:, :2], y, width=1), np.column_stack([A**0, A, B, A * B, A**2, B**2])
    np.testing.assert_allclose(network.neurons[0].coefficients, np.linalg.lstsq(design, y)[0], atol=1e-8)
    test = np.arange(len(y)) % 5 == 2
    expected = y[test] - design[test] @ np.linalg.lstsq(design[~test], y[~test])[0]
    np.testing.assert_allclose(network.validation_residuals[test], expected, atol=1e-8)


def test_the_formula_gives_the_prediction():
    network = fit_gmdh(INPUTS[:, :3], 2 * A * B - C**2 + 0.05 * NOISE)
    values = {"a": 0.3, "b": -0.2, "c": 0.5}
    for line in network.formula("abc"):
        exec(line.replace("·", "*").replace("²", "**2").replace("−", "-"), {}, values)
    assert values["y"] == pytest.approx(network.predict([0.3, -0.2, 0.5])[0], abs=1e-3)


def test_a_network_does_not_explode_outside_its_range_or_on_idle_inputs():
    network = fit_gmdh(np.column_stack([A, A, np.zeros(500), np.ones(500)]), A**2 + 0.1 * NOISE)
    assert network.predict([1e6, 1e6, 5, 5])[0] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("series", [2, 3], ids=["realised", "implied"])
def test_changing_the_future_changes_no_forecast(series):
    past, other = market()[:series], market()[:series]
    other[:, 200:] = 30 * market(seed=1)[:series, 200:]
    one, two = (VolatilityForecaster(*each).walk_forward() for each in (past, other))
    before = one.origins < 200
    for name in one.by_model:
        np.testing.assert_array_equal(one.by_model[name][before], two.by_model[name][before])
        assert (one.by_model[name][~before] != two.by_model[name][~before]).all()
    np.testing.assert_array_equal([one.low[before], one.high[before]], [two.low[before], two.high[before]])
    # And a past forecast is the one that would have been made then.
    then = VolatilityForecaster(*past[:, : one.origins[70] + 1]).forecast()
    assert then.by_model["gmdh"][0] == pytest.approx(one.by_model["gmdh"][70], rel=1e-9)


def test_the_rivals_are_what_their_names_say():
    variance, returns, _ = market()
    rivals = VolatilityForecaster(variance, returns).forecast().by_model
    design = np.array([[1, *(np.log(variance[t + 1 - n : t + 1].mean()) for n in (1, 7, 28))] for t in range(27, 300)])
    fit = np.linalg.lstsq(design[:-1], np.log(variance[28:]))[0]
    bias = np.mean(variance[28:] / np.exp(design[:-1] @ fit))
    assert rivals["har"][0] == pytest.approx(np.exp(design[-1] @ fit) * bias)
    assert rivals["ewma"][0] == pytest.approx(np.average(variance[::-1], weights=0.94 ** np.arange(300)))
    assert rivals["persistence"][0] == variance[-1]


def test_the_forecast_is_unbiased_beats_the_naive_rivals_and_its_interval_holds():
    forecaster = VolatilityForecaster(*market(900)[:2])
    walk = forecaster.walk_forward(refit_every=30)
    scores = forecaster.score(walk)
    assert np.mean(forecaster.target[walk.origins + 1] / walk.by_model["gmdh"]) == pytest.approx(1, abs=0.06)
    assert scores.qlike["gmdh"] < min(1.1 * scores.qlike["har"], scores.qlike["ewma"], scores.qlike["persistence"])
    assert scores.coverage == pytest.approx(0.9, abs=0.03)


def test_an_implied_forecast_follows_the_market_to_a_level_it_has_never_seen():
    series = market()
    series[2, -1] = 9 * series[2].max()
    assert VolatilityForecaster(*series).forecast().by_model["gmdh"][0] > 3 * series[2, :-1].max()


def test_holes_and_days_without_movement_give_no_nan():
    variance, returns, _ = market()
    variance[[5, 150, 151, 290]] = returns[[5, 150, 151, 290]] = np.nan
    variance[[0, 170, 299]] = returns[[0, 170, 299]] = 0
    forecaster = VolatilityForecaster(variance, returns)
    assert all(0 < each[0] < np.inf for each in forecaster.forecast().by_model.values())
    assert np.isfinite(list(forecaster.score(forecaster.walk_forward()).qlike.values())).all()


@pytest.mark.parametrize(
    ("variance", "returns", "error", "cause"),
    [
        (np.ones(200), np.ones(200), NotEnoughData, "constant"),
        (np.zeros(200), np.zeros(200), NotEnoughData, "without movement"),
        (np.ones(50), np.ones(50), NotEnoughData, "needs 88 periods"),
        (np.append(A[1:] ** 2, np.nan), A, NotEnoughData, "unknown"),
        (np.where(np.arange(500) < 450, np.nan, A**2), A, NotEnoughData, "60 known periods"),
        (A**2, A[1:], ValueError, "align"),
        (A, A, ValueError, "negative"),
    ],
)
def test_bad_series_get_their_cause(variance, returns, error, cause):
    with pytest.raises(error, match=cause):
        VolatilityForecaster(variance, returns).forecast()
