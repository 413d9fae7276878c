"""The book's signals on long books of each year's 20 large coins."""

import numpy as np
import pandas as pd

from lockstep.times import from_datetime
from tests.support.books import notices, run_book
from tests.support.years import year_panel


def incidents(alerts, signal):
    """Notices that took no other's place."""
    replaced = {alert.reasons.get("replaced_by") for alert in alerts}
    return [alert for alert in notices(alerts, signal) if alert.id not in replaced]


def unnamed_falls(panel, alerts):
    """Each bar and coin with a day's fall of 25% beyond the median coin's, and those that no notice was firing for."""
    closes = pd.DataFrame(panel.closes, panel.ends, panel.assets).ffill()
    moves = closes / closes.shift(24)
    median = moves.median(axis=1)
    beyond = (moves.sub(median, axis=0) <= -0.25) | (moves.div(median, axis=0) <= 0.75)
    falls = [(closes.index[row], panel.assets[column]) for row, column in np.argwhere(beyond & (moves < 1))]
    ends = {alert.id: from_datetime(alert.time) for alert in alerts if alert.state == "resolved"}
    spells = [
        (a.reasons["assets"][0], from_datetime(a.time), ends.get(a.id, np.inf)) for a in notices(alerts, "holding")
    ]
    return falls, [
        (time, coin) for time, coin in falls if not any(coin == one and on <= time < off for one, on, off in spells)
    ]


def long_book(year):
    panel = year_panel(year)
    return panel, run_book(panel, dict(zip(panel.assets, 1_000 / panel.closes[0], strict=True)))[2]


def record(year):
    panel, alerts = long_book(year)
    falls, unnamed = unnamed_falls(panel, alerts)
    counts = {
        f"{signal} {kind.__name__}": len(kind(alerts, signal))
        for signal in ("holding", "loss")
        for kind in (incidents, notices)
    }
    return counts | {"bars of such falls": len(falls), "unnamed": len(unnamed)}
