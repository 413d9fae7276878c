"""A whole file as one window."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from lockstep.bars.panel import Panel
from lockstep.bars.returns import ReturnMaker
from lockstep.errors import UserError
from lockstep.monitor.limits import check_memory
from lockstep.monitor.measures import build_measures
from lockstep.monitor.monitor import Monitor
from lockstep.offline.setup import settings_for
from lockstep.settings.monitor import WINDOWED_SECTIONS
from lockstep.settings.root import Settings
from lockstep.settings.section import MAX_WINDOW, MIN_WINDOW
from lockstep.snapshot.record import to_json
from lockstep.snapshot.snapshot import Snapshot
from lockstep.wording import some_of


def analyze(panel: Panel, settings: Settings, engines: Sequence[str] | None = None) -> Snapshot:
    window = count_returns(panel, MAX_WINDOW + 1)
    if window > MAX_WINDOW:
        raise UserError(
            f"There are {len(panel):,} bars, and one window holds at most {MAX_WINDOW:,}. "
            "Narrow it with --from and --to, take longer bars with --bar, or use `lockstep replay`."
        )
    if window < MIN_WINDOW:
        raise UserError(f"There are {window} returns, and any measure needs {MIN_WINDOW}. Give a longer period.")
    name, chosen = settings_for(panel, settings, engines, dict.fromkeys(WINDOWED_SECTIONS, window))
    # The cash is today's, as on a statement. The units are supposed to have been held throughout.
    holdings = chosen.holdings if chosen.holdings.dated else replace(chosen.holdings, cash_as_of=int(panel.ends[-1]))
    chosen = chosen.model_copy(update={"holdings": holdings})
    check_memory(name, chosen, len(panel.assets))
    monitor = Monitor(name, chosen, panel.assets, build_measures)
    with threadpool_limits(1):
        monitor.resume(panel)
        monitor.run_slow_jobs()
        snapshot = monitor.snapshot()
    measured = snapshot.networks or snapshot.coupling or snapshot.trees or snapshot.nonlinear or snapshot.pairs
    if not (measured or snapshot.book) and all(trouble.state == "waiting" for trouble in snapshot.unavailable.values()):
        left_out = some_of([f"{asset} ({reason})" for asset, reason in snapshot.excluded.items()], 4)
        causes = [*shortfalls(snapshot), *([f"Left out: {left_out}."] if left_out else [])]
        raise UserError(f"Nothing could be measured. {' '.join(causes)} Check the period, the assets and the settings.")
    return snapshot


def count_returns(panel: Panel, most: int) -> int:
    """The bars that give a return, counting no further than `most`."""
    maker, count = ReturnMaker(len(panel.assets)), 0
    for closes in panel.closes:
        count += maker.push(closes) is not None
        if count == most:
            break
    return count


def shortfalls(snapshot: Snapshot) -> list[str]:
    """What could not be measured, a sentence for each reason."""
    names: dict[str, list[str]] = {}
    for name, trouble in snapshot.unavailable.items():
        names.setdefault(trouble.reason, []).append(name)
    return [f"Not measured: {', '.join(parts)} ({reason})." for reason, parts in names.items()]


def write_analysis(folder: Path, snapshot: Snapshot, title: str, notes: Sequence[str]) -> None:
    from lockstep.web.report import write_report

    (folder / "snapshot.json").write_bytes(to_json(snapshot) + b"\n")
    write_report(folder / "report.html", title=title, snapshot=snapshot, notes=[*notes, *shortfalls(snapshot)])
