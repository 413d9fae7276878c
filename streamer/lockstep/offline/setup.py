"""The settings under which a file is measured."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import ValidationError

from lockstep.bars.panel import Panel
from lockstep.errors import UserError
from lockstep.settings.monitor import MonitorSettings, bar_distance
from lockstep.settings.root import Settings, describe
from lockstep.settings.section import MAX_ASSETS, overlay
from lockstep.times import format_duration


def settings_for(
    panel: Panel, settings: Settings, engines: Sequence[str] | None, windows: dict[str, int]
) -> tuple[str, MonitorSettings]:
    """The name and settings of the monitor whose bar length is nearest the file's, with `windows` by section."""
    if len(panel) < 2:
        raise UserError("There are under two bars to measure. Check the file, and --from and --to.")
    if len(panel.assets) > MAX_ASSETS:
        raise UserError(f"There are {len(panel.assets):,} assets, and the limit is {MAX_ASSETS:,}. Use fewer.")
    bar = max(int(np.median(panel.ends - panel.times)), 1)
    name, nearest = min(settings.monitors.items(), key=lambda item: bar_distance(item[1].bar, bar))
    changes: dict[str, Any] = {section: {"window": window} for section, window in windows.items()}
    changes["bar"] = format_duration(bar)
    if engines:
        changes["engines"] = engines
    try:
        return name, MonitorSettings.model_validate(overlay(nearest.model_dump(exclude_unset=True), changes))
    except ValidationError as error:
        raise UserError(describe(error, "Bad option")) from None
