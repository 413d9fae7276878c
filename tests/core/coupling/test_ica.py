"""The ICA coupling index against values worked out independently of this code."""

import numpy as np
import polars as pl
import pytest

from lockstep_core import Coupling, NotEnoughData
from lockstep_core.coupling.ica import Unmixing, loss_and_gradient, take_step, unmix
from lockstep_core.coupling.indices import correlation_of, ica_index, standardise
from tests.support.engine_contract import EngineContract
from tests.support.outside import shared_data


class TestPaperIndex(EngineContract):
    anchor, tolerance = 0.0, 1e-4

    def build(self, n_assets, window):
        return Coupling(n_assets, window, self.anchor)

    def rows(self, bars=400):
        # Independent, very fat-tailed sources leave one optimum, so the path does not matter.
        return np.random.default_rng(0).standard_t(2, (bars, 4)) @ symmetric_root(equal_correlation(4, 0.5))

    def numbers(self, result):
        return [result.ica_index, result.market_index]


class TestAnchoredIndex(TestPaperIndex):
    anchor, tolerance = 0.5, 1e-12


def equal_correlation(size, rho):
    return np.full((size, size), rho) + (1 - rho) * np.eye(size)


def power(matrix, exponent):
    values, axes = np.linalg.eigh(matrix)
    return (axes * values**exponent) @ axes.T


def symmetric_root(matrix):
    return power(matrix, 0.5)


def fitted(rows):
    engine = Coupling(rows.shape[1], len(rows))
    engine.extend(rows)
    return engine


def test_index_runs_from_0_to_1_and_ignores_scale_sign_and_order():
    random = np.random.default_rng(0)
    scaled_permutation = np.eye(5)[random.permutation(5)] * random.normal(size=(5, 1))
    unmixing = random.normal(size=(5, 5))
    assert ica_index(scaled_permutation) == pytest.approx(0, abs=1e-12)
    assert ica_index(np.tile(unmixing[0], (5, 1))) == pytest.approx(1)
    assert ica_index(scaled_permutation @ unmixing) == pytest.approx(ica_index(unmixing))


@pytest.mark.parametrize(
    ("root", "size", "rho", "expected"),
    [
        (symmetric_root, 2, 0.5, 0.5426),
        (symmetric_root, 2, 0.9, 0.9136),
        (symmetric_root, 4, 0.6, 0.1282),
        (symmetric_root, 10, 0.9, 0.0247),
        (np.linalg.cholesky, 2, 0.5, 0.4901),
        (np.linalg.cholesky, 2, 0.9, 0.7047),
        (np.linalg.cholesky, 4, 0.5, 0.2251),
    ],
)
def test_index_of_known_mixings(root, size, rho, expected):
    assert ica_index(np.linalg.inv(root(equal_correlation(size, rho)))) == pytest.approx(expected, abs=5e-5)


def test_principal_components_have_index_0():
    values, axes = np.linalg.eigh(equal_correlation(4, 0.6))
    assert ica_index((axes / np.sqrt(values)).T) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(
    ("root", "size", "expected"),
    [
        (symmetric_root, 2, 0.543),
        (np.linalg.cholesky, 2, 0.490),
        (symmetric_root, 4, 0.118),
        (np.linalg.cholesky, 4, 0.225),
    ],
)
def test_fits_recover_the_mixing(root, size, expected):
    sources = np.random.default_rng(0).standard_t(4, (100_000, size))
    result = fitted(sources @ root(equal_correlation(size, 0.5)).T).result()
    assert result.converged
    assert result.ica_index == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize("anchor", [0.0, 0.5])
def test_loss_is_the_formula_and_gradient_matches_central_differences(anchor):
    random = np.random.default_rng(0)
    x, rotation, scales = (
        random.standard_t(2, (4, 2_500)),
        np.linalg.qr(random.normal(size=(4, 4)))[0],
        1 + random.random(4),
    )

    def at(step, length):
        return loss_and_gradient(x, *take_step(rotation, scales, step, length), anchor, x.copy(), x.copy())

    loss, gradient, _ = at(np.zeros(16), 0.0)
    sources = scales[:, np.newaxis] * (rotation @ x)
    log_cosh = np.logaddexp(sources, -sources) - np.log(2)
    assert loss == pytest.approx(
        log_cosh.mean(axis=1).sum() - np.log(scales).sum() + anchor * (4 - rotation.trace()), abs=1e-12
    )
    differences = [(at(step, 1e-5)[0] - at(step, -1e-5)[0]) / 2e-5 for step in np.eye(16)]
    np.testing.assert_allclose(gradient, differences, atol=1e-7, rtol=0)


def test_independent_series_give_the_known_noise_floor():
    random = np.random.default_rng(0)
    indices = [fitted(random.standard_t(4, (720, 10))).result().ica_index for _ in range(60)]
    assert np.mean(indices) == pytest.approx(0.043, abs=0.005)


def currency_returns(end):
    table = pl.read_csv(shared_data("fx_daily_ecb.csv.gz")).filter(pl.col("time") <= end)
    return np.diff(np.log(table.select("EURUSD", "GBPUSD", "USDCHF", "USDJPY").to_numpy()[-127:]), axis=0)


def test_four_currencies_in_2008():
    returns = currency_returns("2008-09-12")
    engine, correlation = fitted(returns), correlation_of(standardise(returns))
    assert engine.result().ica_index == pytest.approx(0.79969, abs=1e-5)
    assert ica_index(power(correlation, -0.5)) == pytest.approx(0.59493, abs=1e-5)
    assert ((engine.result().market_index + 1) ** 2 - 1) / 3 == pytest.approx(0.53485, abs=1e-5)
    np.testing.assert_allclose(np.sort(engine.unmixing.scales), [1.5006, 1.5391, 1.6020, 1.6238], atol=1e-4)
    assert fitted(currency_returns("2008-12-31")).result().ica_index == pytest.approx(0.48792, abs=1e-5)


@pytest.mark.parametrize(
    ("end", "optima"), [("2008-09-12", [0.7997]), ("2008-12-31", [0.4879]), ("2008-10-15", [0.4633, 0.7025])]
)
def test_random_starts_find_the_known_optima_best_first(end, optima):
    returns, random, losses = currency_returns(end), np.random.default_rng(0), {}
    for _ in range(30):
        engine = Coupling(4, 126, start=Unmixing(np.linalg.qr(random.normal(size=(4, 4)))[0], np.full(4, 1.7)))
        engine.extend(returns)
        losses[round(engine.result().ica_index, 4)] = engine.unmixing.loss
    assert sorted(losses, key=losses.get) == optima


def test_warm_and_cold_fits_agree_where_the_mixing_is_identified():
    rows = np.random.default_rng(0).standard_t(4, (900, 4)) @ symmetric_root(equal_correlation(4, 0.5))
    warm = fitted(rows[:720])
    for end in range(721, 901):
        warm.update(rows[end - 1])
        assert warm.result().ica_index == pytest.approx(fitted(rows[end - 720 : end]).result().ica_index, abs=0.005)


def test_index_is_withheld_for_a_copy_and_refused_for_a_constant():
    rows = np.random.default_rng(0).standard_t(4, (300, 3))
    rows[:, 2] = rows[:, 0]
    assert fitted(rows).result().ica_index is None
    rows[:, 2] = 0.1
    with pytest.raises(NotEnoughData, match="series 2 is constant"):
        fitted(rows).result()


def test_many_series_meet_the_tolerance_in_double_precision_and_a_refit_stays_put():
    whitened = standardise(np.random.default_rng(0).standard_t(4, (1_500, 40))).T.copy()
    fit = unmix(whitened)
    _, gradient, _ = loss_and_gradient(whitened, fit.rotation, fit.scales, 0.0, whitened.copy(), whitened.copy())
    assert fit.converged
    assert np.abs(gradient).max() < 1e-6
    np.testing.assert_allclose(fit.rotation @ fit.rotation.T, np.eye(40), atol=1e-12)
    np.testing.assert_array_equal(unmix(whitened, fit).rotation, fit.rotation)
