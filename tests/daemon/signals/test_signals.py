"""`coupling`, `stress`, `cycles` and `ica_coupling`, through a monitor."""

import json

import numpy as np
import pytest

from lockstep.monitor.monitor import Monitor
from lockstep.settings.signals import budget_interval
from lockstep.snapshot.record import to_json
from lockstep.times import DAY, MINUTE, YEAR, format_time, from_datetime
from lockstep_core.shifts.planting import feedback_loop
from tests.support.markets import START, monitor_settings, panel_of
from tests.support.signals import COUPLING, EVENT, alerts_of, calm, delay, pages, prices, with_jump

ONLY_THE_MARKETS = {"loss": {"enabled": False}, "holding": {"enabled": False}}

NO_CRASH = {"crash": {"enabled": False}}


def test_a_jump_fires_with_its_reasons_and_resolves_under_one_id():
    alerts = alerts_of(prices(with_jump(calm())))
    fired, resolved = (alert for alert in alerts if alert.severity != "info")
    assert (fired.signal, fired.state, resolved.state, resolved.id) == ("coupling", "firing", "resolved", fired.id)
    assert 0 < delay(fired) <= 24
    assert from_datetime(resolved.time) - from_datetime(fired.time) >= DAY
    assert fired.summary.startswith("Assets are moving together")
    assert fired.link == f"/#alert={fired.id}"
    reasons = fired.reasons
    recent = with_jump(calm())[: EVENT + delay(fired)][-reasons["bars"] :]
    unit = recent / np.linalg.norm(recent, axis=0)
    assert reasons["now"] == pytest.approx((unit.T @ unit)[np.triu_indices(20, 1)].mean())
    assert reasons["before"] == pytest.approx(0.5, abs=0.08)
    assert reasons["percentile"] > 90
    assert reasons["score"] > reasons["threshold"]
    assert reasons["data"]["assets_measured"] == 20
    assert "off_peg" not in reasons
    assert reasons["before"] < reasons["forecast"]["expected"] < reasons["now"]
    assert f"Expect {reasons['forecast']['expected']:.2f}" in fired.summary
    moves = recent.sum(axis=0)
    largest = np.argsort(-np.abs(moves))[:5]
    assert reasons["assets"] == list(reasons["moves"]) == [f"A{at}" for at in largest]
    assert list(reasons["moves"].values()) == pytest.approx(np.expm1(moves[largest]))


def test_it_names_those_that_joined():
    returns = with_jump(calm())
    returns[:EVENT, 3] *= -1
    assert pages(prices(returns))[0].reasons["joined"][0] == "A3"


def test_a_volatility_step_fires_stress_and_neither_it_nor_its_end_fires_coupling():
    returns = calm()
    returns[EVENT : EVENT + 72] *= 4
    first, *rest = pages(prices(returns), signals=NO_CRASH)
    assert {alert.signal for alert in (first, *rest)} == {"stress"}
    assert 0 < delay(first) <= 24
    assert first.reasons["before"] == pytest.approx(0.007 * (21 / 20 * 8_760) ** 0.5, rel=0.1)


@pytest.mark.parametrize(("times", "severity"), [(5, "warning"), (12, "critical")])
def test_the_severity_of_stress_follows_its_size(times, severity):
    returns = calm(830)
    returns[EVENT : EVENT + 6] += 0.007 * times * np.array([[1, -1, 1, -1, 1, -1]]).T
    alerts = pages(prices(returns), signals=NO_CRASH)
    assert [alert.severity for alert in alerts if alert.signal == "stress"][-1] == severity


def test_stress_speaks_again_when_it_has_doubled():
    returns = calm(840)
    for start, size in ((EVENT, 0.07), (EVENT + 12, 0.25)):
        returns[start : start + 6] += size * np.array([[1, -1, 1, -1, 1, -1]]).T
    alerts = [alert for alert in pages(prices(returns), signals=NO_CRASH) if alert.signal == "stress"]
    first, second = [alert for alert in alerts if alert.severity == "critical"]
    assert second.reasons["score"] > first.reasons["score"] + np.log(2)


def test_stress_in_small_moves_is_never_critical():
    returns = calm(840) / 20
    returns[EVENT : EVENT + 16] += 0.0035 * np.array([[1, -1] * 8]).T
    monitor = Monitor("test", monitor_settings(**COUPLING, bar="1m"), (panel := prices(returns)).assets)
    steps = [monitor.step(bar) for bar in panel_of(panel.closes, panel.assets, MINUTE)]
    assert max(step.readings.get("stress_score", 0) for step in steps) > np.log(8)
    assert {alert.severity for step in steps for alert in step.alerts if alert.signal == "stress"} == {"warning"}


def test_the_books_alarm_does_not_hide_the_markets_and_each_resolves_against_its_own_past():
    returns = calm()
    returns[EVENT, 5] = np.log(0.75)
    returns[EVENT + 12 : EVENT + 18] += 0.035 * np.array([[1, -1, 1, -1, 1, -1]]).T
    alerts = [alert for alert in alerts_of(prices(returns), holdings={"A5": 1}) if alert.signal == "stress"]
    fired = {alert.subject: alert for alert in reversed(alerts) if alert.state == "firing"}
    assert (delay(fired["book"]), fired["market"].severity) == (1, "warning")
    assert 12 < delay(fired["market"]) <= 18
    assert fired["book"].reasons["move"] == pytest.approx(np.expm1(returns[EVENT - 5 : EVENT + 1, 5].sum()))
    ended = {alert.subject: alert.reasons for alert in alerts if alert.state == "resolved"}
    for subject in ("book", "market"):
        assert ended[subject]["measure"] == f"the {subject}'s yearly volatility"
        assert ended[subject]["before"] == fired[subject].reasons["before"]


def test_a_holdings_own_crash_is_stress_for_the_book_which_pages_unless_its_loss_has():
    crash, book = calm(830), {"A5": 10, "A6": 1}
    crash[EVENT, 5] = np.log(0.1)
    [alert] = pages(prices(crash), holdings=book, signals=ONLY_THE_MARKETS)
    assert (alert.reasons["of"], alert.reasons["assets"][0], delay(alert)) == ("book", "A5", 1)
    values = prices(crash).closes[:, 5:7] @ [10, 1]
    assert alert.reasons["move"] == pytest.approx(values[EVENT + 1] / values[EVENT - 5] - 1)
    assert [each.signal for each in pages(prices(crash), holdings=book) if delay(each) > 0] == ["loss", "holding"]


@pytest.mark.parametrize(("drop", "fired"), [(0.001, []), (0.04, ["loss", "holding"])])
def test_a_book_of_stablecoins_pages_on_a_lost_peg_and_not_on_a_wobble(drop, fired):
    closes = 1 + 2e-5 * np.random.default_rng(0).standard_normal(831) - drop * (np.arange(831) > EVENT)
    assert [alert.signal for alert in pages(prices(calm(830), USDC=closes), holdings={"USDC": 1_000})] == fired


def test_a_coupling_notice_says_what_it_costs_the_book():
    panel, book = prices(with_jump(calm(900))[:860] / 2), {f"A{at}": 100 for at in range(10)}
    [alert] = pages(panel, holdings=book, signals=ONLY_THE_MARKETS)
    cost = alert.reasons["book"]
    assert f"value at risk for a day is {cost['var']:.2f} USDT" in alert.summary
    assert cost["var"] > 1.05 * cost["var_ordinary_days"] > 0


def test_a_guess_at_a_silent_holdings_fall_is_no_stress():
    crash = calm(830)
    crash[EVENT] = np.log(0.7)
    panel = prices(crash)
    panel.closes[EVENT - 2 :, 5] = np.nan
    assert [
        each.signal for each in pages(panel, holdings={"A5": 1}) if each.subject != "market" and delay(each) > 0
    ] == ["holding"]


def test_to_buy_what_has_just_crashed_is_no_stress():
    crash = calm(830)
    crash[EVENT, 5] = np.log(0.5)
    panel = prices(crash)
    book = {"2020-01-01": {"A6": 1}, format_time(panel.times[EVENT + 2]): {"A5": 100, "A6": 1}}
    assert [alert for alert in alerts_of(panel, holdings=book) if delay(alert) > 0 and alert.subject != "market"] == []


def spoil(closes, fault):
    at = EVENT - 30
    match fault:
        case "redenomination":
            closes[at:, 0] *= 1_000
        case "bad ticks":
            closes[at, :2] /= 100
        case "delisting":
            closes[at:, :3] = np.nan
        case "hole":
            closes[at : at + 12, :4] = np.nan
        case "outage":
            closes[at - 30 : at] = np.nan
        case "listing":
            closes[: at - 715, :3] = np.nan
        case "stale prices":
            closes[at - 40 : at, :11] = closes[at - 41, :11]


@pytest.mark.parametrize(
    "fault", ["redenomination", "bad ticks", "delisting", "hole", "outage", "listing", "stale prices"]
)
def test_bad_data_neither_pages_nor_blinds(fault):
    panel = prices(with_jump(calm(900))[:860] / 2)
    spoil(panel.closes, fault)
    [alert] = pages(panel, holdings={"A0": 1, "A11": -1}, signals=ONLY_THE_MARKETS)
    assert alert.signal == "coupling"
    assert 0 < delay(alert) <= 36


@pytest.mark.parametrize("size", [2, 3])
def test_a_redenomination_among_very_few_assets_does_not_page(size):
    panel = prices(calm(860, size) / 2)
    spoil(panel.closes, "redenomination")
    assert pages(panel) == []


def test_an_alert_resolves_even_if_its_assets_are_gone():
    panel = prices(with_jump(calm()))
    panel.closes[EVENT + 30 :, 1:] = np.nan
    resolved = [alert for alert in alerts_of(panel) if alert.severity != "info"][-1]
    assert (resolved.signal, resolved.state) == ("coupling", "resolved")
    assert "no longer be measured" in resolved.summary


@pytest.mark.parametrize(("other", "said"), [(1.04, True), (1.0, False)])
def test_an_alert_says_so_if_the_quote_has_lost_its_peg_and_not_if_a_reference_has(other, said):
    returns, after = with_jump(calm(900))[:850], np.arange(851) > EVENT
    panel = prices(returns, USDC=np.where(after, 1.03, 1.0001), FDUSD=np.where(after, other, 1), EUR=np.full(851, 1.1))
    [alert] = pages(panel, signals={"peg": {"enabled": False}})
    assert ("off its peg" in alert.summary) == said
    assert alert.reasons.get("off_peg") == ({"USDC": 1.03, "FDUSD": 1.04} if said else None)


def test_a_loop_is_named_in_the_order_of_its_links():
    returns = calm(1_150)
    returns[EVENT : EVENT + 336] = feedback_loop(returns, EVENT, 336, [2, 9, 5])
    alerts = [
        alert for alert in pages(prices(returns), engines=["networks"], holdings={"A9": 1}) if alert.signal == "cycles"
    ]
    assert alerts[-1].reasons["loop"] == ["A2", "A9", "A5"]
    assert "A2 → A9 → A5 → A2" in alerts[-1].summary
    assert min(alerts[-1].reasons["link_t_values"]) == alerts[-1].reasons["now"]


def test_a_loop_is_only_a_record_unless_it_is_held_and_a_stronger_one_does_not_hide_it():
    returns = calm(1_150)
    returns[EVENT - 100 : EVENT + 336] = feedback_loop(returns, EVENT - 100, 436, [2, 9], 2.0)
    returns[EVENT : EVENT + 336] = feedback_loop(returns, EVENT, 336, [4, 7])

    def loops(**table):
        alerts = alerts_of(prices(returns), engines=["networks"], **table)
        fired = [alert for alert in alerts if (alert.signal, alert.state) == ("cycles", "firing")]
        return [(set(alert.reasons["loop"]), alert.severity) for alert in fired if delay(alert) > -100]

    assert loops() == [({"A2", "A9"}, "info")]
    assert loops(holdings={"A7": -1}) == [({"A2", "A9"}, "info"), ({"A4", "A7"}, "warning")]


def test_the_ica_signal_records_a_shift_of_the_index_but_not_a_change_of_members():
    returns = 0.01 * np.random.default_rng(0).standard_t(4, (900, 4))
    left = prices(returns + np.outer(returns[:, 2], [0, 0, 0, 2]))
    left.closes[EVENT:, 3] = np.nan
    returns[EVENT:, 1] += 6 * returns[EVENT:, 0]

    def shifts(panel):
        found = alerts_of(panel, coupling={"ica_assets": 4})
        return [alert for alert in found if alert.signal == "ica_coupling" and delay(alert) > 0]

    assert shifts(left) == []
    assert {alert.severity for alert in shifts(prices(returns))} == {"info"}


def test_a_restart_inside_an_alert_changes_nothing_and_nothing_later_changes_the_past():
    returns = with_jump(calm())
    returns[EVENT + 20 : EVENT + 60] *= 5
    panel, settings = prices(returns), monitor_settings(**COUPLING)
    first = Monitor("test", settings, panel.assets)
    early = [alert for bar in panel[: EVENT + 30] for alert in first.step(bar).alerts]
    assert first.snapshot().signals["coupling"].alarms["up"].active
    second = Monitor("test", settings, panel.assets)
    second.resume(panel[: EVENT + 30], json.loads(to_json(first.state())))
    later = [alert for bar in panel[EVENT + 30 :] for alert in second.step(bar).alerts]
    assert to_json(early + later) == to_json(alerts_of(panel))


def test_a_smaller_budget_raises_the_threshold():
    def threshold(budget):
        monitor = Monitor("test", monitor_settings(**COUPLING, signals={"coupling": {"budget": budget}}), ["A", "B"])
        monitor.resume(prices(calm(30, 2)))
        return monitor.snapshot().signals["coupling"].alarms["up"].threshold

    assert threshold("one a year") > threshold("one a month") == threshold("12 per year") > threshold("1 a week")


def test_on_daily_bars_the_default_budget_still_gives_a_real_threshold():
    panel = panel_of(prices(calm(1_500)).closes, bar=DAY)
    panel.closes[1_200:] = panel.closes[1_200] * (panel.closes[1_200:] / panel.closes[1_200]) ** 4
    first = pages(panel, bar="1d", signals=NO_CRASH)[0]
    assert (first.signal, first.reasons["budget"]) == ("stress", "1 in 500 bars")
    assert 1_200 < (from_datetime(first.time) - START) // DAY < 1_225


@pytest.mark.parametrize("text", ["0 a year", "monthly", "3.5", "-1 a day", "1 a fortnight"])
def test_a_bad_budget_is_refused_with_an_example(text):
    assert budget_interval(" Two  a YEAR") == YEAR / 2
    with pytest.raises(ValueError, match="one a month"):
        monitor_settings(signals={"stress": {"budget": text}})
