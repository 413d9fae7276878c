"""The book on real prices. `make calibration` runs the same over whole years."""

import numpy as np
import pytest

import lockstep
from lockstep.times import format_time, from_datetime
from lockstep_core.book.value_at_risk import value_at_risk
from tests.calibration.holdings import differences, unnamed_falls
from tests.support import books
from tests.support.books import notices, run_book
from tests.support.years import YEARS, real_panel, year_panel


def part(panel, start, end):
    return panel.between(*(int(np.datetime64(day, "ms").astype(int)) for day in (start, end)))


@pytest.mark.parametrize(
    ("start", "end", "limits"),
    [("2022-05-01", "2022-05-15", {"UST": 0.9, "LUNA": 40}), ("2022-11-01", "2022-11-12", {"FTT": 15})],
)
def test_each_collapse_of_2022_is_named_in_time(start, end, limits):
    panel = part(year_panel(2022, *limits), start, end)
    alerts = run_book(panel, dict(zip(panel.assets, 1_000 / panel.closes[0], strict=True)))[2]
    for asset, limit in limits.items():
        first = next(alert for alert in notices(alerts, "holding") if alert.reasons["assets"][0] == asset)
        too_late = panel.ends[np.argmax(panel.closes[:, panel.assets.index(asset)] < limit)]
        assert 0 < too_late - from_datetime(first.time) < 12 * 3_600_000, format_time(too_late)
    falls, unnamed = unnamed_falls(panel, alerts)
    assert (bool(falls), unnamed) == (True, [])


def test_the_new_luna_is_not_the_old_one():
    panel = part(year_panel(2022, "LUNA"), "2022-04-24", "2022-06-01")
    prices, holdings = lockstep.Prices(panel, []), {"LUNA": 100, "BTC": 1, "USDT": 50_000}
    book = lockstep.analyze(prices, engines="trees", settings={"holdings": holdings}).book
    closes = panel.closes[:, [-1, 0]].copy()
    closes[panel.times >= panel.times[-1] - 5 * 86_400_000, 0] = np.nan
    value = books.plain_worth(closes, [100, 1], 50_000)[0]
    assert (book.value, book.drawdown) == pytest.approx((value.iloc[-1], 1 - value.iloc[-1] / value.max()))


def test_with_halts_and_redenominations_each_difference_from_pandas_was_told_of():
    panel = part(real_panel("crypto_1h_2021_binance_close"), "2021-01-15", "2021-03-25")
    differing, untold = differences(panel.select(["BTC", "ETH", "BNB", "ADA", "XRP", "COCOS", "BTCST"]), seed=0)
    assert (differing > 1_000, untold) == (True, 0)


def test_the_value_at_risk_is_breached_as_often_as_it_should_be_and_beats_risk_metrics():
    rates, ratios = [], []
    for year in YEARS:
        closes, six = books.closes_of(year), books.six_books(20, year)
        returns, losses = books.simple_returns(closes), books.losses_of(closes, six)[::7]
        moves = (returns @ six.T).T[:, :, np.newaxis].copy()
        ends = range(books.WARM_UP, len(closes) - books.DAY_BARS, 7)
        limits = np.array([[value_at_risk(each[:end], np.ones(1)).var for each in moves] for end in ends])
        rival = books.judged(books.risk_metrics(returns, six))[::7]
        rates.append((losses > limits).mean())
        ratios.append(books.quantile_loss(losses, limits) / books.quantile_loss(losses, rival))
    assert 0.007 < np.mean(rates) < 0.014
    assert np.mean(ratios) < 0.97


def test_on_daily_bars_a_long_book_falls_with_btc():
    days = part(year_panel(2022), "2022-04-01", "2022-06-30").closes[23::24]
    settings = {"holdings": {"ETH": 5, "SOL": 100, "ADA": 10_000}}
    book = lockstep.analyze(days, assets=YEARS[2022].split(), bar="1d", engines="trees", settings=settings).book
    assert -0.25 < book.what_if[0].profit / book.value < -0.12


def test_a_past_fall_of_the_market_leaves_out_a_members_collapse():
    panel = part(year_panel(2022, "LUNA").select([*YEARS[2022].split()[:15], "LUNA"]), "2022-04-15", "2022-05-13")
    settings = {"holdings": {"BTC": 1}}
    fall = lockstep.analyze(lockstep.Prices(panel, []), engines="trees", settings=settings).book.past_falls[0]
    start, end = (panel.closes[panel.ends == from_datetime(time), :15][0] for time in (fall.start, fall.end))
    assert fall.market == pytest.approx(np.mean(end / start) - 1, abs=0.015)
