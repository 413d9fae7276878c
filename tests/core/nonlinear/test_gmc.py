import numpy as np
import polars as pl
import pytest

from lockstep_core import (
    NotEnoughData,
    generalized_correlation,
    generalized_correlation_matrix,
    granger_gmc,
    kernel_direction,
)
from lockstep_core.nonlinear.gmc import fit_generalized_correlation, heuristic_test
from lockstep_core.nonlinear.series import lagged
from lockstep_core.simulate.clustered import garch_returns, volatility_levels
from tests.reference.kernel import exact_gmc
from tests.support.outside import shared_data

X, NOISE = np.random.default_rng(0).standard_normal((2, 400))


@pytest.mark.parametrize(
    ("y", "x"),
    [
        (np.sin(3 * X) + 0.3 * NOISE, X),
        (X + 0.5 * NOISE, np.exp(1.5 * X)),
        (X**2 + NOISE, X.round(1)),
        (X + NOISE, np.append(X[:-1], 40)),
    ],
    ids=["wave", "skewed", "ties", "outlier"],
)
def test_equals_the_exact_search(y, x):
    value, bandwidth = exact_gmc(y, x, scan=40)
    fit = fit_generalized_correlation(y, x)
    assert fit.value == pytest.approx(value, abs=0.002)
    assert fit.bandwidth == pytest.approx(bandwidth, rel=0.05)


def test_depends_on_neither_units_nor_order_nor_unknown_times():
    y = np.abs(X) + NOISE
    same = generalized_correlation(np.append(5 - y[::-1], np.nan) * 1e-200, np.append(1e200 * X[::-1], 1))
    assert same == pytest.approx(generalized_correlation(y, X), abs=1e-6)


def test_the_matrix_is_source_by_target():
    matrix = generalized_correlation_matrix(np.column_stack([X, X**2 + 0.1 * NOISE]))
    assert matrix[0, 1] > 0.95 > 0.2 > matrix[1, 0]


def test_the_vix_values_equal_those_of_r_and_the_directions_those_of_the_paper():
    days = pl.read_csv(shared_data("vix_spx_rv_daily.csv.gz")).filter(pl.col("time") <= "2017-12-12")
    vix, price, variance = days.select("vix_close", "sp500_close", "spx_rv5").drop_nulls().to_numpy().T
    returns = np.log(price / lagged(price))
    for driver, expected in ((variance, (0.743, 0.559)), (returns, (0.330, 0.009))):
        found = kernel_direction(vix, lagged(driver))
        assert (found.y_given_x, found.x_given_y) == pytest.approx(expected, abs=0.002)
        assert found.paper_t > 20
        assert found.cause(0.01) == "x"


def test_the_heuristic_gives_the_papers_t_from_the_papers_correlations():
    assert heuristic_test(0.7821467, 0.608359, 4_504)[0] == pytest.approx(21.26, abs=0.03)


@pytest.mark.parametrize("simulate", [garch_returns, volatility_levels])
def test_the_tests_hold_their_level_on_independent_clustered_series_where_the_papers_does_not(simulate):
    pairs = simulate(365, 300, np.random.default_rng(0)).T.reshape(-1, 2, 365)
    directions = [kernel_direction(y, x) for y, x in pairs]
    assert np.mean([each.cause() is not None for each in directions]) <= 0.08
    assert np.mean([granger_gmc(y, x).p_value <= 0.05 for y, x in pairs]) <= 0.08
    assert np.mean([each.paper_p_value <= 0.05 for each in directions]) > 0.08


def test_the_direction_is_the_same_whichever_series_comes_first():
    one, other = kernel_direction(X**2 + NOISE, X), kernel_direction(X, X**2 + NOISE)
    assert (one.cause(), other.cause(), one.p_value) == ("x", "y", other.p_value)
    assert kernel_direction(X, X).cause() is None


def test_granger_gmc_nears_its_true_value_and_a_mere_echo_adds_nothing():
    x, noise = np.random.default_rng(1).standard_normal((2, 5_000))
    y = np.zeros(5_000)
    for t in range(1, len(y)):
        y[t] = 0.9 * y[t - 1] + (x[t - 1] ** 2 - 1) / 2**0.5 + noise[t]
    assert granger_gmc(y, x).value == pytest.approx(0.5, abs=0.05)
    assert granger_gmc(y, y + np.roll(noise, 2_500)).p_value > 0.05


@pytest.mark.parametrize("measure", [generalized_correlation, kernel_direction, granger_gmc])
@pytest.mark.parametrize(
    ("y", "x", "error", "cause"),
    [
        (X, np.full(400, 0.1), NotEnoughData, "x is constant"),
        (X[:10], NOISE[:10], NotEnoughData, "needs"),
        ([], [], NotEnoughData, "needs"),
        (np.where(X > 0, X, np.nan), np.full(400, np.nan), NotEnoughData, "has 0"),
        (X, NOISE[1:], ValueError, "align"),
        (X, np.append(X[1:], np.inf), ValueError, "infinite"),
        (X, np.ones((400, 2)), ValueError, "one series"),
    ],
)
def test_bad_series_get_their_cause(measure, y, x, error, cause):
    with pytest.raises(error, match=cause):
        measure(y, x)
