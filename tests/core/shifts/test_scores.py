import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lockstep_core import NotEnoughData
from lockstep_core.cleaning import without_lone_moves
from lockstep_core.coupling.mean_correlation import correlation_about_zero
from lockstep_core.shifts.alarm import Alarm
from lockstep_core.shifts.budget import Calibration, Tail
from lockstep_core.shifts.coupling_jump import coupling_jump
from lockstep_core.shifts.percentile import Histogram
from lockstep_core.shifts.planting import closed_ranks
from lockstep_core.shifts.volatility_jump import market_moves, volatility_jump
from tests.support.markets import tied_returns


def market(seed=0, bars=720, size=20):
    random = np.random.default_rng(seed)
    return 0.6**0.5 * random.standard_normal((bars, 1)) + 0.4**0.5 * random.standard_normal((bars, size))


def test_a_lone_move_is_dropped_and_a_shared_one_kept():
    returns = market()
    returns[100, 3], returns[200] = 50, -50
    returns[:, 7] = 0
    cleaned, deviations = without_lone_moves(returns)
    assert np.argwhere(np.isnan(np.delete(cleaned, 7, axis=1))).tolist() == [[100, 3]]
    assert deviations[0] == pytest.approx(np.sqrt((returns[:, 0] ** 2).mean()))
    assert np.isnan(deviations[7])


@given(st.integers(0, 1_000), st.integers(2, 12))
def test_the_coupling_score_ignores_units_and_order_and_never_contradicts_its_levels(seed, size):
    returns, random = tied_returns(300, size, seed, unknown=0.02), np.random.default_rng(seed)
    jump = coupling_jump(returns)
    other = coupling_jump(np.ascontiguousarray((returns * random.uniform(0.1, 10, size))[:, random.permutation(size)]))
    assert (other.up.score, other.down.score) == pytest.approx((jump.up.score, jump.down.score), abs=1e-8)
    assert jump.up.score <= 0 or jump.up.now > jump.up.before
    assert jump.down.score <= 0 or jump.down.now < jump.down.before


@pytest.mark.parametrize("factor", [0.25, 4])
def test_a_change_of_volatility_alone_rarely_scores(factor):
    peaks = []
    for seed in range(30):
        returns = market(seed, 750)
        returns[720:] *= factor
        peaks.append(max(coupling_jump(returns[end - 720 : end]).up.score for end in range(721, 751)))
    assert np.mean(np.array(peaks) > 0.53) <= 0.1


def test_the_passing_of_a_storm_rarely_scores():
    peaks = []
    for seed in range(20):
        returns = market(seed, 820)
        returns[648:720] *= 4
        peaks.append(max(coupling_jump(returns[end - 720 : end]).up.score for end in range(721, 821)))
    assert np.mean(np.array(peaks) > 0.53) <= 0.1


def test_a_market_factor_that_grows_scores_though_the_spread_is_unchanged():
    returns = market()
    returns[-24:] += 2 * returns[-24:].mean(axis=1, keepdims=True)
    assert coupling_jump(returns).up.score > 0.53


def test_the_planted_jump_raises_correlation_and_not_volatility():
    returns = market(bars=1_500)
    planted = closed_ranks(returns, 720, 720)
    assert correlation_about_zero(planted) == pytest.approx(0.87, abs=0.02)
    assert planted.std() == pytest.approx(returns[720:1_440].std(), rel=0.01)


def test_a_market_that_has_stood_still_gives_no_score():
    with pytest.raises(NotEnoughData):
        coupling_jump(np.zeros((720, 5)))
    with pytest.raises(NotEnoughData):
        volatility_jump(np.zeros(720), (6,))


def test_volatility_is_judged_on_known_cells():
    returns = np.tile([[0.01], [-0.01]], (360, 3))
    returns[-6:] *= 3
    returns[-3, 0] = returns[100] = np.nan
    assert volatility_jump(market_moves(returns), (6,)) == pytest.approx((np.log(3), 6, 0.01, 0.03))


def test_an_alarm_holds_until_it_has_been_quiet():
    alarm, above = Alarm(), [False, True, False, False, True, False, False, False, True]
    changes = {time: change for time, high in enumerate(above) if (change := alarm.observe(time, high, hold=3))}
    assert changes == {1: "firing", 7: "resolved", 8: "firing"}


@pytest.mark.parametrize(("heavier", "spent"), [(1, 0.6), (4, 0.69), (0.05, 0.06)])
def test_the_threshold_learns_a_tail_other_than_the_shipped_but_does_not_chase_noise(heavier, spent):
    tail, budget, calibration, fired = Tail(3, 0.4), 1 / 500, Calibration(), []
    for chance in np.random.default_rng(0).random(30_000):
        fired.append(chance < 10 * heavier * tail.rate(calibration.threshold(tail, budget)))
        calibration.record(tail, budget, fired[-1], bars=10)
    assert np.mean(fired[5_000:]) / (10 * budget) == pytest.approx(spent, rel=0.35)


def test_percentiles_match_scipy():
    values, histogram = np.random.default_rng(0).normal(0.2, 0.3, 5_000), Histogram()
    assert histogram.percentile(0) is None
    for value in values:
        histogram.add(value)
    for value in (-5, -0.11, 0.2, 0.77, 5):
        assert histogram.percentile(value) == pytest.approx(stats.percentileofscore(values, value), abs=0.3)


def test_one_coins_collapse_leaves_the_markets_reference_as_it_was():
    returns = 0.01 * market()
    collapsed = returns.copy()
    collapsed[400:472, 0] += np.log(1e-4) / 72
    assert np.std(market_moves(collapsed)) == pytest.approx(np.std(market_moves(returns)), rel=0.02)


def test_the_few_bars_after_a_hole_are_no_jump():
    returns = market()
    returns[-24:-2, 1:] = np.nan
    returns[-2:] += 3
    with pytest.raises(NotEnoughData):
        coupling_jump(returns)
