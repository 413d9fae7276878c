"""One monitor's replay, settled and checked before any work is done."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import get_args

import numpy as np

from lockstep.bars.panel import Panel
from lockstep.errors import UserError
from lockstep.monitor.limits import check_limits, check_memory
from lockstep.monitor.rules import check_rules
from lockstep.offline.analyze import count_returns
from lockstep.offline.rerun import watched_columns
from lockstep.offline.setup import settings_for, within
from lockstep.settings.monitor import WINDOWED_SECTIONS, EngineName, MonitorSettings
from lockstep.settings.root import Settings
from lockstep.settings.section import MAX_WINDOW, MIN_WINDOW
from lockstep.times import format_time
from lockstep.wording import counted
from lockstep_core.causal.network import smallest_window

# Networks with a longer window first report on this many bars.
_FIRST_NETWORK = 720


@dataclass(frozen=True)
class Job:
    name: str
    settings: MonitorSettings
    panel: Panel
    first: int
    """The row at which the period starts. The rows before it only warm windows and detectors up."""
    notes: list[str]


def plan(
    panel: Panel,
    settings: Settings,
    *,
    engines: Sequence[str] | None = None,
    window: int | None = None,
    start: int | None = None,
    end: int | None = None,
    monitor: str | None = None,
) -> Job:
    first = int(np.searchsorted(panel.times, within(panel, start, end).times[0]))
    panel = panel.between(None, end)
    name, chosen = settings_for(panel, settings, engines, {}, monitor)
    # A rule whose engine --engines has left out is no mistake, and is reported as not measured.
    check_rules(name, chosen.model_copy(update={"engines": get_args(EngineName)}), panel.assets)
    notes = []
    if start is not None:
        opens = format_time(int(panel.times[first]))
        notes.append(f"The period opens at {opens}, after {first:,} bars that warm windows and detectors up.")
    watched = watched_columns(panel, chosen).values()
    if changes := sum(old != new for old, new in pairwise(watched)):
        notes.append(f"The list of assets changes {counted(changes, 'time')}, as it did in the live run.")
    windows = {} if window is None else _windows(window, chosen)
    returns = count_returns(panel, _FIRST_NETWORK)
    if not returns:
        raise UserError("No two bars give a return. Check the file, and --from and --to.")
    too_short = MIN_WINDOW <= returns < min(chosen.networks.window, _FIRST_NETWORK)
    if window is None and too_short and "networks" in chosen.engines:
        windows["networks"] = min(returns, max(returns // 2, smallest_window(len(panel.assets)), MIN_WINDOW))
        notes.append(
            f"With only {returns:,} returns, the networks' window is {windows['networks']:,} bars instead of "
            f"{chosen.networks.window:,}. So short a window finds only strong links."
        )
    name, chosen = settings_for(panel, settings, engines, windows, monitor)
    (check_memory if window is None else check_limits)(name, chosen, min(_most_at_once(panel), max(map(len, watched))))
    return Job(name, chosen, panel, first, notes)


def _windows(window: int, settings: MonitorSettings) -> dict[str, int]:
    """`--window` is the networks' window, and no shorter than coupling's or the trees'. Without networks, it is all."""
    if not MIN_WINDOW <= window <= MAX_WINDOW:
        raise UserError(f"--window is {window:,} bars, and must be from {MIN_WINDOW} to {MAX_WINDOW:,}.")
    if "networks" not in settings.engines:
        return {section: window for section in WINDOWED_SECTIONS if section in settings.engines}
    return {
        "networks": window,
        "coupling": min(window, settings.coupling.window),
        "trees": min(window, settings.trees.window),
    }


def _most_at_once(panel: Panel) -> int:
    return int(np.count_nonzero(panel.closes == panel.closes, axis=1).max())
