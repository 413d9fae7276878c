"""Bar length, gaps, duplicates and names."""

import io
from dataclasses import replace
from functools import partial
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lockstep.errors import UserError
from lockstep.files import opening
from lockstep.files.names import asset_names, name_in_path
from lockstep.files.write import write_long, write_wide
from lockstep.times import DAY, HOUR, MINUTE, WEEK, format_time, from_datetime, to_datetime
from tests.support.markets import START, panel_of
from tests.support.price_files import Candles, closes_of, read

NEW_YORK = ZoneInfo("America/New_York")


def prices_at(times, spell=format_time):
    return "time,close\n" + "".join(f"{spell(time)},{100 + row}.5\n" for row, time in enumerate(times))


def test_rows_absent_from_an_open_market_are_outages(tmp_path):
    every = [START + HOUR * row for row in range(2_000)]
    understood = read(tmp_path, prices_at(every[:100] + every[103:200] + every[1_500:]))
    assert understood.panel.times.tolist() == every
    assert np.isnan(understood.panel.closes).sum() == 1_303
    assert "outages: 1,303. The longest gap is 1,300, from 2024-01-09T08:00:00Z" in understood.notes[-1]


def test_breaks_in_a_recording_are_not_nights(tmp_path):
    starts = [START + 13 * HOUR, START + 23 * HOUR, START + DAY + 9 * HOUR]
    panel = read(tmp_path, prices_at([start + MINUTE * row for start in starts for row in range(30)])).panel
    assert (np.diff(panel.times) == MINUTE).all()


WEEKDAYS = [START + DAY * day for day in range(120) if day % 7 < 5 and day not in (14, 88)]


def in_new_york(day, hour, minute=0):
    return from_datetime(to_datetime(day).replace(hour=hour, minute=minute, tzinfo=NEW_YORK))


@pytest.mark.parametrize(
    ("times", "bar"),
    [
        (WEEKDAYS, DAY),
        ([in_new_york(day, hour, 30) for day in WEEKDAYS for hour in range(9, 16)], HOUR),
        ([day + minute * MINUTE for day in WEEKDAYS for minute in (90, 150, 300, 360, 420)], HOUR),
        ([day + hour * HOUR for day in WEEKDAYS for hour in range(24) if hour != 22], HOUR),
        ([START + WEEK * week for week in range(30)], WEEK),
        ([from_datetime(to_datetime(START).replace(month=month)) for month in range(1, 13)], 31 * DAY),
    ],
    ids=["weekdays", "sessions", "lunch break", "daily pause", "weeks", "months"],
)
def test_times_when_the_market_is_shut_are_not_bars(tmp_path, times, bar):
    panel = read(tmp_path, prices_at(times)).panel
    assert panel.times.tolist() == times
    assert panel.ends[0] - panel.times[0] == bar


def test_markets_line_up_by_trading_day(tmp_path):
    def midnight_in(zone):
        return lambda time: to_datetime(time).replace(tzinfo=ZoneInfo(zone))

    files = {
        "SONY.csv": prices_at(WEEKDAYS, midnight_in("Asia/Tokyo")),
        "IBM.csv": prices_at(WEEKDAYS, midnight_in("America/New_York")),
        "GE.csv": prices_at([in_new_york(day, 9, 30) for day in WEEKDAYS]),
    }
    panel = read(tmp_path, files).panel
    assert panel.times.tolist() == WEEKDAYS
    assert (panel.closes == 100.5 + np.arange(len(WEEKDAYS))[:, None]).all()


def test_bars_of_two_lengths(tmp_path):
    hourly, daily = Candles(72), Candles(3, DAY, seed=1)
    files = {
        name: candles.text("t,close,volume", "{t},{c},{v}") for name, candles in (("A.csv", hourly), ("B.csv", daily))
    }
    with pytest.raises(UserError, match=r"A\.csv has bars of 1h, and .*B\.csv has bars of 1d.*--bar 1d"):
        read(tmp_path, files)
    with pytest.raises(UserError, match="multiple"):
        read(tmp_path, files, bar="4h")
    panel = read(tmp_path, files, bar="1d").panel
    assert panel.closes.T.tolist() == [hourly.closes[23::24], daily.closes]
    assert panel.traded[0, 0] == pytest.approx(np.dot(hourly.closes[:24], hourly.volumes[:24]))


def test_bars_that_open_at_different_minutes(tmp_path):
    times = Candles().times
    with pytest.raises(UserError, match="open at different times"):
        read(tmp_path, {"A.csv": prices_at(times), "B.csv": prices_at([time + 30 * MINUTE for time in times])})


@pytest.mark.parametrize("unfinished_first", [False, True])
def test_of_two_rows_the_one_with_more_volume_is_the_finished_bar(tmp_path, unfinished_first):
    candles = Candles()
    rows, stray = candles.text("", "{t},{c},{v}"), f"{candles.times[5] // 1000},41000,1.5\n"
    understood = read(tmp_path, "unix,close,volume\n" + (stray + rows if unfinished_first else rows + stray))
    assert understood.panel.closes[:, 0].tolist() == candles.closes
    assert "1 row as unfinished" in " ".join(understood.notes)


def test_two_prices_for_one_bar_and_nothing_to_choose_by(tmp_path):
    text = prices_at(Candles().times) + f"{format_time(START)},99.5\n"
    with pytest.raises(UserError, match=r"100\.5 \(.*line 2\) and 99\.5 \(.*line 42\).*--duplicates"):
        read(tmp_path, text)
    assert [read(tmp_path, text, duplicates=keep).panel.closes[0, 0] for keep in ("first", "last")] == [100.5, 99.5]


def test_a_level_keeps_its_name_and_its_sign(tmp_path):
    text = Candles().text("time,btc,skew_close", "{t},{c},-{v}")
    panel = read(tmp_path, text, levels=["skew_close"]).panel
    assert panel.assets == ("BTC", "skew_close")
    assert panel.closes[:, 1].tolist() == [-volume for volume in Candles().volumes]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("BTCUSDT ETH-USD xrp/usdc USDCUSDT PAXGUSDT", "BTC ETH XRP USDC PAXG"),
        ("XBTUSD DOTUSD BNBUSD SHIBUSD USDTUSD XDGUSD", "BTC DOT BNB SHIB USDT DOGE"),
        ("BTCBUSD ALGOBUSD", "BTC ALGO"),
        ("BTCUSDT ETHUSDT ETHBTC SOLUSDT BTCUSDC", "BTC ETH ETH/BTC SOL BTC/USDC"),
        ("BTCUSDT BTCUSDT.P ETHUSDT.P", "BTC BTCUSDT.P ETH"),
        ("BTC BTC/USDT:USDT ETH/USDT", "BTC BTC/USDT:USDT ETH"),
        ("BINANCE:BTCUSDT BINANCE:ETHUSDT.P", "BTC ETH"),
        ("BYBIT:BTCUSDT OKX:BTCUSDT OKX:ETHUSDT", "BYBIT:BTCUSDT OKX:BTCUSDT ETH"),
        ("BTC/USDT:USDT-250627 BTC/USDT:USDT-250926", "BTC/USDT:USDT-250627 BTC/USDT:USDT-250926"),
        ("BTC AIXBT", "BTC AIXBT"),
        ("EURUSD usdjpy", "EURUSD USDJPY"),
        ("BTC TUSD WBTC STETH LUSD RENBTC", "BTC TUSD WBTC STETH LUSD RENBTC"),
        ("btc Ethereum sei", "BTC ETH SEI"),
        ("BRK-B alpha kraken:XMR/USD", "BRK-B alpha kraken:XMR/USD"),
    ],
)
def test_names(written, meant):
    assert list(asset_names(written.split()).values()) == meant.split()


@pytest.mark.parametrize(
    ("stem", "asset"),
    [
        ("AAPL_2006-01-01_to_2018-01-01", "AAPL"),
        ("Bitcoin Cash Historical Data (1)", "BCH"),
        ("ETH_USDT_USDT-1h-futures", "ETH"),
        ("EUR_USD Historical Data", "EUR-USD"),
        ("coin_2", "coin_2"),
        ("7203.T", "7203.T"),
        ("DATA", "DATA"),
        ("NASDAQ_MSFT, 60_ab12f", "MSFT"),
        ("part-0", "SOL"),
    ],
)
def test_names_in_paths(stem, asset):
    assert list(asset_names([name_in_path(stem, "symbol=SOL")]).values()) == [asset]


def written(panel, write=write_wide):
    write(panel, file := io.StringIO())
    return file.getvalue()


@given(st.integers(0, 1_000), st.sampled_from([1_000, MINUTE, HOUR, DAY]), st.integers(-9, 9))
def test_what_prices_writes_reads_back_exactly(tmp_path, seed, bar, magnitude):
    random = np.random.default_rng(seed)
    closes = 10.0**magnitude * random.lognormal(size=(30, 3))
    closes[1:-1][random.random((28, 3)) < 0.3] = np.nan
    panel = panel_of(closes, bar=bar)
    again = read(tmp_path, written(panel)).panel
    assert again.times.tolist() == panel.times.tolist()
    assert closes_of(again) == closes_of(panel)
    panel.traded[:] = 3 * closes
    again = read(tmp_path, written(panel, write_long)).panel
    assert closes_of(again) == closes_of(panel)
    np.testing.assert_array_equal(again.traded, panel.traded)


def test_uneven_bars_can_be_taken_as_they_are(tmp_path):
    times = (START + np.cumsum(np.random.default_rng(0).integers(500, 90_000, 30))).tolist()
    panel = read(tmp_path, prices_at(times), bar="rows").panel
    assert (panel.times.tolist(), panel.ends[:-1].tolist()) == (times, times[1:])


def test_names_are_not_formulas_in_a_spreadsheet(tmp_path):
    panel = panel_of(np.arange(1.5, 13).reshape(3, 4), ["=1+1", "@x", "-2+3", "a;=2"])
    text = written(panel)
    assert text.startswith(""""time","'=1+1","'@x","'-2+3","a;=2"\n""")
    assert read(tmp_path, text).panel.assets == panel.assets


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "MAX_BYTES", 100)
    with pytest.raises(UserError, match="the limit for one file"):
        read(tmp_path, prices_at(Candles().times))


def live_run():
    """Names that a reader would shorten, split or take for something else, and a change of list during an outage."""
    assets = ("=X", "BTC", "BTC/USDT:USDT", "ETH/USDT:USDT", "HIGH", "SOL/USDC", "okx:BTC", "币安人生")
    panel = panel_of(np.random.default_rng(0).uniform(1, 2, (40, len(assets))), assets)
    panel.closes[20] = np.nan
    lists = {int(panel.times[row]): assets[first : first + 5] for row, first in ((0, 0), (20, 3), (30, 1))}
    return replace(panel, traded=panel.closes * 1e3, watchlists=lists)


@pytest.mark.parametrize("write", [partial(write_wide, traded=True), write_long])
@pytest.mark.parametrize("first", [0, 25])
def test_a_live_runs_bars_read_back_with_their_names_and_lists(tmp_path, write, first):
    panel = live_run()[first:]
    again = read(tmp_path, written(panel, partial(write, watched=True))).panel
    assert (set(again.assets), again.watched_from()) == (set(panel.assets), panel.watched_from())
    again = again.select(panel.assets)
    np.testing.assert_array_equal([again.closes, again.traded], [panel.closes, panel.traded])


def test_a_damaged_list_is_refused_and_a_deleted_asset_is_not_missed(tmp_path):
    text = written(live_run(), partial(write_wide, traded=True, watched=True))
    with pytest.raises(UserError, match=r"line 2, column 'watched'.*is not a list"):
        read(tmp_path, text.replace("]", "", 1))
    fewer = pl.read_csv(text.encode(), infer_schema=False).drop("HIGH").write_csv()
    assert set(read(tmp_path, fewer).panel.assets) == set(live_run().assets) - {"HIGH"}


def test_a_live_runs_bars_survive_another_case_and_a_column_of_remarks(tmp_path):
    header, *rows = written(live_run(), partial(write_wide, traded=True, watched=True)).splitlines()
    text = "\n".join([header.title().replace("_", " ") + ",Remarks", *(f"{row},checked" for row in rows)])
    again = read(tmp_path, text).panel
    assert (again.assets, again.watched_from()) == (live_run().assets, live_run().watched_from())
    np.testing.assert_array_equal(again.traded, live_run().traded)
    assert "replay leaves them out: LOW." in " ".join(read(tmp_path, text.replace("High", "Low")).notes)
