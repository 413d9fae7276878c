"""A monitor's `signals` table."""

from typing import Any

from lockstep.settings.section import Duration, Section, Window
from lockstep.times import DAY


class CouplingSignalSettings(Section):
    recent: int = 12
    """Bars that count as now."""
    reference: Window = 720
    """Bars before them that they are compared with."""
    threshold: float = 0.75
    """The rise in Fisher's z of mean correlation that fires."""
    hold: Duration = DAY
    """How long the signal must be quiet before it resolves."""


class SignalSettings(Section):
    coupling: CouplingSignalSettings = CouplingSignalSettings()


MINUTE_DEFAULTS: dict[str, Any] = {"coupling": {"recent": 30, "reference": 4_320, "hold": "3h"}}
