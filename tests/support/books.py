"""The books on which the risk forecast is judged, and how it is scored."""

import numpy as np
import pandas as pd

from lockstep.monitor.measures.book import book_measures
from lockstep.monitor.monitor import Monitor
from lockstep.monitor.signals.holding.alerter import HoldingAlerter
from lockstep.monitor.signals.loss import LossAlerter
from lockstep.monitor.signals.thread import Thread
from tests.support.markets import monitor_settings, panel_of
from tests.support.years import year_panel

WARM_UP, DAY_BARS = 2_160, 24


def closes_of(year):
    """Without the rows that the exchange has no bar for."""
    closes = year_panel(year).closes
    return closes[~np.isnan(closes).all(axis=1)]


def simple_returns(closes):
    return closes[1:] / closes[:-1] - 1


def six_books(size, seed):
    """`[book][asset]`: equal parts, BTC and ETH, the others against BTC, and three at random. Each has gross 1."""
    books = np.vstack([np.ones(size), np.arange(size) < 2, np.where(np.arange(size), 1, 1 - size)])
    books = np.vstack([books, np.random.default_rng(seed).standard_normal((3, size))])
    return books / np.abs(books).sum(axis=1, keepdims=True)


def losses_of(closes, books):
    """`[bar][book]`, over the day that follows each judged bar. The first has `WARM_UP` returns behind it."""
    return (1 - closes[WARM_UP + DAY_BARS :] / closes[WARM_UP:-DAY_BARS]) @ books.T


def judged(forecasts):
    """Of a forecast made after each return, those that `losses_of` has an outcome for."""
    return forecasts[WARM_UP - 1 : -DAY_BARS]


def quantile_loss(losses, limits, level=0.99):
    return ((losses - limits) * (level - (losses <= limits))).mean(axis=0)


def risk_metrics(returns, books):
    """The 99% figure of a normal whose variance decays by 0.94 a day."""
    variances = pd.DataFrame((returns @ books.T) ** 2).ewm(alpha=1 - 0.94 ** (1 / DAY_BARS)).mean().to_numpy()
    return 2.3263 * np.sqrt(DAY_BARS * variances)


def book_only(members):
    """The book and its own two signals, which is far quicker than a whole monitor."""
    market = members.market
    alerters = [LossAlerter(market, market.ledger, Thread()), HoldingAlerter(market, market.ledger)]
    return [*book_measures(members), *alerters]


def book_monitor(assets, holdings, **table):
    return Monitor("test", monitor_settings(holdings=holdings, **table), assets, book_only)


def run_book(panel, holdings, **table):
    """The monitor at the end, its history with a row for each bar, and its alerts."""
    monitor = book_monitor(panel.assets, holdings, **table)
    steps = [monitor.step(bar) for bar in panel]
    assert not monitor.failures()
    return monitor, pd.DataFrame([step.readings for step in steps]), [alert for step in steps for alert in step.alerts]


def notices(alerts, signal):
    return [each for each in alerts if (each.signal, each.state) == (signal, "firing") and each.severity != "info"]


def plain_worth(closes, units, cash=0.0):
    """Net value and drawdown, as a user would check them."""
    value = pd.DataFrame(closes).ffill() @ np.asarray(units, float) + cash
    return value, (1 - value / value.rolling(721, min_periods=1).max()).where(value > 0)


def quiet_panel(bars=260, assets=("BTC", "ETH", "SOL", "XRP", "ADA", "DOT")):
    """Every price starts at 100, and moves by a twentieth of a percent a bar."""
    returns = np.random.default_rng(0).normal(0, 0.0005, (bars, len(assets)))
    return panel_of(100 * np.exp(returns.cumsum(axis=0)), assets)
