"""The text of /metrics."""

import math
from collections.abc import Iterator

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from lockstep.board import Board, MonitorStatus
from lockstep.snapshot.snapshot import Snapshot
from lockstep.web.metrics import coupling, delivery, feed, health, networks, nonlinear, signals, trees
from lockstep.web.metrics.metric import Metric, Sample

# Always served.
STATUS_TOPICS = (health, feed, delivery)
# Served only while the snapshot is current, so that no stale value passes for now.
SNAPSHOT_TOPICS = (coupling, signals, networks, trees, nonlinear)

Family = GaugeMetricFamily | CounterMetricFamily


def snapshot_samples(snapshot: Snapshot) -> Iterator[Sample]:
    for topic in SNAPSHOT_TOPICS:
        yield from topic.samples(snapshot)


def _samples(status: MonitorStatus) -> Iterator[Sample]:
    for topic in STATUS_TOPICS:
        yield from topic.samples(status)
    if snapshot := status.current:
        yield from snapshot_samples(snapshot)


class _BoardCollector(Collector):
    def __init__(self, board: Board) -> None:
        self._board = board

    def collect(self) -> list[Family]:
        families: dict[Metric, Family] = {}
        for name, status in self._board.monitors.items():
            for metric, value, labels in _samples(status):
                if value is None or not math.isfinite(value):
                    continue
                if metric not in families:
                    family = CounterMetricFamily if metric.kind == "counter" else GaugeMetricFamily
                    families[metric] = family(
                        f"lockstep_{metric.name}", metric.help, labels=("monitor", *metric.labels)
                    )
                families[metric].add_metric((name, *labels), value)
        return list(families.values())


def exposition(board: Board) -> bytes:
    return generate_latest(_BoardCollector(board))
