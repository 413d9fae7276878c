"""Turns a score into firing and resolving."""

from dataclasses import dataclass
from typing import Literal

Change = Literal["firing", "resolved"]


@dataclass
class Alarm:
    """Fires when a score passes its threshold; resolves once it has stayed below for the hold time."""

    last_above: float | None = None

    @property
    def active(self) -> bool:
        return self.last_above is not None

    def observe(self, time: float, above: bool, hold: float) -> Change | None:
        if above:
            was_active, self.last_above = self.active, time
            return None if was_active else "firing"
        if self.last_above is not None and time - self.last_above >= hold:
            self.last_above = None
            return "resolved"
        return None
