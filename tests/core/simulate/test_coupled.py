import numpy as np
import pytest
from scipy import stats

from lockstep_core.simulate.coupled import iman_conover, pearson_iv


@pytest.mark.parametrize(("skewness", "kurtosis"), [(0, 4), (-0.3, 4.5), (0.6, 4.2)])
def test_pearson_iv_has_its_four_moments(skewness, kurtosis):
    drawn = pearson_iv(np.random.default_rng(0), (1_000_000,), skewness, kurtosis)
    assert (drawn.mean(), drawn.var(), stats.skew(drawn)) == pytest.approx((0, 1, skewness), abs=0.02)
    assert stats.kurtosis(drawn, fisher=False) == pytest.approx(kurtosis, abs=0.15)


def test_pearson_iv_without_skew_is_students_t():
    drawn = pearson_iv(np.random.default_rng(0), (50_000,), 0, 6)
    assert stats.kstest(drawn, stats.t(6, scale=(4 / 6) ** 0.5).cdf).pvalue > 0.01


@pytest.mark.parametrize(("skewness", "kurtosis"), [(0, 3), (2, 9.5)])
def test_moments_outside_the_family_are_refused(skewness, kurtosis):
    with pytest.raises(ValueError, match="raise the kurtosis"):
        pearson_iv(np.random.default_rng(0), (1,), skewness, kurtosis)


def test_iman_conover_keeps_the_margins_and_sets_the_rank_correlation():
    random, target = np.random.default_rng(0), np.array([[1, 0.7, -0.3], [0.7, 1, 0], [-0.3, 0, 1]])
    samples = random.exponential(size=(5_000, 3))
    coupled = iman_conover(random, samples, target)
    np.testing.assert_array_equal(np.sort(coupled, axis=0), np.sort(samples, axis=0))
    np.testing.assert_allclose(stats.spearmanr(coupled).statistic, 6 / np.pi * np.arcsin(target / 2), atol=0.015)
