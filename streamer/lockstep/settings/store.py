"""The `[store]` table."""

from pathlib import Path

from pydantic import Field

from lockstep.settings.section import ConfigPath, Section


class StoreSettings(Section):
    data_dir: ConfigPath = Path("lockstep-data")
    """The folder for bars, state and alerts."""
    keep_bars: int = Field(default=100_000, ge=1)
    """How many bars, with their readings, each monitor keeps: 11 years of hours or 69 days of minutes. It never keeps
    fewer than its windows need."""
