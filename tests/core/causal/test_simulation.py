"""The paper's simulator, and its headline figures."""

from typing import get_args

import numpy as np
import pytest
from scipy.stats import kurtosis

from lockstep.reproduce.networks.simulation import score
from lockstep_core.causal.network import fit_network
from lockstep_core.simulate.var_process import Noise, Recurrence, simulate_var


@pytest.mark.parametrize("noise", get_args(Noise))
@pytest.mark.parametrize("recurrence", get_args(Recurrence))
def test_every_process_is_stable_and_repeatable(noise, recurrence):
    process = simulate_var(noise, recurrence, 30, 300, link_probability=0.2)
    assert np.isfinite(process.rows).all()
    assert np.abs(np.linalg.eigvals(process.coefficients)).max() == pytest.approx(1 / 1.05)
    assert process.links.mean() == pytest.approx(0.2, abs=0.04)
    assert np.array_equal(process.rows, simulate_var(noise, recurrence, 30, 300, link_probability=0.2).rows)


def test_a_long_linear_run_gives_back_its_coefficients():
    process = simulate_var(n_assets=6, bars=20_000, link_probability=0.4)
    np.testing.assert_allclose(fit_network(process.rows, "linear").fit.coefficients[0], process.coefficients, atol=0.04)


def test_each_noise_has_its_own_mark():
    def errors(noise):
        process = simulate_var(noise, n_assets=20, bars=5_000, link_probability=0.2)
        return process.rows[1:] - process.rows[:-1] @ process.coefficients

    def links(noise, data):
        return fit_network(errors(noise), data=data, alpha=1e-5).structure.links

    assert np.median(kurtosis(errors("gaussian"))) == pytest.approx(0, abs=0.1)
    # 3(0.97 + 0.03 × 10⁴) / (0.97 + 0.03 × 10²)² − 3
    assert np.median(kurtosis(errors("fat_tails"))) == pytest.approx(54.3, rel=0.15)
    assert links("fat_tails", "returns") == links("fat_tails", "volatility") == 0
    assert links("spikes", "returns") > 10
    assert links("varch", "volatility") > 10


def test_sigmoid_with_spikes_gives_the_papers_auc():
    outcome = score("spikes", "sigmoid", runs=100)
    assert outcome["linear"].scores["AUC"] == pytest.approx(0.562, abs=0.02)
    assert outcome["rank"].scores["AUC"] == pytest.approx(0.707, abs=0.02)
    assert np.trapezoid(outcome["rank"].roc, dx=0.005) == pytest.approx(outcome["rank"].scores["AUC"], abs=0.005)


@pytest.mark.parametrize("wrong", [{"noise": "pink"}, {"recurrence": "tanh"}, {"n_assets": 0}, {"link_probability": 2}])
def test_a_wrong_argument_is_named(wrong):
    with pytest.raises(ValueError, match=f"^{next(iter(wrong))} is"):
        simulate_var(**wrong)
