"""The rival: a z-score band on a week's mean correlation, as one would write it in PromQL."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lockstep_core.arrays import Floats
from lockstep_core.shifts.alarm import Alarm
from lockstep_core.shifts.coupling_jump import mean_correlation

_WINDOW, _REFERENCE = 168, 720
BAND = 2.0


def band_alarms(returns: Floats, hold: int) -> list[int]:
    """The bars on which the level first stands `BAND` deviations above its mean, after `hold` bars below."""
    levels = np.array([mean_correlation(returns[end - _WINDOW : end]) for end in range(_WINDOW, len(returns) + 1)])
    pasts = sliding_window_view(levels[:-1], _REFERENCE)
    above = levels[_REFERENCE:] > pasts.mean(axis=1) + BAND * pasts.std(axis=1)
    alarm, bars = Alarm(), enumerate(above.tolist(), _WINDOW - 1 + _REFERENCE)
    return [bar for bar, high in bars if alarm.observe(bar, high, hold) == "firing"]
