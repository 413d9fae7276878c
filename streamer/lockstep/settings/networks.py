"""A monitor's `networks` table."""

from typing import Any

from pydantic import Field

from lockstep.settings.section import Section, Window


class NetworkSettings(Section):
    window: Window = 8_760
    """Bars in the window."""
    alpha: float = Field(default=0.01, gt=0, lt=1)
    """The share of absent links that show by chance."""


MINUTE_DEFAULTS: dict[str, Any] = {"window": 720}
