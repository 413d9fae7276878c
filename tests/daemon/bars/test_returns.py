import numpy as np

from lockstep.bars.returns import LISTED_FOR, STILL_FOR, ReturnMaker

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
    returns, outages = returns_of([0, 0, 0], empty, mostly_empty, frozen, [0.2, 0.4, 2.3])
    assert outages == 3
    assert returns[1:4] == [None] * 3
    np.testing.assert_allclose(returns[4], [0.1, 0.2, NAN])


def test_the_rest_carry_on_after_most_assets_are_delisted():
    returns, outages = returns_of([0] * 5, *([bar, -bar, NAN, NAN, NAN] for bar in range(1, 40)))
    assert outages == LISTED_FOR
    np.testing.assert_allclose(returns[-1], [1, -1, NAN, NAN, NAN])


def test_a_step_of_a_power_of_ten_is_a_new_unit_and_a_crash_is_not():
    steps = [np.log(1_000) + 0.03, -np.log(100), -2.3, -8.1]
    np.testing.assert_allclose(returns_of([0] * 4, steps)[0][1], [NAN, NAN, -2.3, -8.1])


def test_levels_have_no_say_in_what_is_an_outage():
    maker = ReturnMaker(7, levels=[3, 4, 5, 6])
    rows = [[1] * 7, [1, 1, 1, 2, 2, 2, 2], [2, 2, 2, *[NAN] * 4]]
    assert [maker.push(np.array(row, float)) is None for row in rows] == [True, True, False]


def test_a_price_that_stands_still_becomes_unknown_until_it_has_moved_again():
    stuck = [0] * (STILL_FOR + 3) + [1, 2]
    returns, _ = returns_of(*zip(range(len(stuck)), stuck, strict=True))
    np.testing.assert_allclose([row[1] for row in returns[1:]], [0] * STILL_FOR + [NAN] * 3 + [1])
