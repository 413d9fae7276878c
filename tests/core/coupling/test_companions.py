"""What stands beside the ICA index: other indices, checks on the fit, bands, and the book."""

import numpy as np
import pytest
from scipy import stats
from scipy.linalg import expm

from lockstep_core import Coupling
from lockstep_core.coupling import bands
from lockstep_core.coupling.book import book_risk
from lockstep_core.coupling.fit import IDENTIFIED_BELOW, fit_ica, whiten
from lockstep_core.coupling.indices import absorption, ica_index, market_index, mean_correlation, standardise
from lockstep_core.simulate.coupled import one_factor
from tests.support.engine_contract import EngineContract
from tests.support.markets import tied_returns


@pytest.fixture
def random():
    return np.random.default_rng(0)


class TestFewerSources(EngineContract):
    tolerance = 1e-5

    def build(self, n_assets, window):
        return Coupling(n_assets, window, anchor=0.5, sources=3)

    def numbers(self, result):
        return result.ica_index, result.market_index, result.mean_correlation


@pytest.mark.parametrize(("size", "rho"), [(2, 0.5), (20, 0.6), (160, 0.6), (160, 0.0)])
def test_market_index_and_mean_correlation_match_numpy(random, size, rho):
    returns = one_factor(random, 400, size, rho)
    matrix = np.corrcoef(returns.T)
    expected = (np.linalg.eigvalsh(matrix)[-1] ** 0.5 - 1) / (size**0.5 - 1)
    assert market_index(standardise(returns)) == pytest.approx(expected, abs=1e-9)
    assert mean_correlation(standardise(returns)) == pytest.approx(matrix[np.triu_indices(size, 1)].mean())


def test_absorption_is_that_of_normal_scores():
    returns = tied_returns(300, 5)
    scores = stats.norm.ppf(stats.rankdata(returns, axis=0) / 301)
    assert absorption(returns) == pytest.approx((np.linalg.eigvalsh(np.corrcoef(scores.T))[-1] - 1) / 4)


def test_fewer_sources_than_series_are_recovered(random):
    sources, mixing = random.standard_t(4, (20_000, 2)), random.uniform(0.2, 1, (2, 5))
    window = standardise(sources @ mixing + random.normal(0, 0.01, (20_000, 5)))
    fit = fit_ica(window, sources=2)
    assert (np.abs(np.corrcoef(fit.sources, sources.T)[:2, 2:]).max(axis=0) > 0.99).all()
    assert fit.index == pytest.approx(ica_index(np.linalg.pinv((mixing / (sources @ mixing).std(axis=0)).T)), abs=0.02)


def test_the_reduced_whitening_moves_little_from_bar_to_bar(random):
    returns = one_factor(random, 800, 6, 0.5) + random.standard_t(4, (800, 1)) * [1, 1, 1, -1, -1, -1]
    whitenings = [whiten(standardise(returns[start : start + 720]), 2)[0] for start in range(80)]
    assert np.abs(np.diff(whitenings, axis=0)).max() < 0.05


def test_jarque_bera_adds_scipys_and_holds_its_size_under_correlation(random):
    fit = fit_ica(standardise(one_factor(random, 500, 3, 0.5)))
    assert fit.jarque_bera()[0] == pytest.approx(sum(stats.jarque_bera(row).statistic for row in fit.whitened))
    normal = [random.standard_normal((500, 2)) + 2 * random.standard_normal((500, 1)) for _ in range(200)]
    assert 0.02 <= np.mean([fit_ica(standardise(each)).jarque_bera()[1] < 0.05 for each in normal]) <= 0.09


def test_shared_volatility_flags_an_unidentified_rotation(random):
    mixed = random.standard_t(4, (720, 10)) @ (np.eye(10) + 0.3)
    elliptical = random.standard_normal((720, 10)) / np.sqrt(random.chisquare(4, (720, 1)))
    low, high = (fit_ica(standardise(returns)).shared_volatility() for returns in (mixed, elliptical))
    assert low < IDENTIFIED_BELOW < high


def test_the_rotations_hessian_matches_second_differences(random):
    fit = fit_ica(standardise(one_factor(random, 500, 4, 0.5)))

    def loss(angles):
        turn = np.zeros((4, 4))
        turn[np.triu_indices(4, 1)] = angles
        return np.log(np.cosh(fit.unmixing.scales[:, None] * (expm(turn - turn.T) @ fit.sources))).sum() / 500

    steps = 1e-4 * np.eye(6)
    expected = [[(loss(a + b) - loss(a - b) - loss(b - a) + loss(-a - b)) / 4e-8 for a in steps] for b in steps]
    np.testing.assert_allclose(bands.rotation_hessian(fit), expected, atol=1e-5)


def test_the_bootstrap_bands_are_as_wide_as_the_indices_vary_and_the_papers_is_narrower(random):
    windows = [standardise(random.standard_t(8, (1_000, 2)) @ [[1, 0.3], [0.3, 1]]) for _ in range(100)]
    fits = [fit_ica(window) for window in windows]
    market = np.mean([np.ptp(bands.market_band(window, random)) for window in windows[:10]])
    assert market == pytest.approx(3.92 * np.std([market_index(window) for window in windows]), rel=0.25)
    ica = np.median([np.ptp(bands.ica_band(windows[at], fits[at], random, 40)) for at in range(10)])
    assert ica == pytest.approx(3.92 * np.std([fit.index for fit in fits]), rel=0.4)
    assert np.median([np.ptp(bands.hessian_band(fit, random)) for fit in fits[:10]]) < ica


def test_the_batched_market_bootstrap_equals_refitting_each_resample():
    window = standardise(one_factor(np.random.default_rng(0), 400, 6, 0.5))
    refits = [market_index(standardise(window[rows])) for rows in bands._resamples(400, 30, np.random.default_rng(1))]
    width = np.ptp(bands.market_band(window, np.random.default_rng(1), 30))
    assert width == pytest.approx(3.92 * np.std(refits, ddof=1), rel=1e-4)


def test_book_risk_matches_the_covariance_formulas_and_the_value_path(random):
    returns, weights = 0.01 * one_factor(random, 500, 3, 0.5), np.array([0.5, 0.3, 0.1])
    covariance, risk = np.cov(np.expm1(returns).T, ddof=0), book_risk(returns, weights)
    variance = weights @ covariance @ weights
    assert risk.volatility == pytest.approx(variance**0.5)
    assert risk.effective_bets == pytest.approx((weights @ covariance.diagonal() ** 0.5) ** 2 / variance)
    np.testing.assert_allclose(risk.risk_shares, weights * (covariance @ weights) / variance)
    closes = np.exp(np.vstack([np.zeros(3), returns.cumsum(axis=0)]))
    values = closes / closes[-1] @ weights + 0.1
    assert risk.drawdown == pytest.approx(1 - values[-1] / values.max())


def test_one_coins_collapse_is_a_loss_and_a_hedge_is_no_further_bet(random):
    returns = random.normal(0, 0.001, (500, 3))
    returns[400, 0] = -np.log(10)
    assert book_risk(returns, np.array([1, 5, 5]) / 11).drawdown == pytest.approx(0.45, abs=0.02)
    assert book_risk(0.01 * one_factor(random, 500, 2, 0.95), np.array([1.0, -1.0])).effective_bets <= 2
