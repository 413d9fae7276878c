"""`lockstep backup`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from lockstep.cli.options import Config, DataDir, overrides


def backup(
    folder: Annotated[Path, Parameter(help="A folder with no store in it. It can be used as a data folder.")],
    /,
    *,
    config: Config = None,
    data_dir: DataDir = None,
) -> None:
    """Copy the store as it is at one moment. The daemon may be running."""
    from lockstep.settings.root import load_settings
    from lockstep.store.backup import back_up

    copy = back_up(load_settings(config, overrides(data_dir=data_dir), forgive_holdings=True).store.data_dir, folder)
    print(f"Wrote {copy} ({copy.stat().st_size / 1e6:,.1f} MB).")
