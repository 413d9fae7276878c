import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lockstep_core.window.deviation_ranks import DeviationRanks
from lockstep_core.window.ranks import ValueRanks
from tests.reference.rank_var import mid_ranks

KINDS = [(ValueRanks, "returns"), (DeviationRanks, "volatility")]


@pytest.mark.parametrize(("kind", "data"), KINDS)
@given(
    window=st.integers(2, 70),
    gap=st.integers(0, 2),
    levels=st.sampled_from([1, 2, 5, 1000]),
    unknown=st.sampled_from([0, 0.2, 0.95]),
    batches=st.lists(st.sampled_from([1, 1, 1, 7, 30, 45, 100]), min_size=1, max_size=20),
    seed=st.integers(0, 99),
)
def test_equal_scipy_with_ties_and_unknowns(kind, data, window, gap, levels, unknown, batches, seed):
    # Whole numbers sum exactly, so values on either side of the mean tie exactly too.
    random = np.random.default_rng(seed)
    rows = random.integers(0, levels, (sum(batches), 3)).astype(float)
    rows[random.random(rows.shape) < unknown] = np.nan
    sliding, end = kind(3, window, gap), 0
    for size in batches:
        sliding.extend(rows[end : end + size])
        end += size
        expected = 2 * mid_ranks(rows[:end][-window:], data)
        np.testing.assert_array_equal(sliding.ranks()[:, sliding.slots_in_order()].T, expected)
        assert np.abs(sliding.ranks()).sum() == np.abs(expected).sum(), "an empty slot has a rank"


@pytest.mark.parametrize(("kind", "data"), KINDS)
@pytest.mark.parametrize("window", [32_768, 32_769])
def test_the_largest_ranks_do_not_overflow(kind, data, window):
    rows = np.random.default_rng(0).standard_normal((window + 2, 1))
    sliding = kind(1, window)
    for batch in np.split(rows, [window]):
        sliding.extend(batch)
    np.testing.assert_array_equal(sliding.ranks()[:, sliding.slots_in_order()].T, 2 * mid_ranks(rows[2:], data))
