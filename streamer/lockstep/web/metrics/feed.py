"""How a monitor's feed is doing."""

from collections.abc import Iterator

from lockstep.status.board import MonitorStatus
from lockstep.web.metrics.metric import Metric, Sample

UP = Metric("feed_up", "0 while requests to the exchange are failing, its stream is down, or it has no new candles.")
LAG = Metric("feed_lag_seconds", "From the close of the newest bar until it was sealed.")
SKEW = Metric("feed_clock_skew_seconds", "How far the exchange's clock is ahead of this machine's.")
ERRORS = Metric("feed_errors_total", "Requests and connections to the exchange that failed.", kind="counter")
GAPS = Metric("feed_gaps_total", "Times that an asset's price went from known to unknown.", kind="counter")
REVISIONS = Metric(
    "feed_revisions_total", "Closes that the exchange changed or added after sealing. None is applied.", kind="counter"
)
REJECTED = Metric("feed_rejected_candles_total", "Candles with an impossible time or price.", kind="counter")
REPAIRED = Metric("feed_repaired_closes_total", "Closes that the stream missed and a candle gave.", kind="counter")
RECONNECTS = Metric("feed_reconnects_total", "Times that a stream of trades was opened again.", kind="counter")
TRADES = Metric("feed_trades_total", "Trades made into bars.", kind="counter")
DROPPED = Metric(
    "feed_dropped_trades_total",
    "Trades not used: `duplicate`, `late`, `malformed`, or `overflow` of a queue.",
    ("reason",),
    kind="counter",
)


def samples(status: MonitorStatus) -> Iterator[Sample]:
    feed = status.feed
    yield from (UP(feed.problem is None), LAG(feed.lag_seconds), SKEW(feed.skew_seconds), ERRORS(feed.errors))
    yield from (GAPS(feed.gaps), REVISIONS(feed.revisions), REJECTED(feed.rejected))
    yield from (REPAIRED(feed.repaired), RECONNECTS(feed.reconnects), TRADES(feed.trades))
    yield from (DROPPED(count, reason) for reason, count in feed.dropped.items())
