"""The book's signals and its worth, over whole years of real prices."""

import numpy as np
import pandas as pd

from lockstep.times import from_datetime
from tests.support.books import notices, plain_worth, run_book
from tests.support.years import real_panel, year_panel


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


def differences(panel, seed):
    """For a random long-short book: the bars whose value or drawdown is not pandas', and those of them on which no
    notice of a new price level had been sent.
    """
    panel = panel.from_first_price()
    traded = (pd.DataFrame(panel.closes).ffill().diff() != 0).any(axis=1).to_numpy()
    units = np.random.default_rng(seed).normal(0, 1_000, len(panel.assets)) / panel.closes[0]
    _, history, alerts = run_book(panel, {**dict(zip(panel.assets, units, strict=True)), "USDT": 10_000})
    plain = np.transpose(plain_worth(panel.closes[traded], units, 10_000))
    found = history[["book_value", "book_drawdown"]][traded]
    differing = panel.ends[traded][~np.isclose(found, plain, 1e-10, 1e-10, equal_nan=True).all(axis=1)]
    told = [from_datetime(each.time) for each in notices(alerts, "holding") if each.reasons["kind"] == "new_level"]
    return len(differing), int((differing < min(told, default=np.inf)).sum())


def random_books(year, count=5):
    """`differences` for books of 12 coins with unbroken prices, and for one with the coins that have holes."""
    panel = real_panel(f"crypto_1h_{year}_binance_close")
    priced = ~np.isnan(panel.closes[~np.isnan(panel.closes).all(axis=1)])
    names, whole = np.array(panel.assets), priced.all(axis=0)
    chosen = [np.random.default_rng(seed).choice(names[whole], 12, False).tolist() for seed in range(count)]
    broken = names[priced[0] & ~whole].tolist()
    chosen.append(broken + names[whole][: len(broken) + 3].tolist())
    return [differences(panel.select(assets), seed) for seed, assets in enumerate(chosen)]
