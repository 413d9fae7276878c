"""A file fed to the monitor bar by bar, as if live."""

from collections import deque
from collections.abc import Callable, Iterator

from threadpoolctl import threadpool_limits

from lockstep.bars.panel import Bar, Panel
from lockstep.monitor.monitor import Monitor, State
from lockstep.offline.cluster import Cluster
from lockstep.offline.job import Job
from lockstep.offline.rerun import Rerun
from lockstep.settings.monitor import MonitorSettings
from lockstep.snapshot.signals import GRAVITY, Alert
from lockstep.snapshot.snapshot import Snapshot
from lockstep.snapshot.step import Readings

Row = tuple[int, Readings]

# Whole snapshots are kept for the gravest alerts only, and fewer for a large market, whose snapshots are large.
_MOST_MOMENTS = 40
_MOMENT_CELLS = 1_000_000

_STRETCH_BARS = (250, 2_000)


class Replay:
    """Go through `rows` once. Then the alerts are complete, and `finish` gives the last snapshot."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._rerun = Rerun(job.name, job.settings, job.panel)
        self.alerts: list[Alert] = []
        self.already_firing: list[Alert] = []
        self.moments: dict[str, Snapshot] = {}
        self.before: Snapshot | None = None
        self._gravity: dict[str, int] = {}

    @property
    def _monitor(self) -> Monitor:
        return self._rerun.monitor

    def rows(self, advance: Callable[[int], None], cluster: Cluster | None = None) -> Iterator[Row]:
        """Each bar of the period's row of history. `advance` is told of the bars done."""
        with threadpool_limits(1):
            self._warm_up(advance)
            for row in self._spread(cluster) if cluster else self._in_turn():
                advance(1)
                yield row

    def finish(self) -> Snapshot:
        with threadpool_limits(1):
            self._monitor.run_slow_jobs()
            return self._monitor.snapshot()

    def _warm_up(self, advance: Callable[[int], None]) -> None:
        firing: dict[str, Alert] = {}
        for bar in self._rerun.bars(self._job.first):
            firing |= {alert.id: alert for alert in self._monitor.step(bar).alerts}
            advance(1)
        self.already_firing = [alert for alert in firing.values() if alert.state == "firing"]
        if self._monitor.market.count:
            self.before = self._monitor.snapshot()

    def _step(self, bar: Bar) -> Readings:
        step = self._monitor.step(bar)
        self.alerts += step.alerts
        for alert in step.alerts:
            if step.moment and alert.state == "firing":
                self._keep(alert, step.moment)
        return step.readings

    def _keep(self, alert: Alert, moment: Snapshot) -> None:
        self.moments[alert.id], self._gravity[alert.id] = moment, GRAVITY[alert.severity]
        if len(self.moments) > min(_MOST_MOMENTS, max(4, _MOMENT_CELLS // len(self._monitor.market.assets) ** 2)):
            mildest = min(self._gravity, key=self._gravity.__getitem__)
            del self.moments[mildest], self._gravity[mildest]

    def _in_turn(self) -> Iterator[Row]:
        for bar in self._rerun.bars(len(self._job.panel)):
            count = self._monitor.market.count
            readings = self._step(bar)
            yield bar.time, readings | self._monitor.readings() if self._monitor.market.count > count else readings

    def _spread(self, cluster: Cluster) -> Iterator[Row]:
        """Workers measure stretches of time, while this process takes every bar through the path-dependent part."""
        job, panel = self._job, self._job.panel
        length = min(max((len(panel) - job.first) // (3 * cluster.slots), _STRETCH_BARS[0]), _STRETCH_BARS[1])
        waiting: deque[tuple[list[Row], Callable[[], list[Readings]]]] = deque()
        for stretch in self._rerun.stretches(len(panel), length):
            state = self._monitor.state()
            measured = cluster.submit(measure_stretch, job.name, job.settings, self._rerun.past(state), state, stretch)
            waiting.append(([(bar.time, self._step(bar)) for bar in stretch], measured))
            # A bounded queue keeps memory flat however long the file is.
            while waiting and (len(waiting) > 2 * cluster.slots or stretch.times[-1] == panel.times[-1]):
                rows, measured = waiting.popleft()
                yield from ((time, own | theirs) for (time, own), theirs in zip(rows, measured(), strict=True))


def measure_stretch(name: str, settings: MonitorSettings, past: Panel, state: State, stretch: Panel) -> list[Readings]:
    """The columns that depend on the window alone. Pure, so a stretch whose worker dies is simply run again."""
    # Not undone, as the worker's other threads may be at the same work.
    threadpool_limits(1)
    monitor = Monitor(name, settings, stretch.assets)
    if len(past):
        monitor.resume(past, state)
    return [monitor.readings() if monitor.skip(bar) else {} for bar in stretch]
