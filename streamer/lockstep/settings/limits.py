"""A monitor's `limits` table."""

from pydantic import Field

from lockstep.settings.section import Section


class LimitSettings(Section):
    memory_gb: float = Field(default=8, gt=0)
    """A monitor whose estimated memory is above this is refused before it starts."""
