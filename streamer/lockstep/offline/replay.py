"""A file fed to the monitor bar by bar, as if live."""

import csv
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from threadpoolctl import threadpool_limits

from lockstep.bars.panel import Panel
from lockstep.monitor.monitor import Monitor
from lockstep.offline.folder import make_empty_folder
from lockstep.offline.setup import settings_for
from lockstep.settings.root import Settings
from lockstep.snapshot.record import to_json
from lockstep.snapshot.signals import Alert
from lockstep.snapshot.snapshot import Snapshot
from lockstep.snapshot.step import Step
from lockstep.terminal import progress
from lockstep.times import format_time


@dataclass(frozen=True)
class Replayed:
    snapshot: Snapshot
    alerts: list[Alert]


def replay(
    panel: Panel,
    settings: Settings,
    out: Path,
    engines: Sequence[str] | None = None,
    window: int | None = None,
) -> Replayed:
    """Writes history.csv and alerts.jsonl into `out`, which must be new or empty."""
    name, chosen = settings_for(panel, settings, engines, {} if window is None else {"networks": window})
    make_empty_folder(out)
    monitor = Monitor(name, chosen, panel.assets)
    alerts: list[Alert] = []
    # A column first appears when its engine is ready, so rows wait on disk until the header is known.
    columns = {"time": None}
    with threadpool_limits(1), tempfile.TemporaryFile(dir=out) as spool:
        for step in _steps(monitor, panel):
            alerts += step.alerts
            columns |= dict.fromkeys(step.readings)
            spool.write(to_json({"time": format_time(step.time)} | step.readings) + b"\n")
        spool.seek(0)
        with (out / "history.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, columns)
            writer.writeheader()
            writer.writerows(map(msgspec.json.decode, spool))
        (out / "alerts.jsonl").write_bytes(b"".join(to_json(alert) + b"\n" for alert in alerts))
        monitor.run_slow_jobs()
        return Replayed(monitor.snapshot(), alerts)


def _steps(monitor: Monitor, panel: Panel) -> Iterator[Step]:
    with progress("replaying", len(panel)) as advance:
        for bar in panel:
            step = monitor.step(bar)
            if monitor.market.time == bar.time:
                step.readings |= monitor.readings()
            yield step
            advance(1)
