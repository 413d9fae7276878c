import numpy as np

from lockstep.bars.sealing import deadline, sealable_rows
from lockstep.times import HOUR
from tests.support.markets import panel_of


def test_a_row_waits_for_a_late_asset_until_its_deadline_but_not_for_one_that_was_already_gone():
    panel = panel_of(np.array([[1, 1, np.nan], [1, np.nan, np.nan]]))
    expected, end = np.array([True, True, False]), panel.ends[-1]
    assert sealable_rows(panel[:1], expected, panel.ends[0], HOUR) == 1
    assert sealable_rows(panel, expected, end + deadline(HOUR) - 1, HOUR) == 1
    assert sealable_rows(panel, expected, end + deadline(HOUR), HOUR) == 2
