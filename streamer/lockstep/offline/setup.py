"""The bars and settings under which files are measured."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from pydantic import ValidationError

from lockstep.bars.panel import Panel
from lockstep.errors import UserError
from lockstep.files.names import asset_names
from lockstep.settings.monitor import MonitorSettings, bar_distance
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
    bar = bar_of(panel)
    name = monitor or min(settings.monitors, key=lambda name: bar_distance(settings.monitors[name].bar, bar))
    chosen = settings.monitors[name]
    table: dict[str, Any] = chosen.model_dump(exclude_unset=True) | {"bar": format_duration(bar)}
    table["holdings"] = _respelled(chosen.holdings, panel.assets)
    table["members"] = table.get("members", {}) | {
        "market_values": _respelled(chosen.members.market_values, panel.assets),
        "levels": tuple(spellings(chosen.members.levels, panel.assets).values()),
    }
    if engines is not None:
        table["engines"] = engines
    changes: dict[str, Any] = {section: {"window": window} for section, window in windows.items()}
    try:
        return name, MonitorSettings.model_validate(overlay(table, changes))
    except ValidationError as error:
        raise UserError(describe(error, "Bad option")) from None


def spellings(names: Iterable[str], assets: Sequence[str]) -> dict[str, str]:
    """For each name in a config, the files' name for that asset; or the same, if they do not have it."""
    usual = {name.casefold(): asset for asset, name in asset_names(assets).items()}
    usual |= {asset.casefold(): asset for asset in assets}
    return {
        written: usual.get(written.casefold()) or usual.get(name.casefold(), written)
        for written, name in asset_names(names).items()
    }


def _respelled(amounts: dict[str, float], assets: Sequence[str]) -> dict[str, float]:
    respelled: dict[str, float] = {}
    for written, name in spellings(amounts, assets).items():
        respelled[name] = respelled.get(name, 0) + amounts[written]
    return respelled


def own_assets(panel: Panel, name: str, monitor: MonitorSettings) -> tuple[Panel, list[str]]:
    """The columns that a monitor lists, or all if it lists none, and those that it lists and the files lack."""
    if not monitor.assets:
        return panel, []
    listed = spellings((*monitor.assets, *monitor.holdings, *monitor.members.levels), panel.assets)
    if not (assets := [asset for asset in panel.assets if asset in listed.values()]):
        raise UserError(f"The files have none of the assets of monitor {name!r}. Check its `assets`.")
    return panel.select(assets), [written for written, asset in listed.items() if asset not in assets]
