"""A monitor and its part of the store, driven from one thread."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future

import structlog
from msgspec.structs import replace

from lockstep.bars.panel import Panel
from lockstep.monitor.monitor import Monitor
from lockstep.monitor.slow import SlowJob
from lockstep.settings.monitor import MonitorSettings
from lockstep.snapshot.signals import Alert
from lockstep.status.board import MonitorStatus
from lockstep.store.store import Store
from lockstep.times import format_time, from_datetime, to_datetime

_PRUNE_EVERY = 500

log = structlog.get_logger()


class Worker:
    """Every method blocks, and none may run while another does."""

    def __init__(
        self,
        settings: MonitorSettings,
        assets: Sequence[str],
        store: Store,
        status: MonitorStatus,
        slow_lane: Executor,
    ) -> None:
        self.monitor = Monitor(status.name, settings, assets)
        self._store = store
        self._status = status
        self._slow_lane = slow_lane
        self._slow_jobs: list[tuple[SlowJob, Future[object]]] = []
        self._failures: set[str] = set()
        self._until_pruning = 0
        self._published = False

    def resume(self) -> Panel:
        """Rebuild the monitor as it was last committed. Returns the stored bars that it has yet to take."""
        bars, assets = self._store.bars(self._status.series), self.monitor.market.assets
        if state := self._store.read(self._status.series, "state"):
            past = bars.load(assets, until=state["position"], last=self.monitor.bars_to_resume(state))
            self.monitor.resume(past, state)
        return bars.load(assets, after=self.monitor.position)

    def take(self, panel: Panel, newest: bool) -> None:
        """Step through sealed bars and commit. Only the `newest` bar there is gets every measure."""
        steps = [self.monitor.step(bar) for bar in panel]
        if newest and steps[-1].time == self.monitor.market.time:
            steps[-1].readings |= self.monitor.readings()
        live, state = not self._status.catching_up, self.monitor.state()
        self._store.commit(self._status.series, steps, state, live, self.monitor.market.assets)
        self._until_pruning -= len(panel)
        if newest and self._until_pruning <= 0:
            needed = max(self.monitor.bars_to_resume(state), self.monitor.bars_to_backfill)
            self._store.prune(self._status.series, needed)
            self._until_pruning = _PRUNE_EVERY
        for step in steps:
            for alert in step.alerts:
                self._log(alert, live)

    def publish(self, passed_over: dict[str, str]) -> None:
        """Show the monitor as it stands, with the slow results that are in, and start the slow work now due.

        `passed_over` gives the reason for each asset that was kept off the watchlist.
        """
        if not self.monitor.market.count:
            return
        for job, future in [pair for pair in self._slow_jobs if pair[1].done()]:
            self._slow_jobs.remove((job, future))
            self.monitor.accept(job, future.result)
        snapshot = self.monitor.snapshot()
        self._status.snapshot = replace(snapshot, excluded=passed_over | snapshot.excluded)
        if not self._published:
            self._published = True
            self._store.alerts.close_orphans(snapshot, to_datetime(self.monitor.market.end))
        failures = {name for name, trouble in snapshot.unavailable.items() if trouble.state == "failed"}
        for name in failures - self._failures:
            log.error(
                "engine failed",
                monitor=snapshot.monitor,
                engine=name,
                cause=snapshot.unavailable[name].reason,
            )
        self._failures = failures
        if not self._slow_jobs:
            self._slow_jobs = [(job, self._slow_lane.submit(job.run)) for job in self.monitor.slow_jobs()]

    @property
    def has_slow_results(self) -> bool:
        return any(future.done() for _, future in self._slow_jobs)

    @staticmethod
    def _log(alert: Alert, live: bool) -> None:
        pages = alert.state == "firing" and alert.severity != "info"
        write = (log.warning if pages else log.info) if live else log.debug
        write(
            f"alert {alert.state}: {alert.summary}",
            monitor=alert.monitor,
            signal=alert.signal,
            time=format_time(from_datetime(alert.time)),
            id=alert.id,
        )
