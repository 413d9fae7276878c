"""Can the numbers be trusted?"""

from grafana_foundation_sdk.models.dashboard import Dashboard

from deploy.grafana.generator.frame import board
from deploy.grafana.generator.panels import chart, listing, number, state, timeline
from deploy.grafana.generator.queries import growth, now

_WORKING = {0: ("No", "red"), 1: ("Yes", "green")}


def build() -> Dashboard:
    age = f"clamp_min(time() - {now('last_bar_timestamp_seconds')} - {now('bar_length_seconds')}, 0)"
    return board(
        "Health",
        {
            "Now": [
                state(
                    "Daemon answers",
                    "Whether Prometheus can scrape every Lockstep.",
                    'min(up{job="lockstep"})',
                    _WORKING,
                ),
                state(
                    "Exchange answers", "Lockstep's own page gives the cause of a failure.", now("feed_up"), _WORKING
                ),
                state(
                    "Data is current", "While it is not, market metrics are withheld.", now("monitor_ready"), _WORKING
                ),
                number("Since the last bar closed", "Up to one bar's length is normal.", {"age": age}, "s"),
                number("Assets", "Assets whose data is fit for the longest window.", {"assets": now("assets")}),
                number(
                    "Clock skew",
                    "How far the exchange's clock is ahead.",
                    {"skew": now("feed_clock_skew_seconds")},
                    "s",
                ),
                timeline(
                    "Able to alert",
                    "During a red stretch that alert could not have fired.",
                    {"data": now("monitor_ready"), "{{signal}}": now("detector_ready", by="signal")},
                    _WORKING,
                ),
                listing(
                    "Assets left out",
                    "Each returns by itself once its data is fit.",
                    now("asset_excluded", by="asset, reason"),
                    None,
                    12,
                ),
                listing(
                    "Engines without a result",
                    "Waiting ones need more bars or assets; a failed one's cause is in the log.",
                    now("engine_unavailable", by="engine, state"),
                    None,
                    12,
                ),
            ],
            "Feed and delivery": [
                chart("Lag", "From a bar's close until it was sealed.", {"lag": now("feed_lag_seconds")}, "s"),
                chart(
                    "Faults in the last hour",
                    "None of these becomes a number or an alert, but a lasting rise deserves a look.",
                    {
                        "failed requests": growth("feed_errors_total"),
                        "gaps": growth("feed_gaps_total"),
                        "revisions": growth("feed_revisions_total"),
                        "impossible candles": growth("feed_rejected_candles_total"),
                        "reconnections": growth("feed_reconnects_total"),
                        "outage bars": growth("outage_bars_total"),
                    },
                ),
                chart(
                    "Trades in the last hour",
                    "For a monitor on trades. Duplicates are harmless; overflow is loss.",
                    {
                        "used": growth("feed_trades_total"),
                        "dropped: {{reason}}": growth("feed_dropped_trades_total", by="reason"),
                    },
                ),
                chart(
                    "Lockstep's own notices",
                    "For configured receivers. Waiting notices are retried until they arrive.",
                    {
                        "waiting: {{receiver}}": now("delivery_pending", by="receiver"),
                        "failed in the last hour: {{receiver}}": growth("delivery_failures_total", by="receiver"),
                    },
                ),
            ],
        },
        period="2d",
    )
