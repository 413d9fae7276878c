"""When a row of bars becomes final."""

import numpy as np

from lockstep.bars.panel import Panel
from lockstep.times import MINUTE, SECOND
from lockstep_core.arrays import Bools


def grace(bar: int) -> int:
    """How long after its end the exchange may still be adding to a bar."""
    return min(5 * SECOND, bar // 4)


def deadline(bar: int) -> int:
    """How long after its end a row waits for a late asset."""
    return min(5 * MINUTE, bar // 2)


def sealable_rows(panel: Panel, expected: Bools, now: int, bar: int) -> int:
    """How many leading rows are past their deadline, or have every asset that the row before had."""
    priced = ~np.isnan(panel.closes)
    before = np.vstack([expected, priced[:-1]])
    complete = (priced >= before).all(axis=1) & priced.any(axis=1)
    waiting = np.flatnonzero(~complete & (panel.ends + deadline(bar) > now))
    return int(waiting[0]) if len(waiting) else len(panel)
