"""What is read from a fitted network."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from statsmodels.stats.multitest import multipletests

from lockstep_core.causal.network import fit_network
from lockstep_core.causal.refits import link_ages, scrambled_out_degrees
from lockstep_core.causal.significance import normal_score
from tests.reference.rank_var import statsmodels_fit
from tests.support.markets import tied_returns


def linked_returns(bars, n_assets, seed=0, strength=0.1):
    random = np.random.default_rng(seed)
    rows = random.standard_normal((bars, n_assets)) + random.standard_normal((bars, 1))
    weights = strength * random.standard_normal((n_assets, n_assets)) * (random.random((n_assets, n_assets)) < 0.3)
    rows[1:] += rows[:-1] @ weights
    return rows * random.uniform(0.5, 2, n_assets)


@given(st.integers(0, 999), st.sampled_from([0.0, 0.05, 0.3]), st.sampled_from([0.01, 0.05, 0.3]))
def test_survivors_are_the_links_that_statsmodels_keeps(seed, strength, rate):
    network = fit_network(linked_returns(400, 12, seed, strength))
    pairs = ~np.eye(12, dtype=bool)
    kept = multipletests(2 * norm.sf(np.abs(network.t_values[pairs])), rate, "fdr_bh")[0]
    assert network.survivors(rate)[pairs].tolist() == (kept & network.links[pairs]).tolist()
    assert not network.survivors(rate).diagonal().any()
    assert network.precision == pytest.approx(max(0, 1 - 1.32 / max(network.links.sum(), 1)))


def test_self_links_carry_their_sign():
    rows = np.random.default_rng(0).standard_normal((1_000, 3))
    rows[1:] += rows[:-1] * [-0.3, 0, 0.3]
    network = fit_network(rows)
    assert network.self_links.tolist() == [-1, 0, 1]
    assert not network.links.diagonal().any()


def test_the_joint_score_stays_finite_where_its_p_value_underflows():
    wald = np.array([0.0, 4.0, 1_300.0, 1_500.0, 1e6])
    np.testing.assert_allclose(normal_score(wald, 1), np.sqrt(wald), rtol=1e-9, atol=1e-12)
    # With two degrees of freedom p = exp(−x/2).
    np.testing.assert_allclose(np.log(2) + norm.logsf(normal_score(wald, 2)), -wald / 2, rtol=1e-9, atol=1e-12)
    assert (np.diff(normal_score(np.linspace(1_000, 3_000, 200), 24)) > 0).all()


@pytest.mark.parametrize(("method", "lags"), [("linear", 1), ("linear", 3), ("rank", 2)])
def test_responses_and_spillover_follow_from_statsmodels(method, lags):
    rows = linked_returns(600, 5, strength=0.4)
    network, fit = fit_network(rows, method, lags=lags), statsmodels_fit(rows, method=method, lags=lags)
    moving_average, sigma, unit = fit.ma_rep(7), fit.sigma_u, fit.endog[lags:].std(axis=0, ddof=1)
    size = np.sqrt(sigma.diagonal())
    isolated = (moving_average * size).transpose(0, 2, 1) / unit
    np.testing.assert_allclose(network.impulse_response(8, isolated=True), isolated, atol=1e-10)
    # For the asset that comes first, the generalized response is the Cholesky one.
    np.testing.assert_allclose(network.impulse_response(8)[:, 0], fit.orth_ma_rep(7)[:, :, 0] / unit, atol=1e-10)
    same_bar, later = network.shock(8)
    np.testing.assert_allclose(same_bar + later, network.impulse_response(8).sum(axis=0), atol=1e-12)

    # Diebold and Yilmaz (2012), equations 1 to 6, with rows for receivers.
    theta = np.array(
        [[sum((a[i] @ sigma[:, j]) ** 2 for a in moving_average) / sigma[j, j] for j in range(5)] for i in range(5)]
    )
    theta /= theta.sum(axis=1, keepdims=True)
    spillover, others = network.spillover(8), theta * (1 - np.eye(5))
    np.testing.assert_allclose(spillover.shares, theta.T, atol=1e-12)
    np.testing.assert_allclose(spillover.net, others.sum(axis=0) - others.sum(axis=1), atol=1e-12)
    assert spillover.total == pytest.approx(others.sum() / 5)
    assert spillover.same_bar == pytest.approx(network.spillover(1).total)


def test_a_shock_moves_down_a_chain():
    rows = np.random.default_rng(0).standard_normal((20_000, 3))
    rows[1:, 1] += 0.6 * rows[:-1, 0]
    rows[1:, 2] -= 0.6 * rows[:-1, 1]
    network = fit_network(rows, "linear")
    expected = np.diag([1, 0.6, -0.36]) / rows.std(axis=0)
    np.testing.assert_allclose(network.impulse_response(3)[:, 0], expected, atol=0.02)
    assert network.spillover().net[0] > 0 > network.spillover().net[2]


def test_a_link_is_as_old_as_its_unbroken_run_with_one_sign():
    rows = np.random.default_rng(0).standard_normal((1_400, 6))
    rows[1:, 1] += 0.5 * rows[:-1, 0]
    rows[1_150:, 3] += 1.5 * rows[1_149:-1, 2]
    rows[1:, 5] += np.where(np.arange(1, 1_400) < 1_000, -0.8, 0.8) * rows[:-1, 4]
    network = fit_network(rows[-400:], alpha=1e-4)
    ages, reach = link_ages(network, rows, 400, [50, 400, 800, 1_390], "rank", "returns")
    assert {(int(i), int(j)): ages[i, j] for i, j in np.argwhere(ages)} == {(0, 1): 800, (2, 3): 50, (4, 5): 50}
    assert reach == 800


@pytest.mark.parametrize("data", ["returns", "volatility"])
def test_scrambling_leaves_only_chance_links(data):
    rows = tied_returns(1_000, 20)
    rows[1:, 10:] += rows[:-1, :10]
    rows[1:, 5:10] += rows[:-1, :5]
    assert fit_network(rows, data=data).links.sum() >= 15
    assert scrambled_out_degrees(rows, "rank", data, copies=40).sum(axis=1).mean() == pytest.approx(3.8, abs=1.2)
