"""The 2021 panels, faults and all. WHOLE_PANELS=1 takes every bar and asset, and the suite a part."""

import os
from dataclasses import replace

import numpy as np
import pytest

from lockstep.files.read import read_files
from lockstep.monitor.measures import build_measures
from lockstep.monitor.monitor import Monitor
from lockstep.times import DAY, HOUR, format_time, from_datetime
from tests.support.markets import monitor_settings
from tests.support.outside import shared_data

WHOLE = bool(os.environ.get("WHOLE_PANELS"))
REDENOMINATED = ("COCOS", "SUN", "BTCST")


def fired(panel):
    """The alerts, and the close of the first bar after each outage."""
    monitor, alerts, resumed, down = Monitor("test", monitor_settings(), panel.assets), [], [], False
    for bar in panel:
        step = monitor.step(bar)
        alerts += [alert for alert in step.alerts if alert.state == "firing"]
        resumed += [bar.end] if down and not step.outage else []
        down = step.outage
    assert not [trouble for trouble in monitor.snapshot().unavailable.values() if trouble.state == "failed"]
    return alerts, resumed


@pytest.mark.parametrize("exchange", ["binance", "ftx"])
def test_no_redenomination_outage_or_listing_causes_an_alert(exchange):
    panel = read_files([shared_data(f"crypto_1h_2021_{exchange}_close.csv.gz")]).panel
    if not WHOLE:
        panel = panel[:2_200].select(sorted({*panel.assets[::15], *{*REDENOMINATED} & {*panel.assets}}))
    alerts, resumed = fired(panel)
    priced = ~np.isnan(panel.closes)
    # When each asset last began to trade, at its listing or after a halt of its own.
    began = priced[1:] & ~priced[:-1] & (priced[:-1].mean(axis=1, keepdims=True) > 0.1)
    print(f"{len(alerts)} alerts, {len(resumed)} outages, {began.sum()} listings and resumptions")
    assert alerts
    for alert in alerts:
        time = from_datetime(alert.time)
        print(format_time(time), alert.signal, alert.direction, alert.severity, alert.summary)
        assert not [end for end in resumed if 0 <= time - end <= 2 * HOUR]
        lately = began[(panel.ends[1:] > time - 7 * DAY) & (panel.ends[1:] <= time)].any(axis=0)
        assert not {asset for asset, new in zip(panel.assets, lately, strict=True) if new} & {*alert.reasons["assets"]}

    if exchange == "binance":
        mended = replace(panel, closes=panel.closes.copy())
        for asset in REDENOMINATED:
            closes = mended.closes[:, panel.assets.index(asset)]
            rows = np.flatnonzero(closes > 0)
            steps = np.diff(np.log10(closes[rows]))
            for at in np.flatnonzero((np.abs(steps) > 0.8) & (np.diff(rows) > 1)):
                closes[rows[at + 1] :] /= 10 ** steps[at].round()
        assert not np.array_equal(mended.closes, panel.closes, equal_nan=True)
        assert [alert.id for alert in fired(mended)[0]] == [alert.id for alert in alerts]


@pytest.mark.parametrize("filled", [False, True], ids=["empty", "filled with the last price"])
def test_five_coins_that_share_a_hole_gain_no_volatility_links(filled):
    panel = read_files([shared_data("crypto_1h_2021_binance_close.csv.gz")]).panel
    complete = np.isnan(panel.closes).sum(axis=0) <= 17
    panel = panel.select([asset for asset, whole in zip(panel.assets, complete, strict=True) if whole][:30])

    def links_among(five, closes):
        monitor = Monitor("test", monitor_settings(engines=["networks"]), panel.assets, build_measures)
        monitor.resume(replace(panel, closes=closes))
        network = monitor.snapshot().networks["rank_volatility"]
        places = [network.assets.index(asset) for asset in five]
        t_values = np.array(network.t_values, float)[np.ix_(places, places)]
        return np.count_nonzero(t_values[~np.eye(5, dtype=bool)] > 2.576)

    random, counts = np.random.default_rng(0), []
    for _ in range(10 if WHOLE else 3):
        five = random.choice(
            [asset for asset in panel.assets if asset not in monitor_settings().members.pegged], 5, False
        )
        columns, start = [panel.assets.index(asset) for asset in five], random.integers(1_000, 8_000)
        holed = panel.closes.copy()
        holed[start : start + 150, columns] = holed[start - 1, columns] if filled else np.nan
        counts.append((links_among(five, panel.closes), links_among(five, holed)))
    clean, with_hole = np.mean(counts, axis=0)
    print(f"of 20 possible links: {clean} clean, {with_hole} with the hole")
    # Taken as zeros, the hole gives about 15. The first few bars of a filled one cannot be told from a quiet spell.
    assert with_hole <= clean + (2 if filled else 1)
