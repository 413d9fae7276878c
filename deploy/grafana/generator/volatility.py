"""The volatility forecast beside its rivals, and what drives volatility."""

from grafana_foundation_sdk.models.dashboard import Dashboard

from deploy.grafana.generator.frame import board, selector_variable
from deploy.grafana.generator.panels import bars, chart, number
from deploy.grafana.generator.queries import now, past, selector

_ASSET, _SUBJECT = 'asset="$asset"', 'subject="$asset"'
_GMDH = f'{_ASSET}, model="gmdh"'
_DIRECTION = "{{source}} → {{target}}"


def build() -> Dashboard:
    loss = now("volatility_forecast_qlike", _ASSET, by="model")
    har = now("volatility_forecast_qlike", f'{_ASSET}, model="har"')
    return board(
        "Volatility",
        {
            "Forecast": [
                number(
                    "Last period",
                    "Percent a year, or an implied index's own units.",
                    {"last": now("volatility", _ASSET)},
                    width=6,
                ).decimals(1),
                number(
                    "Next period",
                    "The GMDH network's forecast.",
                    {"forecast": now("volatility_forecast", _GMDH)},
                    width=6,
                ).decimals(1),
                number(
                    "Period",
                    "How far ahead the forecast reaches.",
                    {"period": now("volatility_horizon_seconds", _ASSET)},
                    "s",
                    6,
                ),
                number(
                    "Outcomes inside the interval",
                    "It should be near the interval's level, 90% by default.",
                    {"coverage": now("volatility_interval_coverage", _ASSET)},
                    "percentunit",
                    6,
                ).decimals(0),
                chart(
                    "Volatility and its forecast",
                    "Each forecast is for the period that follows, so it should lead the measured line by one step.",
                    {
                        "measured": past("volatility", _ASSET),
                        "forecast": past("volatility_forecast", _GMDH),
                        "{{bound}}": past("volatility_forecast_bound", _ASSET, by="bound"),
                    },
                    width=24,
                    guides=1,
                ),
                bars(
                    "Past error, with HAR as 1",
                    "Out-of-sample QLIKE; lower is better. Trust gmdh only while it is near or under 1.",
                    {"{{model}}": f"sort({loss} / scalar({har}))"},
                ).min(0),
                bars(
                    "Rival forecasts",
                    "When they disagree widely, trust none of them.",
                    {"{{model}}": now("volatility_forecast", _ASSET, by="model")},
                ).min(0),
                bars(
                    "What the forecast rests on",
                    "How much its error rises without each input.",
                    {"{{input}}": f"sort_desc({now('volatility_input_importance', _ASSET, by='input')})"},
                    "percentunit",
                ),
            ],
            "What drives volatility": [
                bars(
                    "Generalized correlation",
                    "The share of the target's variance that the source explains on held-out data; about 0 on noise.",
                    {_DIRECTION: now("generalized_correlation_held_out", _SUBJECT, by="source, target")},
                    width=12,
                ),
                bars(
                    "Granger p-value",
                    "Under 0.05, the source's past adds to what the target's own past tells.",
                    {_DIRECTION: now("granger_gmc_p_value", _SUBJECT, by="source, target")},
                    width=12,
                )
                .min(0)
                .max(1),
            ],
        },
        variables=[selector_variable("asset", selector("volatility"))],
    )
