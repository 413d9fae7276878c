"""`crash` and `peg`, and the thread that an event's notices make."""

import json
from itertools import pairwise

import numpy as np
import pytest

from lockstep.monitor.monitor import Monitor
from lockstep.snapshot.record import to_json
from lockstep.times import DAY
from tests.support.markets import monitor_settings, panel_of
from tests.support.signals import COUPLING, EVENT, alerts_of, calm, delay, pages, prices


def sliding(fall, bars, returns=None):
    returns = calm(1_100) / 1.5 if returns is None else returns
    returns[EVENT : EVENT + bars] += np.log1p(-fall) / bars
    return returns


def of(signal, alerts):
    return [alert for alert in alerts if alert.signal == signal]


def index_of(panel):
    return np.append(1, (panel.closes[1:] / panel.closes[:-1]).mean(axis=1).cumprod())


def test_a_fall_is_told_as_one_thread_that_grows_graver_and_ends_with_the_level_reached():
    panel = prices(sliding(0.45, 30))
    alerts, index = alerts_of(panel), index_of(panel)
    notices = [alert for alert in alerts if alert.state == "firing" and alert.severity != "info" and delay(alert) < 60]
    assert notices[0].follows is None
    for earlier, later in pairwise(notices):
        assert (later.follows.id, later.follows.thread) == (earlier.id, notices[0].id)
    crashes = of("crash", notices)
    assert [alert.severity for alert in crashes[:2]] == ["warning", "critical"]
    assert 3 <= len(crashes) <= 6
    assert {alert.severity for alert in crashes[1:]} == {"critical"}
    for alert in crashes:
        now, span = EVENT + delay(alert), alert.reasons["bars"]
        assert alert.reasons["move"] == pytest.approx(index[now] / index[now - span] - 1)
        assert index[now - span] >= index[now - 48 : now].max()
        moves = panel.closes[now] / panel.closes[now - span] - 1
        assert alert.reasons["moves"] == pytest.approx({f"A{at}": moves[at] for at in moves.argsort()[:5]})
    *replaced, last = [alert for alert in of("crash", alerts) if alert.state == "resolved"]
    assert [alert.reasons["replaced_by"] for alert in replaced] == [alert.id for alert in crashes[1:]]
    began = EVENT + delay(crashes[0]) - crashes[0].reasons["bars"]
    assert f"It stands at {index[EVENT + delay(last)] / index[began] - 1:+.1%}" in last.summary


def test_a_fall_that_gets_no_worse_is_told_once_and_its_volatility_is_no_second_notice():
    returns = sliding(0.15, 4, calm(900) * np.where(np.arange(900)[:, np.newaxis] > EVENT - 100, 0.1, 1))
    alerts = alerts_of(prices(returns), signals={"coupling": {"enabled": False}, "ica_coupling": {"enabled": False}})
    fired = [(alert.signal, alert.severity) for alert in alerts if alert.state == "firing" and delay(alert) > 0]
    assert fired == [("crash", "warning"), ("stress", "info")]


def test_a_fall_during_an_outage_is_reported_whole():
    panel = prices(calm(830) / 10 + np.where(np.arange(830)[:, np.newaxis] == EVENT, np.log(0.7), 0))
    panel.closes[EVENT - 2 : EVENT + 4] = np.nan
    fired = [alert for alert in alerts_of(panel, holdings={"A1": 1}) if alert.state == "firing" and delay(alert) > 0]
    moves = {(alert.signal, alert.subject): alert.reasons["move"] for alert in fired if "move" in alert.reasons}
    assert moves == pytest.approx(
        dict.fromkeys([("crash", "market"), ("stress", "market"), ("stress", "book")], -0.3), abs=0.01
    )


@pytest.mark.parametrize("bars", [1, 12, 72, 200])
def test_one_coins_collapse_is_no_crash_and_delays_no_later_one(bars):
    returns = sliding(0.3, 10, calm(830))
    collapsed = returns.copy()
    collapsed[EVENT - 288 : EVENT - 288 + bars, 0] += np.log(1e-4) / bars
    first, without = (pages(prices(each))[0] for each in (collapsed, returns))
    assert 0 < delay(first) <= delay(without)


def test_a_collapsing_coin_is_named_though_it_is_not_among_the_largest_or_in_the_figure():
    returns = sliding(0.2, 10, calm(830))
    returns[EVENT - 5 : EVENT + 10, 7] -= 0.2
    alert = of("crash", pages(prices(returns)))[0]
    assert alert.reasons["assets"][0] == alert.reasons["left_out"][0] == "A7"
    assert "That leaves out A7" in alert.summary
    assert of("crash", pages(prices(returns), signals={"assets": 5}))[0].reasons["assets"][0] == "A7"


@pytest.mark.parametrize("size", [2, 3, 5, 20])
@pytest.mark.parametrize("factor", [0.001, 0.1, 0.5, 2, 10])
@pytest.mark.parametrize("lasting", [1, 60])
def test_a_bad_tick_or_a_split_raises_no_market_notice(size, factor, lasting):
    panel = prices(calm(330, size) / 2)
    panel.closes[270 : 270 + lasting, 0] *= factor
    assert pages(panel) == []


@pytest.mark.parametrize(("size", "spoilt"), [(5, 2), (9, 2), (20, 5), (20, 9)])
@pytest.mark.parametrize("lasting", [1, 60])
def test_nor_do_several_at_once(size, spoilt, lasting):
    panel = prices(calm(860, size) / 2)
    panel.closes[EVENT : EVENT + lasting, :spoilt] /= 10
    assert pages(panel) == []


@pytest.mark.parametrize("filled", [False, True])
@pytest.mark.parametrize("size", [2, 20])
def test_a_long_hole_in_nearly_all_prices_hides_no_later_crash(size, filled):
    panel = prices(sliding(0.3, 10, calm(830, size) / 2))
    panel.closes[500:540, 1:] = panel.closes[499, 1:] if filled else np.nan
    notices = pages(panel)
    assert min(map(delay, notices)) > 0
    assert of("crash", notices)[-1].severity == "critical"


@pytest.mark.parametrize(("left", "stale"), [(0.7, True), (0.25, False)])
def test_a_fall_behind_a_frozen_feed_or_too_deep_for_one_coin_is_still_a_fall(left, stale):
    panel = prices(calm(830) / 10, USDC=1 + 1e-4 * (np.arange(831) % 2))
    panel.closes[EVENT:, :20] *= left
    panel.closes[EVENT - 12 : EVENT, :20] = panel.closes[EVENT - 13, :20] if stale else np.nan
    assert of("crash", pages(panel))[0].reasons["move"] == pytest.approx(left - 1, abs=0.02)


@pytest.mark.parametrize(("wait", "severities"), [(10, []), (45, ["warning"])])
def test_a_dip_after_a_rebound_is_no_follow_up_and_a_later_one_is_judged_by_its_own_size(wait, severities):
    returns = calm(900) * np.where(np.arange(900)[:, np.newaxis] > EVENT - 100, 0.02, 1)
    returns[[EVENT, EVENT + 5, EVENT + 5 + wait]] += np.log([[0.5], [1.3], [0.85]])
    first, *later = of("crash", pages(prices(returns)))
    assert (first.severity, [alert.severity for alert in later]) == ("critical", severities)
    assert [alert.reasons["move"] for alert in later] == pytest.approx([-0.15] * len(later), abs=0.01)


def test_a_restart_within_a_crash_changes_nothing():
    panel, settings = prices(sliding(0.45, 30, calm(960))), monitor_settings(**COUPLING)
    first, second = (Monitor("test", settings, panel.assets) for _ in range(2))
    early = [alert for bar in panel[: EVENT + 15] for alert in first.step(bar).alerts]
    second.resume(panel[: EVENT + 15], json.loads(to_json(first.state())))
    assert to_json(second.snapshot().signals) == to_json(first.snapshot().signals)
    later = [alert for bar in panel[EVENT + 15 :] for alert in second.step(bar).alerts]
    assert to_json(early + later) == to_json(alerts_of(panel))


def test_currencies_are_priced_one_way_round_and_a_far_smaller_fall_is_a_crash():
    returns = sliding(0.08, 10, calm(830, 4) / 4) * [1, 1, -1, -1]
    panel = panel_of(prices(returns).closes, ["EURUSD", "GBPUSD", "USDJPY", "USDCHF"], DAY)
    alert = of("crash", pages(panel, bar="1d", quote="USD"))[-1]
    assert alert.summary.startswith("The basket of currencies against USD has fallen")
    assert {asset: move > 0 for asset, move in alert.reasons["moves"].items()} == {
        asset: asset.startswith("USD") for asset in panel.assets
    }


def peg_alerts(quote="USDT", **references):
    """Each reference stands at its given prices from bar 100 on, and then at par again."""
    closes = {name: np.concatenate([np.ones(100), each, np.ones(41 - len(each))]) for name, each in references.items()}
    return of("peg", alerts_of(prices(calm(140, 3), **closes), quote=quote))


def test_the_quotes_lost_peg_is_a_notice_that_grows_with_the_gap_though_another_coin_is_collapsing():
    path = [1.004, 1.02, 1.025, 1.05, 1.04]
    warning, replaced, critical, ended = peg_alerts(USDC=path, BUSD=path, TUSD=path, DAI=[0.5] * 5)
    assert (warning.severity, critical.severity, critical.subject) == ("warning", "critical", "USDT")
    assert critical.follows.id == replaced.id == warning.id
    assert "USDT is worth 0.952" in critical.summary
    assert critical.reasons["assets"] == ["USDC", "BUSD", "TUSD"]
    assert (ended.state, ended.summary.split(":")[0]) == ("resolved", "USDT is back at its peg")


@pytest.mark.parametrize(
    ("references", "fired"),
    [
        ({"USDC": [1.05, 1.05]}, True),
        ({"USDC": [1.05]}, False),
        ({"USDC": [0.88, 0.88]}, False),
        ({"USDC": [0.88, 0.88], "FDUSD": [1.0]}, False),
        ({"USDC": [1.2], "FDUSD": [1.0]}, False),
        ({"USDC": [0.97], "FDUSD": [0.97]}, True),
        ({"USDC": [1.05, 1.05], "quote": "USD"}, False),
    ],
)
def test_one_coins_own_trouble_or_bad_tick_is_not_the_quotes(references, fired):
    assert bool(peg_alerts(**references)) == fired


def test_a_peg_that_stays_lost_stays_firing():
    closes = np.where(np.arange(401) < 100, 1.0, 1.08)
    assert [alert.state for alert in of("peg", alerts_of(prices(calm(400, 3), USDC=closes, DAI=closes)))] == ["firing"]
