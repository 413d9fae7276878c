"""The bars and settings under which files are measured."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import ValidationError

from lockstep.bars.panel import Panel
from lockstep.errors import UserError
from lockstep.settings.monitor import MonitorSettings, bar_distance
from lockstep.settings.naming import named_as
from lockstep.settings.root import Settings, describe
from lockstep.settings.section import MAX_ASSETS, overlay
from lockstep.times import format_duration, format_time


def levels_of(settings: Settings) -> list[str]:
    return [level for monitor in settings.monitors.values() for level in monitor.members.levels]


def bar_of(panel: Panel) -> int:
    return max(int(np.median(panel.ends - panel.times)), 1)


def within(panel: Panel, start: int | None, end: int | None) -> Panel:
    chosen = panel.between(start, end)
    if len(panel) and not len(chosen):
        first, last = (format_time(int(time)) for time in panel.times[[0, -1]])
        raise UserError(f"No bar opens between --from and --to. The bars run from {first} to {last}.")
    return chosen


def settings_for(
    panel: Panel,
    settings: Settings,
    engines: Sequence[str] | None,
    windows: dict[str, int],
    monitor: str | None = None,
) -> tuple[str, MonitorSettings]:
    """The name and settings of `monitor`, or of the one whose bar length is nearest, with `windows` by section."""
    if len(panel) < 2:
        raise UserError("There are under two bars to measure. Check the file, and --from and --to.")
    if len(panel.assets) > MAX_ASSETS:
        raise UserError(f"There are {len(panel.assets):,} assets, and the limit is {MAX_ASSETS:,}. Use fewer.")
    name = monitor or nearest_monitor(panel, settings)
    chosen = settings.monitors[name]
    # In event time a monitor's `bar` is the length that it expects, by which it also went when live.
    bar = chosen.bar if monitor and chosen.sampling != "clock" else bar_of(panel)
    table: dict[str, Any] = chosen.model_dump(exclude_unset=True) | {"bar": format_duration(bar)}
    if engines is not None:
        table["engines"] = engines
    changes: dict[str, Any] = {section: {"window": window} for section, window in windows.items()}
    try:
        chosen = MonitorSettings.model_validate(overlay(table, changes))
    except ValidationError as error:
        raise UserError(describe(error, "Bad option")) from None
    return name, named_for(panel, chosen)


def named_for(panel: Panel, monitor: MonitorSettings) -> MonitorSettings:
    """A live run's bars say exactly what each column is. Other files seldom do."""
    return named_as(monitor, panel.assets, loosely=not panel.watchlists)


def nearest_monitor(panel: Panel, settings: Settings) -> str:
    bar = bar_of(panel)
    return min(settings.monitors, key=lambda name: bar_distance(settings.monitors[name].bar, bar))
