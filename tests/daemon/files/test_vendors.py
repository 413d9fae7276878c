"""Each kind of download gives its times, closes and traded value."""

import csv
import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest

from lockstep.errors import UserError
from lockstep.files.hints import Hints
from lockstep.files.read import read_files
from lockstep.times import DAY, HOUR, MINUTE, format_time, to_datetime
from tests.support.markets import START
from tests.support.outside import shared_data
from tests.support.price_files import Candles, closes_of, read, write

HOURLY, DAILY, ETHER = Candles(), Candles(bar=DAY), Candles(seed=1, price=2_300)
BINANCE = "{t}%s,{o},{h},{l},{c},{v},{t}%s,{q},812,5.5,230000.1,0"

VENDORS = {
    "BTCUSDT-1h-2024-01.csv": (HOURLY, "", BINANCE % ("", "")),
    "BTCUSDT-1h-2025-01.csv": (HOURLY, "", BINANCE % ("000", "000")),
    "futures/BTCUSDT-1h-2024-01.csv": (
        HOURLY,
        "open_time,open,high,low,close,volume,close_time,quote_volume,count,taker_buy_volume,taker_quote,ignore",
        BINANCE % ("", ""),
    ),
    "Bitstamp_BTCUSD_1h.csv": (
        HOURLY,
        "https://www.CryptoDataDownload.com\nUnix,Date,Symbol,Open,High,Low,Close,Volume BTC,Volume USD",
        "{s}.0,{d:%Y-%m-%d %I-%p},BTC/USD,{o},{h},{l},{c},{v},{q}",
    ),
    "Gemini_BTCUSD_1h.csv": (HOURLY, "Date,Symbol,Close,Volume", "{d:%Y-%m-%d %I-%p},BTCUSD,{c},{v}"),
    "XBTUSD_60.csv": (HOURLY, "", "{s},{o},{h},{l},{c},{v},17"),
    "coinbase_BTC-EUR.csv": (HOURLY, "", "{s},{l},{h},{o},{c},{v}"),
    "kucoin_BTC-USDT.csv": (HOURLY, "", "{s},{o},{c},{h},{l},{v}"),
    "metatrader/BTCUSD60.csv": (HOURLY, "", "{d:%Y.%m.%d},{d:%H:%M},{o},{h},{l},{c},{v}"),
    "BTCUSD_H1.csv": (HOURLY, "<DATE>\t<TIME>\t<CLOSE>\t<VOL>", "{d:%Y%m%d}\t{d:%H:%M:%S}\t{c}\t{v}"),
    "BINANCE_BTCUSDT, 60_1a2b3.csv": (
        HOURLY,
        "time,open,high,low,close,Plot,Plot,均线,Volume",
        "{tokyo},{o},{h},{l},{c},NaN,{h},{l},{v}",
    ),
    "BTC-USD.csv": (DAILY, "Date,Open,High,Low,Close,Adj Close,Volume", "{d:%Y-%m-%d},{o},{h},{l},{c},{c},{q}"),
    "reset.csv": (DAILY, "Date,Close,Volume\n,BTC-USD,BTC-USD", "{d:%F},{c},{q}"),
    "download.csv": (
        DAILY,
        "Price,Close,High,Low,Open,Volume\nTicker" + ",BTC-USD" * 5 + "\nDate,,,,,",
        "{d:%Y-%m-%d} 00:00:00+00:00,{c},{h},{l},{o},{q}",
    ),
    "Bitcoin_1_1_2024-2_9_2024_historical_data_coinmarketcap.csv": (
        DAILY,
        "\ufefftimeOpen;timeClose;name;open;high;low;close;volume;marketCap;timestamp",
        '"{d:%Y-%m-%d}T00:00:00.000Z";"{d:%Y-%m-%d}T23:59:59.999Z";"2781";{o};{h};{l};{c};{q};1;"{d:%F}T23:59:59.999Z"',
    ),
    "coin_Bitcoin.csv": (
        DAILY,
        "SNo,Name,Symbol,Date,Close,Volume,Marketcap",
        "7,Bitcoin,BTC,{d:%F} 23:59:59,{c},{q},1",
    ),
    "Bitcoin Historical Data.csv": (
        DAILY,
        '"Date","Price","Open","High","Low","Vol.","Change %"',
        '"{d:%m/%d/%Y}","{c:,}","{o:,}","{h:,}","{l:,}","{v}e-3K","-0.60%"',
    ),
    "BTC_USD Binance Historical Data.csv": (DAILY, "Date,Price,Vol.", '"{d:%b %d, %Y}","${c:,}",{v}'),
}


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("name", VENDORS)
def test_candles(tmp_path, name, newest_first):
    candles, header, line = VENDORS[name]
    panel = read(tmp_path, {name: candles.text(header, line, newest_first)}).panel
    assert closes_of(panel) == {"BTC": dict(zip(candles.times, candles.closes, strict=True))}
    assert (panel.ends - panel.times == candles.times[1] - candles.times[0]).all()
    assert panel.traded[:, 0] == pytest.approx(np.multiply(candles.volumes, candles.closes), abs=0.6)


def test_a_snapshot_closes_the_bar_before_it(tmp_path):
    text = DAILY.text("snapped_at,price,market_cap,total_volume", "{d:%F %T} UTC,{c},1,2")
    text += "2024-02-09 13:27:41 UTC,41000.5,1,2\n"
    understood = read(tmp_path, {"btc-usd-max.csv": text})
    assert closes_of(understood.panel)["BTC"] == {t - DAY: c for t, c in zip(DAILY.times, DAILY.closes, strict=True)}
    assert "Left out 1 price whose time falls between bars" in " ".join(understood.notes)
    assert read(tmp_path, {"btc-usd-max.csv": text}, stamps="open").panel.times.tolist() == DAILY.times


def test_snapshots_taken_a_little_late(tmp_path):
    late = np.random.default_rng(0).integers(0, 4 * MINUTE, 40).tolist()
    prices = [[time + delay, close] for time, delay, close in zip(HOURLY.times, late, HOURLY.closes, strict=True)]
    chart = json.dumps({"prices": prices, "market_caps": prices, "total_volumes": prices})
    panel = read(tmp_path, {"bitcoin.json": chart}).panel
    assert closes_of(panel) == {"BTC": {t - HOUR: c for t, c in zip(HOURLY.times, HOURLY.closes, strict=True)}}


BOTH = {
    "BTC": dict(zip(HOURLY.times, HOURLY.closes, strict=True)),
    "ETH": dict(zip(ETHER.times, ETHER.closes, strict=True)),
}
WIDE = pl.DataFrame({"time": [to_datetime(time) for time in HOURLY.times], "BTC": HOURLY.closes, "ETH": ETHER.closes})
LONG = WIDE.unpivot(index="time", variable_name="symbol", value_name="close")
INDEXED = pd.DataFrame({"BTC": HOURLY.closes, "ETH": ETHER.closes}, pd.to_datetime(HOURLY.times, unit="ms"))
FIELDS = pd.concat({"Close": INDEXED, "Open": INDEXED + 1, "Volume": INDEXED * 0 + 5}, axis=1)
KLINES = {"BTCUSDT-1h.csv": HOURLY.text("", BINANCE % ("", "")), "ETHUSDT-1h.csv": ETHER.text("", BINANCE % ("", ""))}


def saved(method):
    method(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


SHAPES = {
    "wide.parquet": saved(WIDE.write_parquet),
    "wide.feather": saved(WIDE.write_ipc),
    "wide.CSV.GZ": gzip.compress(WIDE.write_csv().encode()),
    "pairs.csv": WIDE.rename({"BTC": "BTCUSDT", "ETH": "ETH/USDT:USDT"}).write_csv(),
    "suffixed.csv": WIDE.rename({"BTC": "btc_close", "ETH": "eth_close"}).write_csv(),
    "quoted.csv": WIDE.rename({"BTC": "BTC (USD)", "ETH": "ETH (USD)"}).write_csv(),
    "tickers.csv": WIDE.rename({"time": "Ticker"}).write_csv().replace("\n", "\nDate,,\n", 1),
    "empty at first.csv": "time,BTC,ETH\n"
    + "".join(f"{format_time(START - HOUR * row)},,\n" for row in range(150, 0, -1))
    + "".join(f"{format_time(t)},{close},{BOTH['ETH'][t]}\n" for t, close in BOTH["BTC"].items()),
    "numbered.csv": INDEXED.rename_axis("Date").reset_index().to_csv(),
    "noted.csv": WIDE.with_columns(source=pl.lit("my export")).write_csv(),
    "long.parquet": saved(LONG.with_columns(pl.col("symbol").cast(pl.Categorical)).write_parquet),
    "shuffled.csv": LONG.sample(fraction=1, shuffle=True, seed=0).write_csv(),
    "melted.csv": WIDE.unpivot(index="time").write_csv(),
    "headerless.csv": LONG.write_csv(include_header=False),
    "appended.csv": LONG[:40].write_csv() + LONG[40:].write_csv(),
    "records.json": LONG.write_json(),
    "lines.jsonl": LONG.write_ndjson(),
    "columns.json": INDEXED.to_json(date_format="iso"),
    "index.json": INDEXED.to_json(orient="index", date_format="iso"),
    "split.json": INDEXED.to_json(orient="split", date_format="iso"),
    "lists.json": json.dumps({"t": HOURLY.times, "BTC": HOURLY.closes, "ETH": ETHER.closes}),
    "kraken.json": json.dumps({"error": [], "result": {"XXBTZUSD": HOURLY.rows, "XETHZUSD": ETHER.rows, "last": 1}}),
    "yfinance.csv": FIELDS.rename_axis("Date").to_csv(),
    "yfinance-by-ticker.csv": FIELDS.swaplevel(axis=1).sort_index(axis=1).to_csv(),
    "flattened.csv": FIELDS.set_axis([f"{asset}_{field}" for field, asset in FIELDS], axis=1).to_csv(),
    "archive.zip": zipped(KLINES | {"__MACOSX/._BTCUSDT-1h.csv": "\0", "BTCUSDT-1h.CHECKSUM": "0"}),
}


@pytest.mark.parametrize("name", SHAPES)
def test_shapes_and_formats(tmp_path, name):
    assert closes_of(read(tmp_path, {name: SHAPES[name]}).panel) == BOTH


def test_a_folder_joins_each_assets_files_and_says_what_it_passed_over(tmp_path):
    lines = KLINES["BTCUSDT-1h.csv"].splitlines(keepends=True)
    write(
        tmp_path,
        {
            "btc/BTCUSDT-1h-2024-01-01.zip": zipped({"BTCUSDT-1h-2024-01-01.csv": "".join(lines[:24])}),
            "btc/BTCUSDT-1h-2024-01-02.csv": "".join(lines[22:]),
            "ETH/2024.json": json.dumps(ETHER.rows),
            "README.txt": "Prices, saved by hand",
            "chart.png": b"\x89PNG",
        },
    )
    understood = read_files([tmp_path], Hints())
    assert closes_of(understood.panel) == BOTH
    said = " ".join(understood.notes)
    assert "README.txt" in said and "chart.png" in said and "Left out 2 rows as duplicates" in said


def test_a_table_of_volumes_beside_the_closes(tmp_path):
    volumes = WIDE.with_columns(BTC=2.0, ETH=0.0)
    panel = read(tmp_path, {"close.csv": WIDE.write_csv(), "volume.csv": volumes.write_csv()}).panel
    assert closes_of(panel) == BOTH
    assert panel.traded.tolist() == [[2 * close, 0] for close in HOURLY.closes]


def test_tickers_that_are_also_column_names(tmp_path):
    frame = WIDE.with_columns(HIGH="BTC", ID="ETH", T="BTC", LOW="ETH", COIN="BTC", TUSD="ETH", GBTC="BTC")
    assert read(tmp_path, frame.write_csv()).panel.assets == tuple(frame.columns[1:])


TRADES = {
    "tardis.csv": (
        "exchange,symbol,timestamp,local_timestamp,side,price,amount",
        "x,BTCUSDT,{t}000,{late}000,buy,{p},2",
    ),
    "BTCUSDT-trades-2024-01.csv": ("", "{id},{p},2,84000.5,{t},True,True"),
    "BTCUSDT-aggTrades-2024-01.csv": ("", "{id},{p},2,{id},{id},{t},False,True"),
    "XBTUSD.csv": ("", "{s},{p},2"),
    "seconds.csv": ("time,symbol,price,volume", "{s},BTC-USD,{p},2"),
}


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("name", TRADES)
def test_trades_become_bars_of_the_last_price(tmp_path, name, newest_first):
    random = np.random.default_rng(0)
    times = np.sort(START + random.integers(0, 10 * MINUTE, 500)).tolist()
    prices = np.round(42_000 + random.standard_normal(500), 2).tolist()
    header, line = TRADES[name]
    lines = [
        line.format(t=time, s=time // 1000, late=time + 40_000, p=price, id=3_300_000_000 + at)
        for at, (time, price) in enumerate(zip(times, prices, strict=True))
    ]
    files = {name: "\n".join([header, *(lines[::-1] if newest_first else lines)])}
    for hints, bar in (({}, MINUTE), ({"bar": "5m"}, 5 * MINUTE)):
        panel = read(tmp_path, files, **hints).panel
        assert closes_of(panel) == {"BTC": {time // bar * bar: p for time, p in zip(times, prices, strict=True)}}
        assert panel.traded.sum() == pytest.approx(2 * sum(prices))
    assert 4 <= len(read(tmp_path, files, bar="100 trades").panel) <= 5


# File, rows above the data, separator, close column, the first row's open.
DOWNLOADS = [
    ("binance_vision_futures_BTCUSDT-1h-2025-06.csv", 1, ",", 4, "2025-06-01T00:00:00Z"),
    ("binance_vision_spot_BTCUSDT-5m-2021-05.csv", 0, ",", 4, "2021-05-01T00:00:00Z"),
    ("binance_vision_spot_BTCUSDT-5m-2025-06.csv", 0, ",", 4, "2025-06-01T00:00:00Z"),
    ("coingecko_btc-usd-max.csv", 1, ",", 1, "2013-04-27T00:00:00Z"),
    ("coinmarketcap_Bitcoin.csv", 1, ";", 8, "2024-09-11T00:00:00Z"),
    ("cryptodatadownload_Binance_BTCUSDT_1h.csv", 2, ",", 6, "2020-12-30T00:00:00Z"),
    ("cryptodatadownload_Binance_ETHUSDT_1h.csv", 2, ",", 6, "2020-12-30T00:00:00Z"),
    ("investing_Bitcoin Historical Data.csv", 1, ",", 1, "2024-05-06T00:00:00Z"),
    ("kraken_XBTUSD_1440.csv", 0, ",", 4, "2013-10-06T00:00:00Z"),
    ("tradingview_BINANCE_BTCUSDT, 60.csv", 1, ",", 4, "2024-01-21T14:00:00Z"),
    ("yahoo_BTC-USD.csv", 1, ",", 4, "2020-03-25T00:00:00Z"),
    ("yahoo_ETH-USD.csv", 1, ",", 4, "2020-03-25T00:00:00Z"),
    ("yfinance_3row_BTC-USD.csv", 3, ",", 1, "2019-01-01T00:00:00Z"),
    ("yfinance_3row_ETH-USD.csv", 3, ",", 1, "2019-01-01T00:00:00Z"),
]


@pytest.mark.parametrize(("name", "above", "separator", "column", "first"), DOWNLOADS)
def test_real_downloads(name, above, separator, column, first):
    path = shared_data(f"user_files/{name}")
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()[above:], delimiter=separator))
    expected = [float(row[column].replace(",", "")) for row in rows if row[-1] != "NULL"]
    [(asset, closes)] = closes_of(read_files([path]).panel).items()
    in_file_order = sorted(closes, reverse=format_time(min(closes)) != first)
    assert asset == ("ETH" if "ETH" in name else "BTC")
    assert format_time(in_file_order[0]) == first
    assert [closes[time] for time in in_file_order] == expected


def test_real_downloads_that_are_not_csv_candles():
    folder = shared_data("user_files")
    candles = json.loads((folder / "freqtrade_CLV_USDT-1h.json").read_text())
    assert closes_of(read_files([folder / "freqtrade_CLV_USDT-1h.json"]).panel) == {
        "CLV": {c[0]: c[4] for c in candles}
    }
    feather = folder / "freqtrade_BTC_USDT-1h.feather"
    expected = dict(pl.read_ipc(feather).select(pl.col("date").dt.epoch("ms"), "close").rows())
    assert closes_of(read_files([feather]).panel) == {"BTC": expected}
    tardis = folder / "tardis_binance-futures_trades_BTCUSDT.csv"
    last = {t // 1000 // MINUTE * MINUTE: price for t, price in pl.read_csv(tardis)["timestamp", "price"].rows()}
    assert closes_of(read_files([tardis]).panel) == {"BTC": last}
    with pytest.raises(UserError, match=r"line 2, column 'close'.*spreadsheet.*--price-column close_price"):
        read_files([folder / "coinmarketcap_Bitcoin_excel_mangled.csv"])
