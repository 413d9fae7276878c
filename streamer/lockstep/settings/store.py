"""The `[store]` table."""

from pathlib import Path

from lockstep.settings.section import ConfigPath, Section


class StoreSettings(Section):
    data_dir: ConfigPath = Path("lockstep-data")
    """The folder for bars, state and alerts."""
