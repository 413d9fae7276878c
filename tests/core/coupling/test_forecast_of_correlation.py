import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lockstep_core import CorrelationForecaster, NotEnoughData
from lockstep_core.coupling.forecast import WEIGHTS
from lockstep_core.coupling.mean_correlation import rolling_correlation
from tests.support.engine_contract import EngineContract
from tests.support.markets import tied_returns


class TestCorrelationForecaster(EngineContract):
    def build(self, n_assets, window):
        return CorrelationForecaster(n_assets, window)

    def numbers(self, result):
        return list(vars(result).values())


def slow_correlation(returns):
    moving = returns[:, np.nansum(returns**2, axis=0) > 0]
    scaled = moving / np.sqrt(np.nanmean(moving**2, axis=0))
    pairs = [(scaled[:, i], scaled[:, j]) for i in range(len(scaled.T)) for j in range(i)]
    scale = np.nansum([one**2 + other**2 for one, other in pairs]) / 2
    return np.nansum([one * other for one, other in pairs]) / scale if scale else np.nan


def outlook_of(returns):
    engine = CorrelationForecaster(returns.shape[1])
    engine.extend(returns)
    return engine.result()


def one_factor(correlation, size=20, seed=0):
    random = np.random.default_rng(seed)
    return correlation**0.5 * random.normal(size=(720, 1)) + (1 - correlation) ** 0.5 * random.normal(size=(720, size))


@given(st.integers(0, 1_000), st.integers(2, 7), st.integers(1, 30))
def test_rolling_correlation_equals_its_slow_twin(seed, size, span):
    returns = tied_returns(40, size, seed, unknown=0.15)
    expected = [slow_correlation(returns[first : first + span]) for first in range(41 - span)]
    np.testing.assert_allclose(rolling_correlation(returns, span), expected, atol=1e-12)


def test_the_forecast_equals_its_formula_in_pandas():
    returns = one_factor(0.7)
    runs = pd.Series(np.arctanh([slow_correlation(returns[first : first + 6]) for first in range(715)]))
    moves = pd.Series((returns / np.sqrt((returns**2).mean(axis=0))).mean(axis=1)[-168:])
    fall = -np.arcsinh(moves.ewm(alpha=1 / 24).mean().iloc[-1] * 48**0.5)
    usual = runs.mean()
    inputs = [runs.ewm(alpha=1 / 72).mean().iloc[-1], usual, np.clip(usual - 0.8, 0, 0.3), np.tanh(usual) * fall]
    outlook = outlook_of(returns)
    assert outlook.forecast == pytest.approx(np.tanh(np.dot(inputs, WEIGHTS)))
    assert outlook.last_week == pytest.approx(slow_correlation(returns[-168:]))


@pytest.mark.parametrize("size", [3, 20, 100])
@pytest.mark.parametrize("correlation", [0, 0.3, 0.6, 0.9])
def test_a_steady_correlation_is_forecast_to_stay(correlation, size):
    outlook = outlook_of(one_factor(correlation, size))
    assert outlook.low < correlation < outlook.high
    assert outlook.forecast == pytest.approx(correlation, abs=0.09)


def test_a_sell_off_raises_it_and_a_redenomination_does_not_move_it():
    returns = one_factor(0.6)
    falling, split = returns.copy(), returns.copy()
    falling[-24:] -= 0.5
    split[-3, 0] = -700
    assert outlook_of(falling).forecast > outlook_of(returns).forecast + 0.05
    assert outlook_of(split).forecast == pytest.approx(outlook_of(returns).forecast, abs=0.02)


def test_prices_that_have_stopped_give_no_forecast():
    returns = one_factor(0.6)
    returns[-30:, 1:] = np.nan
    with pytest.raises(NotEnoughData):
        outlook_of(returns)


def test_a_hole_in_calm_bars_does_not_inflate_a_pairs_correlation():
    returns = one_factor(0.9, 2)[:24]
    returns[:10] /= 5
    returns[:10, 0] = np.nan
    assert rolling_correlation(returns, 24)[0] == pytest.approx(slow_correlation(returns[10:]), abs=0.04)
    assert rolling_correlation(returns, 24)[0] <= slow_correlation(returns[10:])
