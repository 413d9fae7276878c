"""A whole file as one window."""

from collections.abc import Sequence

from threadpoolctl import threadpool_limits

from lockstep.bars.panel import Panel
from lockstep.bars.returns import ReturnMaker
from lockstep.errors import UserError
from lockstep.monitor.monitor import Monitor
from lockstep.offline.setup import settings_for
from lockstep.settings.monitor import WINDOWED_SECTIONS
from lockstep.settings.root import Settings
from lockstep.settings.section import MAX_WINDOW, MIN_WINDOW
from lockstep.snapshot.snapshot import Snapshot


def analyze(panel: Panel, settings: Settings, engines: Sequence[str] | None = None) -> Snapshot:
    if len(panel) - 1 > MAX_WINDOW:
        raise UserError(
            f"There are {len(panel):,} bars, and one window holds at most {MAX_WINDOW:,}. "
            "Narrow it with --from and --to, or use `lockstep replay`."
        )
    maker = ReturnMaker(len(panel.assets))
    window = sum(maker.push(closes) is not None for closes in panel.closes)
    if window < MIN_WINDOW:
        raise UserError(f"There are {window} returns, and any measure needs {MIN_WINDOW}. Give a longer period.")
    name, chosen = settings_for(panel, settings, engines, dict.fromkeys(WINDOWED_SECTIONS, window))
    monitor = Monitor(name, chosen, panel.assets, with_detectors=False)
    with threadpool_limits(1):
        monitor.resume(panel)
        monitor.run_slow_jobs()
        return monitor.snapshot()
