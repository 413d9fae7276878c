"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

Config = Annotated[Path | None, Parameter(help="A TOML settings file.")]
Port = Annotated[int | None, Parameter(help="The HTTP port, 19464 unless the config says otherwise.")]
DataDir = Annotated[Path | None, Parameter(help="The data folder, ./lockstep-data unless the config says otherwise.")]


def overrides(port: int | None = None, data_dir: Path | None = None) -> dict[str, Any]:
    """The settings that these options stand for."""
    table: dict[str, Any] = {}
    if port is not None:
        table["http"] = {"port": port}
    if data_dir is not None:
        table["store"] = {"data_dir": data_dir.absolute()}
    return table
