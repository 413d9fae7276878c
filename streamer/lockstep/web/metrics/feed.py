"""How a monitor's feed is doing."""

from collections.abc import Iterator

from lockstep.board import MonitorStatus
from lockstep.web.metrics.metric import Metric, Sample

UP = Metric("feed_up", "0 while requests to the exchange are failing.")
ERRORS = Metric("feed_errors_total", "Requests to the exchange that failed.", kind="counter")


def samples(status: MonitorStatus) -> Iterator[Sample]:
    yield UP(status.feed.problem is None)
    yield ERRORS(status.feed.errors)
