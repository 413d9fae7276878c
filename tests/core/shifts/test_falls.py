import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lockstep_core.shifts.fall import MarketPath, equal_weighted, market_path
from lockstep_core.shifts.hindsight import Fall, Hindsight
from tests.support.markets import tied_returns


@given(st.integers(0, 1_000), st.integers(2, 9))
def test_the_index_equals_pandas(seed, size):
    returns = tied_returns(60, size, seed, unknown=0.1)
    expected = (1 + pd.DataFrame(np.expm1(returns)).mean(axis=1).fillna(0)).cumprod()
    np.testing.assert_allclose(np.exp(equal_weighted(returns)), [1, *expected])


@pytest.mark.parametrize("size", [2, 3, 4, 20])
@pytest.mark.parametrize("jump", [np.log(0.5), np.log(10)])
def test_a_stray_is_left_out_whether_the_market_is_still_or_falling(size, jump):
    for drift in (0.0, -0.01):
        returns = np.full((30, size), drift)
        returns[10, -1] += jump
        path = market_path(returns, 0.2)
        assert (path.strays.tolist(), path.levels[-1]) == ([size - 1], pytest.approx(30 * drift))


def test_many_that_fall_together_are_the_market():
    returns = np.zeros((5, 20))
    returns[1:3, :8] = np.log(0.6)
    path = market_path(returns, 0.5)
    assert (len(path.strays), path.decline(5, 5).fall) == (0, pytest.approx(1 - (1 - 0.4 * 8 / 20) ** 2))


def test_a_slow_fall_must_be_larger_to_be_the_gravest():
    levels = np.log([100, 90, 90, 90, 90, 90, 90, 90, 81])
    assert MarketPath(levels, ()).decline(8, 4) == pytest.approx((0.19, 8, 2**0.5))
    assert MarketPath(levels, ()).decline(8, 1) == pytest.approx((0.1, 1, 1))
    assert MarketPath(levels[::-1], ()).decline(8, 4) == (0, 0, 1)


def test_events_are_labelled_by_the_rules():
    random = np.random.default_rng(0)
    returns = 0.002 * (random.normal(size=(1_500, 1)) + random.normal(size=(1_500, 10)))
    returns[899] += 0.02
    returns[900:910] -= 0.02
    returns[910] += 0.05
    truth = Hindsight(returns)
    assert truth.crashes == [Fall(899, 909)]
    assert [truth.catching(truth.crashes[0], [bar]) for bar in (899, 900, 909, 910)] == [[], [900], [909], []]
    assert truth.ahead(truth.crashes[0], [850, 904, 907]) == pytest.approx(0.5, abs=0.05)
    assert truth.ahead(truth.crashes[0], []) == 0

    def z(first, last):
        unit = returns[first : last + 1] / np.linalg.norm(returns[first : last + 1], axis=0)
        return np.arctanh((unit.T @ unit)[np.triu_indices(10, 1)].mean())

    rises = {t: z(t + 1, t + 72) - z(t - 167, t) for t in range(720, 1_428)}
    assert truth.jumps == [max(rises, key=rises.get)]
    bars = range(800, 1_000)
    assert [truth.borne_out(t) for t in bars] == [z(t + 1, t + 72) - z(t - 191, t - 24) >= 0.15 for t in bars]
    assert truth.borne_out(1_428) is None
