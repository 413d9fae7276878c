"""The signals on real prices, against the least that they must achieve."""

from datetime import UTC, datetime

import numpy as np
import pytest

from lockstep.monitor.monitor import Monitor
from lockstep.scorecard.card import found_and_delay
from lockstep.scorecard.prices import ScoredPrices
from lockstep.scorecard.real import judge
from lockstep.times import from_datetime
from tests.calibration.figures import SIGNALS, held_out, pooled
from tests.calibration.fit import fit, shipped
from tests.support.markets import monitor_settings
from tests.support.signals import COUPLING
from tests.support.years import YEARS, month_panel, real_panel, year_panel


def notices_of(panel, **table):
    monitor = Monitor("test", monitor_settings(**COUPLING | table), panel.assets)
    alerts = [alert for bar in panel for alert in monitor.step(bar).alerts]
    assert monitor.failures() == {}
    return [alert for alert in alerts if alert.state == "firing" and alert.severity != "info"]


def during(panel, first, last):
    return panel.between(*(from_datetime(datetime.fromisoformat(day)) for day in (first, last)))


def test_the_shipped_constants_are_those_that_the_four_years_give():
    ours, fitted = shipped(), fit(YEARS)
    assert ours.weights == pytest.approx(fitted.weights, abs=0.001)
    assert ours[1:] == pytest.approx(fitted[1:], rel=0.02)


def test_each_year_is_scored_well_by_constants_fitted_on_the_others():
    cards, planted = zip(*(held_out(year, 1) for year in YEARS), strict=True)
    table = pooled(cards)
    coupling, together = table["coupling"], table["all signals"]
    assert coupling["notices"] <= 12
    assert coupling["borne_out"] >= 0.75
    assert coupling["found"] >= 0.65
    assert together["incidents"] <= 24
    assert together["notices"] <= 48
    assert together["caught"] >= 0.95
    assert together["ahead"] >= 0.38 > table["down 10% in 24 bars"]["ahead"]
    assert np.mean([card.forecast.error_ratio for card in cards]) <= 0.8
    assert np.mean([card.forecast.within_interval for card in cards]) == pytest.approx(0.9, abs=0.04)
    assert found_and_delay(sum(planted, ()))[0] >= 0.7
    great = [crash for card in cards for crash in card.crashes if crash.fall >= 0.25]
    assert len(great) == 9
    assert all("critical" in [notice.severity for notice in crash.notices] for crash in great)


def test_the_minute_crashes_of_may_2021_are_caught():
    card = judge(ScoredPrices(month_panel("2021-05"), monitor_settings(bar="1m")), SIGNALS)
    together = pooled([card], 365 / 7)["all signals"]
    assert (len(card.crashes), together["caught"]) == (10, 1)
    assert together["without_crash"] <= 2


def test_2022_as_a_desk_would_have_met_it():
    notices = notices_of(year_panel(2022, "LUNA", "FTT", "UST", "USDC", "BUSD"))

    def on(month, *days, signal="crash"):
        return [
            each for each in notices if each.time.month == month and each.time.day in days and each.signal == signal
        ]

    assert on(2, 24)
    assert on(6, 18)
    assert on(6, 11, 12)[0].time < datetime(2022, 6, 13, tzinfo=UTC)
    assert [each.severity for each in on(5, 12, signal="peg")] == ["warning", "critical"]
    for coin, event in (("LUNA", on(5, 10, 11, 12)), ("FTT", on(11, 8, 9))):
        assert len(event) >= 3
        assert event[-1].severity == "critical"
        assert all(coin in each.reasons["assets"][:2] for each in event)
        assert len({each.follows.thread for each in event[1:]}) == 1


def test_a_holdings_fall_on_4_august_2024_does_not_hide_the_crash_of_the_5th():
    panel = during(year_panel(2024), "2024-06-15", "2024-08-07")
    fallen = panel.select(panel.assets)
    fallen.closes[panel.times >= from_datetime(datetime(2024, 8, 4, 6, tzinfo=UTC)), panel.assets.index("UNI")] *= 0.75

    def of_the_fifth(notices):
        return [(each.signal, each.severity) for each in notices if each.subject == "market" and each.time.day == 5]

    notices = notices_of(fallen, holdings={"UNI": 1})
    assert "book" in [each.subject for each in notices if (each.time.month, each.time.day) == (8, 4)]
    assert ("crash", "critical") in of_the_fifth(notices)


@pytest.mark.parametrize("name", ["stocks_daily_us31_close", "fx_daily_fed_h10"])
def test_on_stocks_and_currencies_2008_is_critical_and_notices_are_rare(name):
    panel = real_panel(name)
    notices = notices_of(panel, bar="1d", quote="USD")
    autumn = [each for each in notices if (each.time.year, each.signal) == (2008, "crash") and each.time.month >= 8]
    assert "critical" in [each.severity for each in autumn]
    assert autumn[0].summary.startswith("The basket of currencies against USD" if "fx" in name else "The market")
    assert len(notices) <= 3 * len(panel) / 252
