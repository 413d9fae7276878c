"""Plain rivals, as one would write them in PromQL or set them on a chart site. Each gives the bars that it fires on."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lockstep_core.arrays import Floats
from lockstep_core.coupling.forecast import DAY, WEEK
from lockstep_core.coupling.mean_correlation import fisher, rolling_correlation
from lockstep_core.shifts.hindsight import runs_of

_REFERENCE = 720
_BAND = 2.0
# As many alarms on four years of hourly crypto prices as `coupling` raises.
_DAY_RISE = 0.63


def band_alarms(returns: Floats, hold: int) -> list[int]:
    """A week's mean correlation stands two deviations above its last 720 values."""
    levels = rolling_correlation(returns, WEEK)
    if len(levels) <= _REFERENCE:
        return []
    pasts = sliding_window_view(levels[:-1], _REFERENCE)
    return _alarms(levels[_REFERENCE:] > pasts.mean(axis=1) + _BAND * pasts.std(axis=1), len(returns), hold)


def day_alarms(returns: Floats, hold: int) -> list[int]:
    """The last day's mean correlation stands well above that of the week before."""
    days, weeks = (fisher(rolling_correlation(returns, span)) for span in (DAY, WEEK))
    return _alarms(days[WEEK:] - weeks[:-DAY] > _DAY_RISE, len(returns), hold)


def drop_alarms(index: Floats, fall: float, bars: int, hold: int) -> list[int]:
    """The index, given in logs, is down by `fall` on its level `bars` ago."""
    return _alarms(index[bars:] - index[:-bars] < math.log1p(-fall), len(index), hold)


def _alarms(above: NDArray[np.bool_], bars: int, hold: int) -> list[int]:
    """`above` is for the last of the `bars`. An alarm needs `hold` quiet bars before it."""
    return [run[0] for run in runs_of((np.flatnonzero(above) + bars - len(above)).tolist(), hold)]
