"""Whether alerts are reaching their receivers."""

from collections.abc import Iterator

from lockstep.status.board import MonitorStatus
from lockstep.web.metrics.metric import Metric, Sample

PENDING = Metric("delivery_pending", "Notices that a receiver has yet to take.", ("receiver",))
SENT = Metric("delivery_sent_total", "Notices that a receiver has taken.", ("receiver",), "counter")
FAILURES = Metric("delivery_failures_total", "Attempts to send that failed, and are retried.", ("receiver",), "counter")
MUTED = Metric("muted", "1 while `lockstep mute` holds back some or all of the monitor's notices.")


def samples(status: MonitorStatus) -> Iterator[Sample]:
    yield MUTED(bool(status.mutes))
    for receiver, health in status.delivery.items():
        yield PENDING(health.pending, receiver)
        yield SENT(health.sent, receiver)
        yield FAILURES(health.failures, receiver)
