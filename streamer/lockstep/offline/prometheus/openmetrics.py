"""The metrics that a monitor would have served on each stored bar, as an OpenMetrics file."""

from array import array
from collections import defaultdict
from pathlib import Path

from lockstep.bars.panel import Panel
from lockstep.offline.rerun import Rerun
from lockstep.settings.monitor import MonitorSettings
from lockstep.terminal import progress
from lockstep.times import HOUR, SECOND
from lockstep.web.metrics.collector import snapshot_samples
from lockstep.web.metrics.metric import Metric

# A past series cannot be marked as ended, so those of assets and falls, which come and go, are left out.
_PASSING = {"asset", "source", "target", "began"}


class PastSamples:
    """Samples by series, in time order."""

    def __init__(self, target_labels: dict[str, str]) -> None:
        self._target_labels = target_labels
        # Times in seconds and values take turns in each array.
        self._series: dict[Metric, dict[tuple[str, ...], array[float]]] = defaultdict(dict)

    def __len__(self) -> int:
        return sum(len(points) // 2 for series in self._series.values() for points in series.values())

    def replay(self, name: str, settings: MonitorSettings, panel: Panel, start: int, end: int) -> None:
        """Keep what was known from `start` to `end`. Earlier bars only warm the monitor up."""
        rerun = Rerun(name, settings, panel)
        with progress(f"{name}: replaying stored bars", len(panel)) as advance:
            for bar in rerun.bars(len(panel)):
                monitor = rerun.monitor
                monitor.step(bar)
                advance(1)
                if monitor.market.time != bar.time or not start <= bar.end <= end:
                    continue
                # Dashboards bridge an hour between past samples, so a longer bar's are repeated.
                times = range(bar.end, min(bar.end + settings.bar, end + 1), HOUR)
                for metric, value, labels in snapshot_samples(monitor.snapshot()):
                    if _PASSING.isdisjoint(metric.labels):
                        points = self._series[metric].setdefault((name, *labels), array("d"))
                        points.extend(number for time in times for number in (time / SECOND, value or 0))

    def write(self, path: Path) -> None:
        with path.open("wb") as file:
            for metric, series in self._series.items():
                for labels, points in series.items():
                    named = metric.named(labels[0], labels[1:]) | self._target_labels
                    head = _series_text(f"lockstep_{metric.name}", named)
                    file.writelines(
                        b"%s %r %.3f\n" % (head, value, time)
                        for time, value in zip(points[::2], points[1::2], strict=True)
                    )
            file.write(b"# EOF\n")


def _series_text(name: str, labels: dict[str, str]) -> bytes:
    escapes = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})
    pairs = ",".join(f'{label}="{value.translate(escapes)}"' for label, value in labels.items())
    return f"{name}{{{pairs}}}".encode()
