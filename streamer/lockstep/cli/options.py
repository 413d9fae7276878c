"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from lockstep.errors import UserError
from lockstep.wording import some_of

if TYPE_CHECKING:
    from lockstep.settings.root import Settings

Config = Annotated[Path | None, Parameter(help="A TOML settings file.")]
Port = Annotated[int | None, Parameter(help="The HTTP port, 19464 unless the config says otherwise.")]
DataDir = Annotated[Path | None, Parameter(help="The data folder, ./lockstep-data unless the config says otherwise.")]
MonitorName = Annotated[str | None, Parameter(name="--monitor", help="The monitor in the config to use.")]
MonitorNames = Annotated[
    list[str] | None, Parameter(name="--monitor", help="Only this monitor of the config's. Repeat it for more.")
]


def overrides(port: int | None = None, data_dir: Path | None = None) -> dict[str, Any]:
    """The settings that these options stand for."""
    table: dict[str, Any] = {}
    if port is not None:
        table["http"] = {"port": port}
    if data_dir is not None:
        table["store"] = {"data_dir": data_dir.absolute()}
    return table


def only_monitors(settings: "Settings", names: list[str]) -> "Settings":
    """The settings with only these monitors, or with all if none is named."""
    for name in names:
        if name not in settings.monitors:
            raise UserError(f"There is no monitor {name!r}. Choose from {some_of(list(settings.monitors), 20)}.")
    chosen = {name: settings.monitors[name] for name in names}
    return settings.model_copy(update={"monitors": chosen}) if chosen else settings
