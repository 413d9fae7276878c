"""Is the market falling, coupled or stressed now, against its history?"""

from grafana_foundation_sdk.builders import stat, timeseries
from grafana_foundation_sdk.models.dashboard import Dashboard

from deploy.grafana.generator.frame import board
from deploy.grafana.generator.panels import chart, number, state
from deploy.grafana.generator.queries import now, past, selector

_INDEX = "market_coupling_index"


def _signal(title: str, how_to_read: str, signal: str) -> stat.Panel:
    active = now("shift_active", f'signal="{signal}", direction="up"')
    ready = now("detector_ready", f'signal="{signal}"')
    states = {0: ("Not ready", "gray"), 1: ("Quiet", "green"), 2: ("Firing", "orange"), 3: ("Firing", "orange")}
    return state(title, how_to_read, f"2 * {active} + {ready}", states)


def _score(title: str, signal: str, unit: str = "none") -> timeseries.Panel:
    where = f'signal="{signal}", direction="up", subject=""'
    queries = {"score": past("shift_score", where), "fires above": past("shift_threshold", where)}
    return chart(
        title, "The alert fires when the score passes the line that its budget sets.", queries, unit, 12, guides=1
    )


def _usual(quantile: float) -> str:
    return f"quantile_over_time({quantile}, max({selector(_INDEX)})[90d:1h])"


def build() -> Dashboard:
    hourly = f"max({selector(_INDEX)})"
    rank = f"avg_over_time(({hourly} <= bool scalar(max({selector(_INDEX)} @ end())))[90d:1h])"
    return board(
        "Overview",
        {
            "Now": [
                _signal("Crash", "Fires when the market has fallen far from its recent high.", "crash"),
                _signal("Coupling", "Fires when assets suddenly move together.", "coupling"),
                _signal("Stress", "Fires when the market, or your book, is suddenly far more volatile.", "stress"),
                number("Market coupling", "0 is independent and 1 is moving as one.", {"index": now(_INDEX)}).decimals(
                    2
                ),
                number(
                    "Against 90 days",
                    "The share of the last 90 days' hours with coupling no higher than now.",
                    {"share": rank},
                    "percentunit",
                ).decimals(0),
                state(
                    "Data",
                    "No alert can fire while the data is stale.",
                    now("monitor_ready"),
                    {0: ("Stale", "red"), 1: ("Live", "green")},
                ),
                chart(
                    "Market coupling",
                    "How much of all movement is one common factor. The short window turns first; above the upper "
                    "dashed line is unusual.",
                    {
                        "full window": past(_INDEX),
                        "short window": past(f"{_INDEX}_short"),
                        "5th percentile of 90 days": _usual(0.05),
                        "95th percentile of 90 days": _usual(0.95),
                    },
                    width=24,
                    guides=2,
                ),
                chart(
                    "Correlation, and its forecast",
                    "The largest assets' mean correlation, and what was expected of the next 72 bars at each time. "
                    "Nine outcomes in ten should fall between the dashed lines.",
                    {
                        "expected": past("correlation_forecast"),
                        "last 168 bars": past("recent_correlation", 'bars="168"'),
                        "low": past("correlation_forecast_band", 'edge="low"'),
                        "high": past("correlation_forecast_band", 'edge="high"'),
                    },
                    width=24,
                    guides=2,
                ),
                _score("Fall from the recent high", "crash", "percentunit"),
                _score("Coupling signal", "coupling"),
                _score("Stress signal", "stress"),
                _score("Feedback loop signal", "cycles"),
            ],
            "Cross-checks": [
                chart(
                    "Other measures of coupling",
                    "These should follow the market index. If only the coarse one holds up, prices are out of step.",
                    {
                        "mean correlation": past("mean_correlation"),
                        "absorption, which outliers do not move": past("absorption_ratio"),
                        "market index on a coarser bar": past(f"{_INDEX}_coarse"),
                    },
                ),
                chart(
                    "ICA coupling index",
                    "Follows the most redundant few assets and not the whole market, so it informs and never pages.",
                    {
                        "the paper's": past("ica_coupling_index"),
                        "anchored": past("ica_coupling_index_anchored"),
                        "95% band, {{edge}}": past("coupling_band", 'band="ica"', by="edge"),
                    },
                    guides=1,
                ),
            ],
        },
    )
