"""Tokenised stocks are no part of the crypto market."""

import statistics
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from aiohttp import web

from lockstep.assets.kinds import LISTED_AS_STOCK, MARKED_AS_STOCK, TRADES_LIKE_STOCK
from lockstep.assets.tickers import PEGGED
from lockstep.bars.panel import Panel
from lockstep.bars.trading_hours import off_hours_activity
from lockstep.demo.market import ASSETS, SimulatedMarket
from lockstep.errors import UserError
from lockstep.feeds.watchlist import choose_assets, listed_markets
from lockstep.files.read import read_files
from lockstep.offline.analyze import analyze
from lockstep.settings.root import load_settings
from lockstep.times import DAY, HOUR, MINUTE, WEEK
from tests.support.exchanges.rig import NOW, Rig
from tests.support.markets import START, in_new_york_hours
from tests.support.outside import shared_data
from tests.support.service import scrape

# Model-labelled from the tickers. Five of them hold crypto, or are its exchange.
FTX_STOCKS = {
    *("AAPL", "ABNB", "ACB", "AMC", "AMD", "AMZN", "APHA", "ARKK", "BABA", "BB", "BILI", "BITO", "BITW", "BNTX"),
    *("BYND", "CGC", "COIN", "CRON", "DKNG", "ETHE", "FB", "GBTC", "GDX", "GDXJ", "GLD", "GLXY", "GME", "GOOGL"),
    *("HOOD", "MRNA", "MSTR", "NFLX", "NIO", "NOK", "NVDA", "PENN", "PFE", "PYPL", "SLV", "SPY", "SQ", "TLRY"),
    *("TSLA", "TSM", "TWTR", "UBER", "USO", "ZM"),
}
RANKED = ("BTC", "ETH", "NVDAB", "ZORKB", "BNB", "ARB", "SHIB", "GOLF")


def panel_of(name):
    return read_files([shared_data(f"crypto_1h_{name}_close.csv.gz")]).panel


def left_out_as_stocks(panel, **monitor):
    snapshot = analyze(panel, load_settings(None, {"monitors": {"m": monitor}}), ["trees"])
    return {asset for asset, reason in snapshot.excluded.items() if "tokenised stock" in reason}


def with_a_stock(assets=RANKED, bars=1_000):
    times = START + HOUR * np.arange(bars)
    closes = SimulatedMarket(START, None, assets).closes(bars).copy()
    closes[:, 3] = in_new_york_hours(closes[:, 3], HOUR)
    return replace(Panel.blank(assets, times, times + HOUR), closes=closes)


def plain_activity(times, closes):
    moves, last = defaultdict(lambda: defaultdict(list)), None
    for time, close in zip(times.tolist(), closes.tolist(), strict=True):
        close, when = close if close > 0 else last, datetime.fromtimestamp(time / 1000, UTC)
        if last:
            week, move = moves[(times[-1] - time) // WEEK], abs(close - last) / (close + last)
            if when.weekday() < 5:
                week["open" if 13 <= when.hour < 21 else "night" if 1 <= when.hour < 8 else "other"].append(move)
            elif (5, 1) <= (when.weekday(), when.hour) < (6, 22):
                week["weekend"].append(move)
        last = close
    ratios = [
        np.mean(week["night"] + week["weekend"]) / np.mean(week["open"])
        for week in moves.values()
        if min(len(week["open"]), len(week["weekend"])) >= 24 and any(week["open"])
    ]
    return statistics.median(ratios) / min(1 / 3, len(ratios) / 15) if len(ratios) >= 2 else np.nan


@pytest.mark.parametrize("seed", range(4))
def test_activity_equals_a_plain_count(seed):
    random, panel = np.random.default_rng(seed), with_a_stock(bars=1_300)
    for column, listed in enumerate(random.integers(0, 1_300, len(RANKED))):
        panel.closes[: listed * (column != 3), column] = np.nan
    panel.closes[random.random(panel.closes.shape) < 0.1] = np.nan
    rows = np.flatnonzero(random.random(len(panel)) < 0.9)[: 1_000 + 30 * seed]
    times, closes = panel.times[rows], panel.closes[rows]
    expected = [plain_activity(times, column) for column in closes.T]
    np.testing.assert_allclose(off_hours_activity(times, closes, HOUR), expected, rtol=1e-12)
    assert expected[3] < 1


def test_there_is_no_verdict_without_weekends_or_on_long_bars_or_in_a_week():
    panel = with_a_stock()
    weekdays = (panel.times // DAY + 3) % 7 < 5
    for rows, bar in ((weekdays, HOUR), (slice(None, None, 4), 4 * HOUR), (slice(168), HOUR)):
        assert np.isnan(off_hours_activity(panel.times[rows], panel.closes[rows], bar)).all()


def test_most_of_ftxs_stocks_are_recognised_without_a_list_and_none_of_its_coins():
    found = left_out_as_stocks(panel_of("2021_ftx"), members={"stocks": []})
    assert found <= FTX_STOCKS
    assert len(found) >= 0.85 * len(FTX_STOCKS)


@pytest.mark.parametrize("year", [2020, 2021, 2022, 2024])
def test_no_coin_of_binance_trades_like_a_stock_on_any_day_over_any_window(year):
    panel = panel_of(f"{year}_binance")
    panel = panel.select([asset for asset in panel.assets if asset not in PEGGED])
    lowest = np.full(len(panel.assets), np.nan)
    for window, every in ((336, 24), (720, 24), (995, 24), (len(panel), 168)):
        for end in range(len(panel), 300, -every):
            past = panel[max(end - window, 0) : end]
            lowest = np.fmin(lowest, off_hours_activity(past.times, past.closes, HOUR))
    assert np.mean(lowest >= 1) > 0.95
    assert not (lowest < 1).any()


@pytest.mark.parametrize(
    ("monitor", "left_out"),
    [
        ({}, {"NVDAB", "ZORKB"}),
        ({"members": {"stocks": []}}, {"ZORKB"}),
        ({"holdings": {"zorkb/usdt": 1}}, {"NVDAB"}),
        ({"assets": ["BTC", "binance:NVDAB"]}, {"ZORKB"}),
        ({"coupling": {"groups": {"chips": ["NVDAB", "ZORKB"]}}}, set()),
        ({"members": {"stocks": ["NVDAB", "BNB", "ARB", "SHIB"]}}, set()),
    ],
)
def test_a_stock_in_a_file_is_left_out_unless_it_is_asked_for_or_stocks_are_the_market(monitor, left_out):
    assert left_out_as_stocks(with_a_stock(), **monitor) == left_out


def rig_with_stocks(folder, bar=HOUR):
    """Two months of minutes, or over a year of hours."""
    before = 90_000 if bar == MINUTE else 0
    rig = Rig(folder, bar, RANKED, bars=before + NOW + 2_000)
    rig.clock.set(rig.clock.now() + before * bar, 0)
    for venue in (*rig.fake.venues.values(), *rig.fake.perpetuals.values()):
        venue.closes[:, 3] = in_new_york_hours(venue.closes[:, 3], bar)
    return rig


async def test_top_gives_the_places_of_stocks_to_coins_and_says_why(tmp_path):
    async with rig_with_stocks(tmp_path).serving() as rig:
        for _ in ("first start", "restart"):
            async with rig.daemon({"top": 5}):
                await rig.reach(NOW)
                served = await scrape(rig.running.url)
            assert rig.status.snapshot.assets == ("ARB", "BNB", "BTC", "ETH", "SHIB")
            assert rig.status.snapshot.excluded == {"NVDAB": LISTED_AS_STOCK, "ZORKB": TRADES_LIKE_STOCK}
            assert served["lockstep_asset_excluded", "ZORKB", "test", TRADES_LIKE_STOCK] == 1
        async with rig.daemon({"top": 5, "holdings": {"NVDAB": 1, "ZORKB": 2}}):
            await rig.reach(NOW + 1)
    assert "ZORKB" in rig.stored().assets
    assert "NVDAB" in rig.status.snapshot.assets
    assert not [reason for reason in rig.status.snapshot.excluded.values() if "stock" in reason]
    assert {position.asset for position in rig.status.snapshot.coupling.book.positions} >= {"NVDAB"}


async def test_a_minute_monitor_judges_by_hourly_candles(tmp_path):
    async with rig_with_stocks(tmp_path, MINUTE).serving() as rig, rig.context({"top": 5}) as context:
        assert (await choose_assets(context)).assets == ["ARB", "BNB", "BTC", "ETH", "SHIB"]


@pytest.mark.parametrize(
    ("exchange", "market"),
    [("okx", "spot"), ("bybit", "spot"), ("binance", "perpetual"), ("okx", "perpetual"), ("bybit", "perpetual")],
)
async def test_an_exchanges_own_mark_is_believed(tmp_path, exchange, market):
    async with rig_with_stocks(tmp_path).serving() as rig:
        rig.fake.venues[exchange].marked = rig.fake.perpetuals[exchange].marked = {"ARB"}
        async with rig.context({"exchange": exchange, "market": market, "top": 5}) as context:
            choice = await choose_assets(context)
    assert [context.asset(name).base for name in choice.assets] == ["BNB", "BTC", "ETH", "GOLF", "SHIB"]
    assert list(choice.stocks.values()) == [LISTED_AS_STOCK, TRADES_LIKE_STOCK, MARKED_AS_STOCK]


async def test_a_market_that_is_not_described_by_fields_has_no_marks(tmp_path):
    async with rig_with_stocks(tmp_path).serving() as rig, rig.context({"top": 3}) as context:
        for market in (await listed_markets(context)).values():
            market["info"] = [market["id"]]
        assert (await choose_assets(context)).assets == ["BNB", "BTC", "ETH"]


async def test_a_review_asks_again_only_about_stocks_and_the_young(tmp_path):
    async with Rig(tmp_path, assets=ASSETS[:5]).serving() as rig, rig.context({"top": 4}) as context:
        for column in (2, 3):
            rig.venue.closes[:, column] = in_new_york_hours(rig.venue.closes[:, column], HOUR)
        rig.venue.closes[: NOW - 100, 3] = np.nan
        first = await choose_assets(context)
        rig.fake.requests.clear()
        rig.clock.set(rig.clock.now() + 2 * WEEK, 0)
        second = await choose_assets(context, first)
    assert (first.assets, second.assets) == (["ALFA", "BRAVO", "DELTA", "ECHO"], ["ALFA", "BRAVO", "ECHO"])
    asked = {asset for *_, path in rig.fake.requests for asset in ASSETS if f"{asset}USDT" in path}
    assert asked == {"CHARLIE", "DELTA"}


async def test_candles_that_cannot_be_had_change_no_verdict(tmp_path):
    async def failing(name, request):
        return web.Response(status=status) if request.query.get("symbol") in ("ZORKBUSDT", "ARBUSDT") else None

    async with rig_with_stocks(tmp_path).serving() as rig, rig.context({"top": 5}, tries=1) as context:
        first = await choose_assets(context)
        rig.fake.interfere, status = failing, 500
        second = await choose_assets(context, replace(first, cleared=[]))
        assert (second.assets, second.stocks) == (first.assets, first.stocks)
        assert (first.complete, second.complete) == (True, False)
        status = 418
        with pytest.raises(UserError, match="banned"):
            await context.keep_trying(lambda: choose_assets(context))
