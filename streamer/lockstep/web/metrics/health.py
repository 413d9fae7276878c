"""Whether a monitor and its engines are working."""

from collections.abc import Iterator

from lockstep.status.board import MonitorStatus
from lockstep.web.metrics.metric import Metric, Sample

READY = Metric("monitor_ready", "1 while the monitor's numbers describe now.")
LAST_BAR = Metric("last_bar_timestamp_seconds", "The open of the newest bar measured.")
BAR_LENGTH = Metric("bar_length_seconds", "The length of a bar.")
ASSETS = Metric("assets", "Assets fit for the longest window.")
EXCLUDED = Metric("asset_excluded", "1 for each asset left out of the longest window.", ("asset", "reason"))
OUTAGES = Metric("outage_bars_total", "Bars left out because most assets had no price.", kind="counter")
HOLDINGS_FILE = Metric(
    "holdings_file_broken", "1 while the holdings file cannot be used, and the last good book is kept."
)
UNAVAILABLE = Metric(
    "engine_unavailable",
    "1 for each engine without a result: waiting for data, or failed.",
    ("engine", "state"),
)


def samples(status: MonitorStatus) -> Iterator[Sample]:
    yield READY(status.phase == "live")
    yield HOLDINGS_FILE(status.holdings_problem is not None)
    if snapshot := status.snapshot:
        yield LAST_BAR(snapshot.time.timestamp())
        yield BAR_LENGTH(snapshot.bar_seconds)
        yield ASSETS(len(snapshot.assets))
        yield OUTAGES(snapshot.outages)
        yield from (EXCLUDED(1, asset, reason) for asset, reason in snapshot.excluded.items())
        yield from (UNAVAILABLE(1, name, trouble.state) for name, trouble in snapshot.unavailable.items())
