"""A monitor's `signals` table."""

import re
from typing import Annotated, Any

from pydantic import Field

from lockstep.settings.section import MAX_WINDOW, Duration, Section, readable_by
from lockstep.times import DAY, HOUR, MINUTE, WEEK, YEAR

_PERIODS = {"hour": HOUR, "day": DAY, "week": WEEK, "month": YEAR / 12, "quarter": YEAR / 4, "year": YEAR}
_COUNTS = {word: count for count, word in enumerate(("one", "two", "three", "four", "five", "six"), 1)}


def nearer_minutes(bar: float) -> bool:
    """Whether bars of this length take the defaults of minute bars."""
    return bar / MINUTE < HOUR / bar


def budget_interval(text: str) -> float:
    """The time for each alarm, from a budget such as "one a month" or "12 per year"."""
    pattern = rf"({'|'.join(_COUNTS)}|\d{{1,6}}(?:\.\d{{1,6}})?) (?:an?|per) ({'|'.join(_PERIODS)})"
    match = re.fullmatch(pattern, " ".join(text.lower().split()))
    if not match or not (count := _COUNTS.get(match[1]) or float(match[1])):
        raise ValueError(f'{text!r} is not a budget; write one like "one a month", "2 a week" or "12 a year"')
    return _PERIODS[match[2]] / count


BudgetText = Annotated[str, readable_by(budget_interval)]
Reference = Annotated[int, Field(ge=360, le=MAX_WINDOW)]


class DetectorSettings(Section):
    enabled: bool = True
    """Whether the signal is watched."""
    budget: BudgetText = "12 a year"
    """The most alerts that ordinary times should bring, such as `"one a month"`. It sets the threshold.
    Unless set, it is at most one in 500 bars."""
    hold: Duration = DAY
    """How long the signal must be quiet before it resolves. Unless set, it is at least 24 bars."""


class CrashSignalSettings(DetectorSettings):
    budget: BudgetText = "15 a year"
    """The most falls that ordinary times should bring. It sets the threshold.
    Unless set, it is at most one in 500 bars."""


class PegSignalSettings(Section):
    enabled: bool = True
    """Whether the quote currency's peg is watched."""
    limit: float = Field(default=0.01, gt=0, lt=1)
    """How far most watched dollar stablecoins must stand from 1, as a share."""
    hold: Duration = DAY
    """How long the peg must hold again before the alert resolves. Unless set, it is at least 24 bars."""


class HoldingSignalSettings(Section):
    enabled: bool = True
    """Whether each holding is watched."""
    fall: float = Field(default=0.2, gt=0, lt=1)
    """How far beyond the median coin a long holding must fall in a day, as a share."""
    rise: float = Field(default=0.3, gt=0)
    """How far beyond it a short holding must rise."""
    peg: float = Field(default=0.02, gt=0, lt=1)
    """How far from 1 a holding that has kept to that price must stand."""
    silence: Duration = 6 * HOUR
    """How long a holding may have no price while others trade. It is at least two bars."""
    dust: float = Field(default=0.0001, ge=0, lt=1)
    """The move of a position under this share of the book's gross value is recorded, and not sent."""
    hold: Duration = DAY
    """How long a holding must be quiet before its alert resolves. Unless set, it is at least 24 bars."""


class LossSignalSettings(Section):
    enabled: bool = True
    """Whether the book's loss is watched."""
    limit: float = Field(default=0.15, gt=0)
    """A loss of this share of net value in a day fires, even if it is within the value at risk."""
    least: float = Field(default=0.01, gt=0)
    """A loss under this share does not, even if it is beyond the value at risk."""
    hold: Duration = DAY
    """How long the day's loss must have been under its threshold before the alert resolves. Unless set, it is at
    least 24 bars."""


class CouplingSignalSettings(DetectorSettings):
    down_budget: BudgetText = "6 a year"
    """The same for falls in coupling, which are recorded and never sent."""


class StressSignalSettings(DetectorSettings):
    recent: int = Field(default=6, ge=2, le=15)
    """Bars that count as now. Four times as many are watched too, for a smaller, lasting rise."""
    reference: Reference = 720
    """Bars that they are compared with."""


class CyclesSignalSettings(DetectorSettings):
    budget: BudgetText = "4 a year"
    """The most alerts that ordinary times should bring. One is sent only if its loop has a holding in it."""
    hold: Duration = WEEK
    """How long no loop must stand out before the alert resolves. Unless set, it is at least 24 bars."""
    assets: int = Field(default=100, ge=2, le=120)
    """Loops are sought among at most this many of the largest assets."""


class IcaSignalSettings(DetectorSettings):
    budget: BudgetText = "6 a year"
    """The most shifts, in each direction, that ordinary times should bring. They are recorded and never sent."""


class SignalSettings(Section):
    assets: int = Field(default=20, ge=2, le=100)
    """`crash`, `coupling`, `stress` and the correlation forecast take at most this many of the largest assets."""
    crash: CrashSignalSettings = CrashSignalSettings()
    coupling: CouplingSignalSettings = CouplingSignalSettings()
    stress: StressSignalSettings = StressSignalSettings()
    peg: PegSignalSettings = PegSignalSettings()
    holding: HoldingSignalSettings = HoldingSignalSettings()
    loss: LossSignalSettings = LossSignalSettings()
    cycles: CyclesSignalSettings = CyclesSignalSettings()
    ica_coupling: IcaSignalSettings = IcaSignalSettings()


MINUTE_DEFAULTS: dict[str, Any] = {
    "crash": {"budget": "3 a week", "hold": "3h"},
    "peg": {"hold": "3h"},
    "holding": {"silence": "1h"},
    "coupling": {"budget": "1 a week", "down_budget": "1 a week", "hold": "3h"},
    "stress": {"budget": "1 a week", "hold": "3h", "recent": 15, "reference": 4_320},
    "cycles": {"hold": "6h"},
    "ica_coupling": {"budget": "1 a week", "hold": "3h"},
}
