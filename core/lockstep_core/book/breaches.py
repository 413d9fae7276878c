"""Whether a value at risk is breached as often, and as evenly, as it should be. Give one outcome a day."""

import math

from lockstep_core.arrays import Bools


def kupiec_p(breaches: Bools, rate: float) -> float:
    """The likelihood-ratio test of the breaches' number.

    >>> import numpy as np
    >>> round(kupiec_p(np.arange(250) < 7, 0.01), 3)
    0.019
    """
    count = int(breaches.sum())
    expected = count * math.log(rate) + (len(breaches) - count) * math.log1p(-rate)
    return _p_value(_best_likelihood(breaches) - expected)


def christoffersen_p(breaches: Bools) -> float:
    """The likelihood-ratio test that a breach is no likelier, or less likely, the day after one."""
    before, after = breaches[:-1], breaches[1:]
    return _p_value(_best_likelihood(after[before]) + _best_likelihood(after[~before]) - _best_likelihood(after))


def _best_likelihood(breaches: Bools) -> float:
    counts = int(breaches.sum()), int((~breaches).sum())
    return sum(count * math.log(count / len(breaches)) for count in counts if count)


def _p_value(log_ratio: float) -> float:
    return math.erfc(math.sqrt(max(log_ratio, 0.0)))
