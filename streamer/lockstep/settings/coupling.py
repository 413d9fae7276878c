"""A monitor's `coupling` table."""

from pydantic import Field

from lockstep.settings.section import Section, Window


class CouplingSettings(Section):
    window: Window = 720
    """Bars in the window."""
    ica_assets: int = Field(default=20, ge=2, le=100)
    """The ICA runs on at most this many of the largest assets, and on at most one for every 10 bars."""
