import numpy as np

from lockstep.bars.returns import LISTED_FOR, ReturnMaker

NAN = np.nan


def returns_of(*rows):
    maker = ReturnMaker(len(rows[0]))
    return [maker.push(np.exp(np.array(row, float))) for row in rows], maker.outages


def test_first_missing_and_across_a_hole_are_unknown():
    # The third asset comes back redenominated.
    returns, outages = returns_of([0, 0, 0, NAN], [1, 2, NAN, 5], [2, 4, 9, 6], [3, 6, 10, 8])
    assert returns[0] is None
    assert outages == 0
    np.testing.assert_allclose(returns[1:], [[1, 2, NAN, NAN], [1, 2, NAN, 1], [1, 2, 1, 2]])


def test_the_return_across_an_outage_is_scaled_to_one_bar():
    empty, mostly_empty, frozen = [NAN] * 3, [1, NAN, NAN], [0, 0, 0]
    returns, outages = returns_of([0, 0, 0], empty, mostly_empty, frozen, [2, 4, 6])
    assert outages == 3
    assert returns[1:4] == [None] * 3
    np.testing.assert_allclose(returns[4], [1, 2, 3])


def test_the_rest_carry_on_after_most_assets_are_delisted():
    returns, outages = returns_of([0] * 5, *([bar, -bar, NAN, NAN, NAN] for bar in range(1, 40)))
    assert outages == LISTED_FOR
    np.testing.assert_allclose(returns[-1], [1, -1, NAN, NAN, NAN])
