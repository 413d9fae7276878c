"""The whole settings file, and reading it."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, StringConstraints, ValidationError, model_validator

from lockstep.errors import UserError
from lockstep.settings.alerts import AlertSettings
from lockstep.settings.exchange import ExchangeSettings
from lockstep.settings.feed import DEFAULT_MONITORS
from lockstep.settings.http import HttpSettings
from lockstep.settings.log import LogSettings
from lockstep.settings.monitor import MonitorSettings
from lockstep.settings.section import Section, overlay
from lockstep.settings.store import StoreSettings

MonitorName = Annotated[str, StringConstraints(min_length=1, max_length=64)]


class Settings(Section):
    store: StoreSettings = StoreSettings()
    http: HttpSettings = HttpSettings()
    log: LogSettings = LogSettings()
    alerts: AlertSettings = AlertSettings()
    exchanges: dict[str, ExchangeSettings] = {}
    monitors: dict[MonitorName, MonitorSettings] = Field(default=DEFAULT_MONITORS, validate_default=True, min_length=1)

    @model_validator(mode="after")
    def _receivers_name_real_monitors(self) -> Self:
        for name, receiver in self.alerts.receivers.items():
            for unknown in sorted(set(receiver.monitors) - self.monitors.keys()):
                known = ", ".join(self.monitors)
                raise ValueError(f"alerts.receivers.{name}: there is no monitor {unknown!r}; choose from {known}")
        return self


def load_settings(
    path: Path | None, overrides: dict[str, Any] | None = None, forgive_holdings: bool = False
) -> Settings:
    """The defaults, overlaid by the file, overlaid by `overrides` from the command line.

    A broken holdings file can be forgiven by a command that does not need it, or that has the last good book.
    """
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}
    except OSError as error:
        raise UserError(f"Cannot read the config {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise UserError(f"The config {path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"The config {path} is not valid TOML: {error}.") from None
    try:
        context = {"folder": path.parent if path else Path(), "forgive_holdings": forgive_holdings}
        return Settings.model_validate(overlay(table, overrides or {}), context=context)
    except ValidationError as error:
        raise UserError(describe(error, f"Bad setting in {path}" if path else "Bad setting")) from None


def describe(error: ValidationError, lead: str) -> str:
    problem = error.errors()[0]
    where = ".".join(str(part) for part in problem["loc"])
    return f"{lead}: {where + ': ' if where else ''}{problem['msg'].removeprefix('Value error, ')}"
