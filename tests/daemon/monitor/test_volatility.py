from dataclasses import replace

import numpy as np
import pytest

from lockstep.monitor.market import Market
from lockstep.monitor.measures import build_measures
from lockstep.monitor.measures.periods import horizon_of
from lockstep.monitor.measures.targets import choose_targets
from lockstep.monitor.monitor import Monitor
from lockstep.times import DAY, HOUR, MINUTE, from_datetime
from lockstep.web.metrics import nonlinear
from lockstep_core.simulate.clustered import garch_returns, volatility_levels
from tests.support.markets import START, monitor_settings, panel_of


def prices(bars, assets=("BTC", "SOL"), bar=HOUR):
    return panel_of(np.exp(0.01 * garch_returns(bars, len(assets), np.random.default_rng(0)).cumsum(0)), assets, bar)


def resumed(panel, bar="1h", **table):
    settings = monitor_settings(engines=["nonlinear"], bar=bar, nonlinear=table)
    monitor = Monitor("test", settings, panel.assets, build_measures)
    monitor.resume(panel)
    monitor.run_slow_jobs()
    return monitor


def test_the_target_is_the_last_complete_utc_day_in_percent_a_year():
    panel = prices(24 * 130 + 7)
    section = resumed(panel).snapshot().nonlinear["BTC"]
    day = np.diff(np.log(panel.closes[24 * 129 - 1 : 24 * 130, 0]))
    assert section.last == pytest.approx(100 * np.sqrt(365 * day @ day))
    assert from_datetime(section.time) == START + 130 * DAY
    assert section.low < section.forecast < section.high
    assert section.review.scores.actual[-1] == pytest.approx(section.last)
    assert from_datetime(section.review.scores.times[-1]) == START + 129 * DAY


def test_history_is_the_same_however_the_monitor_got_there_and_changes_only_as_a_day_ends():
    panel, window = prices(24 * 110), 24 * 100 + 5
    monitor, changes = resumed(panel[:2_500], window=window), []
    last = monitor.readings()["forecast_BTC"]
    for count, bar in enumerate(panel[2_500:2_560], 2_501):
        monitor.step(bar)
        readings = monitor.readings()
        if readings["forecast_BTC"] != last:
            changes.append(bar.end % DAY)
        last = readings["forecast_BTC"]
        assert ("gmc_given_lagged_return_BTC" in readings) == (monitor.market.count == 15 * 168)
        if count in (2_519, 2_520, 2_521):
            assert readings == resumed(panel[:count], window=window).readings()
    assert changes == [0, 0]
    assert monitor.snapshot().nonlinear["BTC"].forecast == last


def test_a_vix_beside_one_price_on_weekdays_is_forecast_in_its_own_units():
    panel = prices(420, ("SPX", "VIX"), DAY)
    panel.closes[:, 1] = 20 * volatility_levels(420, 1, np.random.default_rng(1))[:, 0]
    weekdays = np.arange(420) % 7 < 5
    panel = replace(panel, **{name: getattr(panel, name)[weekdays] for name in ("times", "ends", "closes", "traded")})
    section = resumed(panel, "1d").snapshot().nonlinear["SPX"]
    assert (section.kind, section.column) == ("implied", "VIX")
    assert section.last == pytest.approx(panel.closes[-1, 1])
    assert section.forecast == pytest.approx(section.last, rel=0.1)
    realised = resumed(replace(panel, assets=("SPX", "other")), "1d", targets=["SPX"]).snapshot().nonlinear["SPX"]
    last_return = np.log(panel.closes[-1, 0] / panel.closes[-2, 0])
    assert realised.last == pytest.approx(100 * abs(last_return) * (365 * 5 / 7) ** 0.5, rel=0.01)


def test_a_pair_shows_its_direction_in_the_snapshot_the_history_and_the_metrics():
    x, noise = 0.01 * np.random.default_rng(0).standard_normal((2, 168 * 15 + 1))
    y = np.abs(x) + np.abs(np.roll(x, 1)) + noise
    monitor = resumed(panel_of(np.exp(np.column_stack([x, y]).cumsum(0)), ("BTC", "Y")), pairs=[["BTC", "Y"]])
    snapshot = monitor.snapshot()
    pair = snapshot.pairs["BTC/Y"]
    assert (pair.cause, pair.paper_cause) == ("BTC", "BTC")
    assert (pair.forward.granger_link, pair.backward.granger_link) == (True, False)
    assert monitor.readings()["gmc_Y_given_BTC"] == pair.forward.gmc
    samples = [((sample.metric.name, *sample.labels), sample.value) for sample in nonlinear.samples(snapshot)]
    assert len(values := dict(samples)) == len(samples)
    assert (values["kernel_cause", "BTC/Y", "BTC", "Y"], values["kernel_cause", "BTC/Y", "Y", "BTC"]) == (1, 0)
    assert values["volatility_forecast", "BTC", "gmdh"] == snapshot.nonlinear["BTC"].forecast


@pytest.mark.parametrize(
    ("bars", "spoil", "table", "part", "cause"),
    [
        (10, None, {}, "nonlinear.BTC", "no period is complete"),
        (500, None, {}, "nonlinear.BTC", "needs 88 periods, and has 20 (a period is 1d)"),
        (2_400, (slice(None), 1.0), {}, "nonlinear.BTC", "without movement"),
        (2_400, (slice(2_380, None), np.nan), {}, "nonlinear.BTC", "unknown"),
        (2_400, None, {"implied": {"BTC": "IV"}}, "nonlinear.BTC", "no column 'IV'"),
        (2_400, (slice(None), 1.0), {"pairs": [["SOL", "BTC"]]}, "pairs.SOL/BTC", "BTC is most often unknown"),
    ],
)
def test_bad_series_get_a_published_reason(bars, spoil, table, part, cause):
    panel = prices(bars)
    if spoil:
        panel.closes[spoil[0], 0] = spoil[1]
    snapshot = resumed(panel, **table).snapshot()
    assert not snapshot.nonlinear
    assert cause in snapshot.unavailable[part].reason
    assert {trouble.state for trouble in snapshot.unavailable.values()} == {"waiting"}


@pytest.mark.parametrize(
    ("assets", "table", "expected"),
    [
        ("ADA BTC ETH", {}, {"BTC": None, "ETH": None}),
        ("BTC-USD VIX WBTC", {}, {"BTC-USD": None}),
        ("AAPL MSFT", {}, {"market": None}),
        ("gold USDC", {}, {"gold": None}),
        ("AAPL MSFT ^VIX", {"members": {"levels": ["^VIX"]}}, {"market": "^VIX"}),
        ("AAPL rate", {"members": {"levels": ["rate"]}}, {"AAPL": None}),
        ("BTC ETH ETH-DVOL", {"members": {"levels": ["ETH-DVOL"]}}, {"ETH": "ETH-DVOL"}),
        (
            "BTC ETH BTC-DVOL",
            {"nonlinear": {"dvol": ["BTC"], "targets": ["BTC", "ETH"]}},
            {"BTC": "BTC-DVOL", "ETH": None},
        ),
    ],
)
def test_targets(assets, table, expected):
    targets = choose_targets(Market("test", monitor_settings(**table), assets.split()))
    assert {target.name: target.implied for target in targets} == expected


@pytest.mark.parametrize(
    ("bar", "table", "horizon"),
    [("1h", {"window": 100}, DAY), ("1w", {}, 7 * DAY), ("1m", {}, 15 * MINUTE), ("1m", {"horizon": "1h"}, HOUR)],
)
def test_horizons(bar, table, horizon):
    assert horizon_of(monitor_settings(bar=bar, nonlinear=table)) == horizon


def test_a_volatility_column_is_a_level_and_is_not_paired_with_itself():
    settings = monitor_settings(members={"levels": ["rate"]}, nonlinear={"implied": {"SPX": "VIX"}, "dvol": ["ETH"]})
    assert set(settings.members.levels) == {"rate", "VIX", "ETH-DVOL"}
    with pytest.raises(ValueError, match="itself"):
        monitor_settings(nonlinear={"pairs": [["BTC", "BTC"]]})
