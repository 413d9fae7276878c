"""The value at risk and what stands beside it, against pandas, SciPy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from lockstep_core import NotEnoughData
from lockstep_core.book.bad_days import betas, correlation_effect, deepest_falls, worst_days
from lockstep_core.book.breaches import christoffersen_p, kupiec_p
from lockstep_core.book.value_at_risk import recency, risk_shares, value_at_risk
from lockstep_core.shifts.own_move import own_moves

EXPOSURES = np.array([900.0, 400.0, -700.0])


def returns_of(seed, bars=1_500):
    random = np.random.default_rng(seed)
    return 0.005 * (random.standard_t(3, (bars, 3)) + random.standard_t(3, (bars, 1)))


def plain_scale(moves):
    quick = (moves.abs() - moves / 2).ewm(halflife=12).mean()
    return 24**0.5 * (quick + moves.abs().ewm(halflife=720).mean()) / 2


@pytest.mark.parametrize(("seed", "bars", "step"), [(0, 1_500, 1), (1, 60, 1), (2, 3_007, 10), (3, 3_000, 1)])
def test_the_forecast_equals_its_plain_twin(seed, bars, step):
    returns = returns_of(seed, bars)
    moves = pd.Series(returns @ EXPOSURES).rolling(step).sum()[::-step][: min(bars // step, 2_880)][::-1]
    scale = plain_scale(moves)
    lessons = (-moves.rolling(24).sum().shift(-24) / scale)[48:].dropna().clip(upper=10)
    days, own = len(lessons) / 24, 2.25 + (lessons - 2.25).clip(lower=0).sum() / max(len(lessons), 1) / 0.05
    expected = np.array([3.7, 4.9, 2.25, 3.2]) * scale.iloc[-1] * (1 + days / (days + 365) * (own / 3.2 - 1))
    assert value_at_risk(returns, EXPOSURES, 24.0 * step, step) == pytest.approx(expected)


def test_shares_are_the_scales_slopes():
    returns = returns_of(3)
    scale, *nudged = (
        plain_scale(pd.Series(returns @ (EXPOSURES * (1 + nudge)))).iloc[-1] for nudge in (0, *1e-7 * np.eye(3))
    )
    assert risk_shares(returns, EXPOSURES) == pytest.approx((np.array(nudged) / scale - 1) / 1e-7, abs=1e-5)


def test_a_still_book_has_no_risk_and_a_long_one_cannot_lose_more_than_all():
    assert value_at_risk(np.zeros((100, 3)), EXPOSURES) == (0, 0, 0, 0)
    assert value_at_risk(np.tile([[1.0], [-0.5]], (50, 1)), np.array([10.0])).var == 10
    with pytest.raises(NotEnoughData, match="needs 48 bars, and has 47"):
        value_at_risk(returns_of(0, 47), EXPOSURES)


@pytest.mark.parametrize("seed", range(4))
def test_the_backtests_are_g_tests(seed):
    breaches = np.random.default_rng(seed).random(400) < 0.15
    counts, table = [breaches.sum(), (~breaches).sum()], pd.crosstab(breaches[:-1], breaches[1:])
    assert kupiec_p(breaches, 0.1) == pytest.approx(stats.power_divergence(counts, [40, 360], lambda_=0).pvalue)
    assert christoffersen_p(breaches) == pytest.approx(stats.chi2_contingency(table, False, 0).pvalue)
    assert christoffersen_p(breaches[:1]) == christoffersen_p(np.zeros(9, bool)) == 1


def test_betas_on_the_worst_days_are_least_squares():
    returns, days = returns_of(4, 2_400), np.arange(2_400) // 24
    market = returns.mean(axis=1)
    worst, count = worst_days(market, days)
    assert ({*days[worst]}, count) == ({*pd.Series(1 + market).groupby(days).prod().nsmallest(5).index}, 5)
    factors = np.column_stack([market, np.where(np.arange(2_400) % 7, returns[:, 0], np.nan)])[worst]
    fit = sm.OLS(returns[worst, 1], factors, missing="drop").fit()
    assert betas(returns[worst], factors)[:, 1] == pytest.approx(fit.params)
    assert betas(returns, np.column_stack([market, market])) is None


def test_other_correlations_are_put_to_todays_volatilities():
    returns, bars = returns_of(5), np.arange(1_500) % 9 == 0
    now, then = (returns.T * sum(recency(1_500))) @ returns, returns[bars].T @ returns[bars]
    sizes = EXPOSURES * np.sqrt(now.diagonal() / then.diagonal())
    expected = np.sqrt(sizes @ then @ sizes / (EXPOSURES @ now @ EXPOSURES))
    assert correlation_effect(returns, EXPOSURES, bars) == pytest.approx(expected)


@pytest.mark.parametrize("longest", [1, 5, 48, 900])
def test_the_deepest_fall_is_that_of_a_search_and_none_overlap(longest):
    market = returns_of(6, 400)[:, 0]
    levels, falls = np.cumprod([1, *(1 + market)]), deepest_falls(market, longest, 5)
    pairs = [(high, low) for low in range(401) for high in range(max(low - longest, 0), low)]
    assert (falls[0].start, falls[0].stop) == min(pairs, key=lambda pair: levels[pair[1]] / levels[pair[0]])
    bars = [bar for fall in falls for bar in range(400)[fall]]
    assert len(bars) == len({*bars})


@pytest.mark.parametrize("seed", range(5))
def test_own_moves_equal_their_plain_twin(seed):
    random = np.random.default_rng(seed)
    logs, sides = random.normal(0, 0.04, (24, 7)), random.choice([-1.0, 1.0], 7)
    growth = np.exp(logs[::-1].cumsum(axis=0))

    def plain(at):
        side, own, rest = sides[at], growth[:, at], np.exp(np.median(np.delete(np.log(growth), at, 1), axis=1))
        scores = np.minimum(side * (1 - own / rest), 20 * side * (1 - own)) / (0.2 if side > 0 else 0.3)
        return max(scores[-1], scores[np.argmin(side * own)] / 1.5, 0)

    found = own_moves(np.expm1(logs), np.tile(sides, (25, 1)), logs, np.arange(7), np.ones(7, bool), (0.2, 0.3, 1.5))
    assert found[0] == pytest.approx([plain(at) for at in range(7)])
