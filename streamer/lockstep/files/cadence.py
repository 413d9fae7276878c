"""How long a table's bars are, when they open, and when its market is shut."""

from dataclasses import dataclass

import numpy as np

from lockstep.times import DAY, FIRST_MONDAY, HOUR, MINUTE, SECOND, WEEK
from lockstep_core.arrays import Bools, Ints

MONTH = 30 * DAY
_USUAL = np.array(
    [
        *(SECOND * count for count in (1, 5, 10, 15, 30)),
        *(MINUTE * count for count in (1, 2, 3, 5, 10, 15, 30)),
        *(HOUR * count for count in (1, 2, 3, 4, 6, 8, 12)),
        DAY,
        WEEK,
    ]
)
_SATURDAY_NOON = 2 * DAY + 12 * HOUR

# Longer than any market's holidays.
_LONGEST_CLOSURE = 11 * DAY


@dataclass(frozen=True)
class Cadence:
    bar: int
    phase: int | None
    """Bars open this long after a multiple of `bar`. None where they follow a calendar or trading sessions."""
    slack: int = 0
    """How far from a bar's open a time may be, and still stand for it."""

    def opens(self, times: Ints) -> tuple[Ints, Bools]:
        """The open that each time stands for, and whether it is near enough to stand for one."""
        if self.phase is None:
            return times, np.ones(len(times), bool)
        nearest = (times - self.phase + self.bar // 2) // self.bar * self.bar + self.phase
        return nearest, np.abs(times - nearest) <= self.slack


def floor(times: Ints, bar: int) -> Ints:
    """The open of the bar that each time falls in. Weeks open on Monday."""
    origin = FIRST_MONDAY if bar % WEEK == 0 else 0
    return (times - origin) // bar * bar + origin


def distinct(*times: Ints) -> Ints:
    """In order and once each. Several times faster than `np.unique`, which hashes."""
    ordered: Ints = np.sort(np.concatenate(times))
    return ordered[np.flatnonzero(np.diff(ordered, prepend=ordered[:1] - 1))]


def _commonest(values: Ints) -> tuple[int, float]:
    kinds, counts = np.unique(values, return_counts=True)
    return int(kinds[counts.argmax()]), float(counts.max() / len(values))


def find_cadence(times: Ints) -> Cadence | None:
    """Of two or more distinct times in order. None if they keep to no rhythm, as trades do."""
    gaps = np.diff(times)
    typical = float(np.median(gaps))
    for months in (1, 3, 12):
        if 28 * DAY * months - HOUR <= typical <= 31 * DAY * months + HOUR and gaps.min() > 27 * DAY * months:
            return Cadence(MONTH * months, None)
    bar, share = _commonest(gaps)
    if (
        (gaps % gaps.min() == 0).all()
        and gaps.min() in _USUAL
        and 10 * np.count_nonzero(gaps == gaps.min()) > len(gaps)
    ):
        # In a thin market the commonest gap may be several bars.
        bar, share = int(gaps.min()), 1.0
    if share >= 0.3 and (bar in _USUAL or (share > 0.6 and len(gaps) > 2)):
        phase, on_grid = _commonest(times % bar)
        if on_grid >= 0.9:
            return Cadence(bar, phase, slack=bar // 50)
        if gaps.min() >= bar / 2 and bar >= MINUTE and share >= 0.5 and not (times % MINUTE).any():
            return Cadence(bar, None)
    # Prices noted by a clock that runs a little late each time.
    bar = int(_USUAL[np.abs(np.log(_USUAL / typical)).argmin()])
    if (np.abs(gaps - bar) <= bar / 4).mean() < 0.6:
        return None
    for phase in (0, int(np.angle(np.exp(2j * np.pi * (times % bar) / bar).sum()) / (2 * np.pi) * bar) % bar):
        cadence = Cadence(bar, phase // SECOND * SECOND, slack=bar // 4)
        if cadence.opens(times)[1].mean() >= 0.9:
            return cadence
    return None


def bar_for_trades(times: Ints) -> int:
    """A minute, or the shortest usual bar that most often holds a trade."""
    typical = max(float(np.median(np.diff(times))) if len(times) > 1 else 0, MINUTE)
    return int(_USUAL[min(int(np.searchsorted(_USUAL, typical)), len(_USUAL) - 1)])


def closures(opens: Ints, bar: int) -> Bools:
    """For each gap between opens, whether it is a time when the market is shut rather than an outage."""
    starts, lengths = opens[:-1] + bar, np.diff(opens) - bar
    if bar > DAY:
        return np.full(len(starts), bar >= MONTH)
    gaps = (lengths > 0) & (lengths <= _LONGEST_CLOSURE)
    over_saturday = (_SATURDAY_NOON - starts) % WEEK < lengths
    saturday_bars = np.count_nonzero((_SATURDAY_NOON - opens) % WEEK < bar)
    weekends = np.count_nonzero(gaps & over_saturday & (lengths >= 40 * HOUR)) > 4 * saturday_bars
    hours_open = np.unique(opens % DAY // max(bar, HOUR)).size * max(bar, HOUR)
    # Sessions open at one time of day, give or take summer time. Breaks in a recording do not.
    mornings = np.bincount(opens[1:][gaps & (lengths >= 4 * HOUR)] % DAY // (15 * MINUTE), minlength=1)
    nightly = hours_open <= 20 * HOUR and mornings.max() >= max(2, np.unique(opens // DAY).size // 3)
    if not (nightly or (weekends and hours_open > 20 * HOUR)):
        return np.zeros(len(starts), bool)
    # Such a market can still have an outage of a few hours.
    shut: Bools = gaps & ((lengths >= 6 * HOUR) | _recurs(starts, lengths))
    return shut


def _recurs(starts: Ints, lengths: Ints) -> Bools:
    """Gaps at a time of day that has one on many days, such as a daily pause."""
    hours = starts % DAY
    counts = np.unique(hours[lengths > 0], return_counts=True)
    return np.isin(hours, counts[0][counts[1] >= max(3, np.unique(starts // DAY).size // 4)])
