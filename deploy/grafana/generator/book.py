"""What is the book worth, and what might it lose?"""

from grafana_foundation_sdk.builders import stat
from grafana_foundation_sdk.models.common import BigValueTextMode
from grafana_foundation_sdk.models.dashboard import Dashboard

from deploy.grafana.generator.frame import board
from deploy.grafana.generator.panels import bars, chart, listing, number, state
from deploy.grafana.generator.queries import now, past

_AT_99, _AT_95 = 'level="0.99"', 'level="0.95"'
_MONEY = "locale"


def _in_currency(query: str) -> dict[str, str]:
    return {"{{currency}}": f"{query} * on () group_left (currency) {now('book_info', by='currency')}"}


def _by_asset(metric: str, where: str = "") -> str:
    return f"sort_desc({now(metric, where, 'asset')})"


def _amount(title: str, how_to_read: str, metric: str, where: str = "") -> stat.Panel:
    panel = number(title, how_to_read, _in_currency(now(metric, where)), _MONEY)
    return panel.text_mode(BigValueTextMode.VALUE_AND_NAME)


def build() -> Dashboard:
    holding, loss, days = 'signal="holding"', 'signal="loss"', past("book_backtest_forecasts")
    active = now("shift_active", holding, "subject")
    firing = f"sort_desc({now('shift_severity', holding, 'subject')} * {active} or {active})"
    return board(
        "Book",
        {
            "Worth (needs holdings in the config)": [
                _amount("Net value", "Positions other than perpetuals, cash, and perpetuals' profit.", "book_value"),
                _amount("Day's profit", "A change of holdings is no profit.", "book_profit", 'over="day"'),
                _amount("Week's profit", "A change of holdings is no profit.", "book_profit", 'over="week"'),
                number(
                    "Drawdown",
                    "How far net value is below its high in the window.",
                    {"drawdown": now("book_drawdown_ratio")},
                    "percentunit",
                ).decimals(1),
                _amount("Value at risk", "The loss that one day in a hundred should exceed.", "book_var", _AT_99),
                state(
                    "Inputs",
                    "Whether the holdings file was read, and every holding has a present price.",
                    f"2 * {now('holdings_file_broken')} + sgn({now('book_old_prices')} + {now('book_missing_assets')})",
                    {0: ("Current", "green"), 1: ("Price lacking", "orange")}
                    | dict.fromkeys((2, 3), ("File broken", "red")),
                ),
                chart("Net value over time", "In the quote currency.", {"net value": past("book_value")}, _MONEY),
                chart(
                    "Loss within a day",
                    "From the last day's high, as a share of net value. The alert fires above the dashed line.",
                    {"loss": past("shift_score", loss), "fires above": past("shift_threshold", loss)},
                    "percentunit",
                    guides=1,
                ),
                chart(
                    "Exposure and cash",
                    "In the quote currency. Perpetuals count at their notional.",
                    {"{{side}}": past("book_exposure", by="side"), "cash": past("book_cash")},
                    _MONEY,
                ),
                chart(
                    "Drawdown and volatility",
                    "As shares of net value. Volatility is over a year.",
                    {"drawdown": past("book_drawdown_ratio"), "volatility": past("book_volatility_ratio")},
                    "percentunit",
                ),
            ],
            "Positions": [
                listing(
                    "Exposure",
                    "Units times price, in the quote currency.",
                    _by_asset("book_position_value"),
                    "value",
                    6,
                ),
                listing(
                    "Profit over a day",
                    "In the quote currency.",
                    _by_asset("book_position_profit", 'over="day"'),
                    "profit",
                    6,
                ),
                listing(
                    "Part of the value at risk",
                    "In the quote currency. The parts add up to the 99% figure, and a hedge's is negative.",
                    _by_asset("book_position_var"),
                    "at risk",
                    6,
                ),
                listing("Alerts", "Each holding's: 0 is none, 1 info, 2 a warning and 3 critical.", firing, "level", 3),
                listing(
                    "Age of prices",
                    "Hours since a holding had a usable price. The book keeps the last.",
                    f"{_by_asset('book_price_age_seconds')} / 3600",
                    "hours",
                    3,
                ),
            ],
            "Risk over the next day": [
                chart(
                    "Value at risk and expected shortfall",
                    "In the quote currency. The shortfall is the mean loss on the days that pass the value at risk.",
                    {
                        "value at risk, {{level}}": past("book_var", by="level"),
                        "shortfall, {{level}}": past("book_expected_shortfall", by="level"),
                    },
                    _MONEY,
                    guides=1,
                ),
                chart(
                    "What coupling costs",
                    "The 99% figure in the quote currency, and what it would be at the same volatility with other "
                    "correlations.",
                    {
                        "now": past("book_var", _AT_99),
                        "on ordinary days": past("book_var_ordinary_correlations"),
                        "on the worst days": past("book_var_worst_correlations"),
                    },
                    _MONEY,
                    guides=2,
                ),
                chart(
                    "Backtest",
                    "The share of days on which the loss passed each figure. It should be near 1% and 5%.",
                    {
                        f"past the {name} figure": f"{past('book_backtest_breaches', level)} / {days}"
                        for name, level in (("99%", _AT_99), ("95%", _AT_95))
                    },
                    "percentunit",
                ),
                chart(
                    "Independent bets",
                    "Falls towards 1 as your holdings start to move as one, or as one outweighs the rest.",
                    {"bets": past("book_effective_bets")},
                ),
            ],
            "The hedge, and what if": [
                chart(
                    "The book's beta",
                    "Net value's move for each 1 of BTC's or the market's. A hedge works if it stays near 0 on the "
                    "worst days too.",
                    {"{{to}}, {{days}} days": past("book_beta", by="to, days")},
                ),
                listing(
                    "Each holding's beta",
                    "To BTC and to the market, on ordinary days and on the worst.",
                    now("book_position_beta", by="asset, to, days"),
                    "beta",
                    12,
                ),
                bars(
                    "What if",
                    "Profit in the quote currency after each move, with the other assets following.",
                    {"{{shock}}": now("book_what_if_profit", by="shock")},
                    _MONEY,
                    12,
                ),
                bars(
                    "Through past falls",
                    "Today's positions' profit, in the quote currency, in the market's deepest falls.",
                    {"{{began}}": now("book_past_fall_profit", by="began")},
                    _MONEY,
                    12,
                ),
            ],
        },
    )
