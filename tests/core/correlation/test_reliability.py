import numpy as np
import pytest

from lockstep_core import NotEnoughData, spanning_tree, tree_reliability
from lockstep_core.correlation.engine import METHODS, correlate
from lockstep_core.correlation.reliability import BlockResampler
from lockstep_core.resampling import bootstrap_weights
from lockstep_core.simulate.elliptical import gaussian_student_mixture, sector_correlation
from tests.support.markets import tied_returns

TRUTH = sector_correlation(15, 3, np.random.default_rng(0))


def sample(bars, seed=0, truth=TRUTH, student_share=0.5):
    return gaussian_student_mixture(truth, bars, student_share, np.random.default_rng(seed))


@pytest.mark.parametrize(("method", "tolerance"), [("kendall", 0.02), ("pearson", 0.01), ("fechner", 0.08)])
def test_reweighted_blocks_give_the_trees_of_a_plain_block_bootstrap(method, tolerance):
    rows = sample(900).round(1)
    rows[100:105, 2] = np.nan
    found = correlate(rows, method)
    resampler = BlockResampler(rows, method, found.matrix)
    blocks = np.split(rows, resampler.cuts[1:-1])
    weights = bootstrap_weights(len(blocks), 200, np.random.default_rng(1))
    plain = [correlate(np.concatenate(np.repeat(blocks, draws.astype(int), axis=0)), method) for draws in weights]
    quick = np.array(list(resampler.matrices(weights)))
    apart = np.triu_indices(15, 1)
    spreads = [np.std(matrices, axis=0)[apart] for matrices in (quick, [each.matrix for each in plain])]
    assert np.mean(spreads[0] / spreads[1]) == pytest.approx(1, abs=0.05)
    plain_rate = np.mean([each.tree.turnover(found.tree) for each in plain])
    assert np.mean([spanning_tree(each).turnover(found.tree) for each in quick]) == pytest.approx(
        plain_rate, abs=tolerance
    )


@pytest.mark.parametrize("method", METHODS)
def test_probabilities_are_those_of_trees_and_follow_the_seed(method):
    rows = tied_returns(300, 7, unknown=0.01)
    found = tree_reliability(rows, method, seed=1)
    np.testing.assert_array_equal(found.probabilities, found.probabilities.T)
    assert np.triu(found.probabilities).sum() == pytest.approx(6)
    np.testing.assert_array_equal(found.probabilities, tree_reliability(rows, method, seed=1).probabilities)
    assert (found.probabilities != tree_reliability(rows, method, seed=2).probabilities).any()


def test_the_estimated_false_discovery_rate_is_near_the_true_one_and_turnover_is_chance():
    true_tree, samples = spanning_tree(TRUTH), [sample(1_000, seed) for seed in range(40)]
    found = [tree_reliability(rows, resamples=80) for rows in samples]
    true_rate = np.mean([correlate(rows).tree.turnover(true_tree) for rows in samples])
    assert np.mean([each.false_discovery_rate for each in found]) == pytest.approx(true_rate, abs=0.07)
    assert np.mean([each.turnover - each.turnover_by_chance for each in found]) == pytest.approx(0, abs=0.05)
    assert sum(each.turnover_p_value <= 0.05 for each in found) <= 4


def test_a_change_of_structure_is_turnover_beyond_chance():
    other = sector_correlation(15, 4, np.random.default_rng(1))
    found = tree_reliability(np.vstack([sample(1_000), sample(1_000, 1, other)]))
    assert found.turnover > found.turnover_by_chance + 0.2
    assert found.turnover_p_value < 0.02


def test_fat_tails_hurt_pearson_but_not_fechner_and_kendall_is_near_the_best():
    true_tree = spanning_tree(TRUTH)

    def rates(share):
        samples = [sample(500, seed, student_share=share) for seed in range(150)]
        return [np.mean([correlate(rows, method).tree.turnover(true_tree) for rows in samples]) for method in METHODS]

    (kendall, pearson, fechner), (fat_kendall, fat_pearson, fat_fechner) = rates(0), rates(1)
    assert fat_pearson > pearson + 0.12
    assert fat_fechner == pytest.approx(fechner, abs=0.03)
    assert kendall < pearson + 0.04
    assert fat_kendall < min(fat_pearson, fat_fechner)


@pytest.mark.parametrize(("rows", "cause"), [(sample(10), "20 bars"), (np.zeros((50, 3)), "vary")])
def test_says_why_there_is_no_tree_to_judge(rows, cause):
    with pytest.raises(NotEnoughData, match=cause):
        tree_reliability(rows)
