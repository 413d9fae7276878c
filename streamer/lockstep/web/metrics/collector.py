"""The text of /metrics."""

import asyncio
import math
import operator
from collections.abc import Iterable, Iterator

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from lockstep.snapshot.snapshot import Snapshot
from lockstep.status.board import Board
from lockstep.web.metrics import book, coupling, delivery, feed, health, networks, nonlinear, signals, trees
from lockstep.web.metrics.metric import Metric, Sample

# Always served.
STATUS_TOPICS = (health, feed, delivery)
# Served only while the snapshot is current, so that no stale value passes for now.
SNAPSHOT_TOPICS = (book, coupling, signals, networks, trees, nonlinear)

Family = GaugeMetricFamily | CounterMetricFamily


def snapshot_samples(snapshot: Snapshot) -> Iterator[Sample]:
    return _known(sample for topic in SNAPSHOT_TOPICS for sample in topic.samples(snapshot))


def _known(samples: Iterable[Sample]) -> Iterator[Sample]:
    return (sample for sample in samples if sample.value is not None and math.isfinite(sample.value))


class _Samples(Collector):
    def __init__(self, by_monitor: dict[str, Iterator[Sample]]) -> None:
        self._by_monitor = by_monitor

    def collect(self) -> list[Family]:
        families: dict[Metric, Family] = {}
        for name, samples in self._by_monitor.items():
            for metric, value, labels in samples:
                if metric not in families:
                    family = CounterMetricFamily if metric.kind == "counter" else GaugeMetricFamily
                    families[metric] = family(f"lockstep_{metric.name}", metric.help, labels=())
                families[metric].add_sample(f"lockstep_{metric.name}", metric.named(name, labels), value or 0)
        return list(families.values())


class Exposition:
    """Most scrapes find the same snapshots as the one before, so their part of the text is kept."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._snapshots: list[Snapshot] = []
        self._market_text = b""

    async def text(self) -> bytes:
        monitors = self._board.monitors
        of_status = {
            name: _known([sample for topic in STATUS_TOPICS for sample in topic.samples(status)])
            for name, status in monitors.items()
        }
        snapshots = [snapshot for status in monitors.values() if (snapshot := status.current)]
        if len(snapshots) != len(self._snapshots) or not all(map(operator.is_, snapshots, self._snapshots)):
            samples = _Samples({snapshot.monitor: snapshot_samples(snapshot) for snapshot in snapshots})
            self._market_text = await asyncio.to_thread(generate_latest, samples)
            self._snapshots = snapshots
        return generate_latest(_Samples(of_status)) + self._market_text
