"""The four signals, through a monitor."""

import json

import numpy as np
import pytest

from lockstep.monitor.monitor import Monitor
from lockstep.monitor.signals.watch import Episode, Rule, Watch
from lockstep.settings.signals import budget_interval
from lockstep.snapshot.record import to_json
from lockstep.times import DAY, HOUR, YEAR, from_datetime
from lockstep_core.shifts.budget import Tail
from lockstep_core.shifts.planting import closed_ranks, feedback_loop
from tests.support.markets import START, monitor_settings, panel_of

EVENT = 800
# The ICA is most of a bar's cost, and only its own signal needs a large one.
COUPLING = {"engines": ["coupling"], "coupling": {"ica_assets": 2}}


def calm(bars=960, size=20):
    random = np.random.default_rng(0)
    return 0.007 * (random.standard_normal((bars, 1)) + random.standard_normal((bars, size)))


def with_jump(returns):
    """Twice the scorecard's jump, so that no test rests on a lucky draw."""
    for _ in range(2):
        returns[EVENT : EVENT + 72] = closed_ranks(returns, EVENT, 72)
    return returns


def prices(returns, **pegged):
    closes = np.exp(np.vstack([np.zeros(returns.shape[1]), returns.cumsum(axis=0)]))
    return panel_of(np.column_stack([closes, *pegged.values()]), [f"A{at}" for at in range(len(closes.T))] + [*pegged])


def alerts_of(panel, **table):
    monitor = Monitor("test", monitor_settings(**COUPLING | table), panel.assets)
    return [alert for bar in panel for alert in monitor.step(bar).alerts]


def pages(panel, **table):
    return [alert for alert in alerts_of(panel, **table) if alert.severity != "info" and alert.state == "firing"]


def delay(alert):
    return (from_datetime(alert.time) - START) // HOUR - EVENT - 1


def test_a_jump_fires_with_its_reasons_and_resolves_under_one_id():
    alerts = alerts_of(prices(with_jump(calm())))
    fired, resolved = (alert for alert in alerts if alert.severity != "info")
    assert (fired.signal, fired.state, resolved.state, resolved.id) == ("coupling", "firing", "resolved", fired.id)
    assert 0 < delay(fired) <= 12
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


def test_the_assets_named_are_those_that_joined():
    returns = with_jump(calm())
    returns[:EVENT, 3] *= -1
    assert pages(prices(returns))[0].reasons["assets"][0] == "A3"


def test_a_volatility_step_fires_stress_and_neither_it_nor_its_end_fires_coupling():
    returns = calm()
    returns[EVENT : EVENT + 72] *= 4
    first, *rest = pages(prices(returns))
    assert {alert.signal for alert in (first, *rest)} == {"stress"}
    assert 0 < delay(first) <= 24
    assert first.reasons["before"] == pytest.approx(0.007 * (21 / 20 * 8_760) ** 0.5, rel=0.1)


def test_coupling_under_stress_is_critical():
    returns = calm()
    returns[EVENT : EVENT + 72] += 0.05 * np.random.default_rng(1).standard_normal((72, 1))
    first, second = pages(prices(returns))[:2]
    assert {first.signal, second.signal} == {"stress", "coupling"}
    assert (first.severity, second.severity) == ("warning", "critical")


def test_a_holdings_own_crash_is_stress_for_the_book_but_its_split_is_not():
    crash, split = calm(), calm()
    crash[EVENT, 5], split[EVENT, 5] = -0.3, np.log(0.5)
    [alert] = pages(prices(crash), holdings={"A5": 10, "A6": 1})
    assert (alert.reasons["of"], alert.reasons["assets"][0], delay(alert)) == ("book", "A5", 1)
    assert pages(prices(crash)) == pages(prices(split), holdings={"A5": 10, "A6": 1}) == []


@pytest.mark.parametrize(("drop", "fired"), [(0.001, 0), (0.05, 1)])
def test_a_book_of_stablecoins_pages_on_a_lost_peg_and_not_on_a_wobble(drop, fired):
    closes = 1 + 2e-5 * np.random.default_rng(0).standard_normal(831) - drop * (np.arange(831) > EVENT)
    assert len(pages(prices(calm(830), USDC=closes), holdings={"USDC": 1_000})) == fired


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
    panel = prices(with_jump(calm(900))[:850])
    spoil(panel.closes, fault)
    [alert] = pages(panel, holdings={"A0": 1, "A11": 1} if fault == "redenomination" else {})
    assert alert.signal == "coupling"
    assert 0 < delay(alert) <= 24


@pytest.mark.parametrize("size", [2, 3])
def test_a_redenomination_among_very_few_assets_does_not_page(size):
    panel = prices(calm(860, size))
    spoil(panel.closes, "redenomination")
    assert pages(panel) == []


def test_an_alert_resolves_even_if_its_assets_are_gone():
    panel = prices(with_jump(calm()))
    panel.closes[EVENT + 15 :, 1:] = np.nan
    resolved = [alert for alert in alerts_of(panel) if alert.severity != "info"][-1]
    assert (resolved.signal, resolved.state) == ("coupling", "resolved")
    assert "no longer be measured" in resolved.summary


@pytest.mark.parametrize(("other", "said"), [(1.04, True), (1.0, False)])
def test_an_alert_says_so_if_the_quote_has_lost_its_peg_and_not_if_a_reference_has(other, said):
    returns, after = with_jump(calm(900))[:850], np.arange(851) > EVENT
    panel = prices(returns, USDC=np.where(after, 1.03, 1.0001), FDUSD=np.where(after, other, 1), EUR=np.full(851, 1.1))
    [alert] = pages(panel)
    assert ("off its peg" in alert.summary) == said
    assert alert.reasons.get("off_peg") == ({"USDC": 1.03, "FDUSD": 1.04} if said else None)


def test_a_loop_is_named_in_the_order_of_its_links():
    returns = calm(1_150)
    returns[EVENT : EVENT + 336] = feedback_loop(returns, EVENT, 336, [2, 9, 5])
    alerts = [alert for alert in pages(prices(returns), engines=["networks"]) if delay(alert) > 0]
    assert alerts[-1].reasons["loop"] == ["A2", "A9", "A5"]
    assert "A2 → A9 → A5 → A2" in alerts[-1].summary
    assert min(alerts[-1].reasons["link_t_values"]) == alerts[-1].reasons["now"]


def test_a_new_and_stronger_subject_fires_over_an_old_one_but_no_subject_fires_twice():
    watch, rule = Watch(), Rule(Tail(1, 0.1), 0.001, 100, 1)
    assert watch.observe(0, 5, ["A"], rule) == "firing"
    watch.episode = Episode("id", 0, "warning", 0, [["A"]], 5)
    scores = [(6, ["A"]), (5.5, ["B"]), (7, ["B"])]
    assert [watch.observe(1, score, subject, rule) for score, subject in scores] == [None, None, "firing"]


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
    first = pages(panel, bar="1d")[0]
    assert (first.signal, first.reasons["budget"]) == ("stress", "1 in 500 bars")
    assert 1_200 < (from_datetime(first.time) - START) // DAY < 1_225


@pytest.mark.parametrize("text", ["0 a year", "monthly", "3.5", "-1 a day", "1 a fortnight"])
def test_a_bad_budget_is_refused_with_an_example(text):
    assert budget_interval(" Two  a YEAR") == YEAR / 2
    with pytest.raises(ValueError, match="one a month"):
        monitor_settings(signals={"stress": {"budget": text}})
