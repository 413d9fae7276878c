"""A file saved or typed another way gives the clean file's prices, or a message that names the cause."""

import re
from zoneinfo import ZoneInfo

import pytest

from lockstep.errors import UserError
from lockstep.times import DAY, HOUR, to_datetime
from tests.support.markets import START
from tests.support.price_files import Candles, closes_of, read

DAILY, HOURLY = Candles(bar=DAY), Candles(400)
HEADER, LINE = "Date,Open,High,Low,Close,Volume", "{d:%F},{o},{h},{l},{c},{v}"
CANDLES = DAILY.text(HEADER, LINE)
WIDE = DAILY.text("time,BTC,ETH", "{d:%F},{c},{o}")


def european(text):
    return text.replace(",", ";").replace(".", ",")


def grouped(text, mark):
    return re.sub(r"(\d\d)(\d{3},\d)", rf"\1{mark}\2", european(text))


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def at_line(number, extra):
    return lambda text: "\n".join([*text.split("\n")[:number], extra, *text.split("\n")[number:]])


SAVED = {
    "decimal commas": european,
    "thousands points": lambda text: grouped(text, "."),
    "thousands spaces": lambda text: grouped(text, "\u00a0"),
    "quoted decimal commas": each_line(lambda line: ",".join(f'"{cell}"' for cell in european(line).split(";"))),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", " | "),
    "spaces": lambda text: text.replace(",", ", "),
    "lower case": str.lower,
    "upper case": str.upper,
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "title": at_line(0, "Prices, daily\n"),
    "padded title": at_line(0, "My prices,,\n,,"),
    "export details": at_line(0, "Source,my broker\nExported,2024-03-01 10:00\nRows,40\n"),
    "title with a date": at_line(0, "Prices,2024-02-09,40\n"),
    "sep line": lambda text: "sep=;\n" + european(text),
    "units": at_line(1, "UTC,USD,USD"),
    "blank rows": at_line(5, "\n  \n,,"),
    "total": lambda text: text + "Total,1680000.5,1680000.5\n",
    "footer": lambda text: text + "\nSource: my broker, 2024\n",
    "trailing separator": each_line(lambda line: line + ","),
    "leading separator": each_line(lambda line: "," + line),
    "columns reversed": each_line(lambda line: ",".join(line.split(",")[::-1])),
    "fenced": lambda text: f"```csv\n{text}```\n",
}


@pytest.mark.parametrize("clean", [CANDLES, WIDE], ids=["candles", "wide"])
@pytest.mark.parametrize("change", SAVED)
def test_saved_another_way(tmp_path, clean, change):
    expected = closes_of(read(tmp_path, {"BTC.csv": clean}).panel)
    assert list(expected["BTC"].values()) == DAILY.closes
    assert closes_of(read(tmp_path, {"BTC.csv": SAVED[change](clean)}).panel) == expected


def test_a_title_in_another_encoding_does_no_harm(tmp_path):
    panel = read(tmp_path, {"BTC.csv": ("Kurse in €\n" + european(CANDLES)).encode("cp1252")}).panel
    assert panel.closes[:, 0].tolist() == DAILY.closes


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%dT%H:%M:%S.000Z",
        "%Y/%m/%d %H:%M",
        "%d/%m/%Y %H:%M",
        "%d.%m.%y %H:%M:%S",
        "%-m/%-d/%Y %-I:%M %p",
        "%-m/%-d/%y %-H:%M",
        "%d %b %Y %H:%M",
        "%d-%b-%y %H:%M",
        '"%B %-d, %Y %I:%M:%S %p"',
        '"%a, %d %b %Y %H:%M:%S GMT"',
        "%Y%m%d %H%M%S",
        "%Y%m%dT%H%M%SZ",
        "%Y%m%d%H%M",
        "%Y年%m月%d日 %H:%M",
    ],
)
def test_times_spelled_another_way(tmp_path, spelling):
    assert read(tmp_path, HOURLY.text("time,BTC", f"{{d:{spelling}}},{{c}}")).panel.times.tolist() == HOURLY.times


def table_of(stamps):
    return "time,BTC\n" + "".join(f"{stamp},{100 + row}.5\n" for row, stamp in enumerate(stamps))


@pytest.mark.parametrize(
    "spell",
    [
        lambda time: time // 1000,
        lambda time: time / 1000,
        lambda time: time * 10**6,
        lambda time: f"{time:.9E}",
        lambda time: f'"{time:,}"',
        lambda time: f"{time / DAY + 25_569:.6f}",
        lambda time: to_datetime(time).astimezone(ZoneInfo("Asia/Kolkata")).strftime("%F %T%z"),
    ],
)
def test_times_counted_another_way(tmp_path, spell):
    assert read(tmp_path, table_of(map(spell, HOURLY.times))).panel.times.tolist() == HOURLY.times


def test_local_times_across_a_change_of_clocks(tmp_path):
    times = Candles(72, start=START + 299 * DAY).times
    local = [to_datetime(time).astimezone(ZoneInfo("Europe/Berlin")) for time in times]
    assert read(tmp_path, table_of(local)).panel.times.tolist() == times
    naive = table_of(f"{moment:%F %T}" for moment in local)
    with pytest.raises(UserError, match=r"two prices for 2024-10-27T02:00.*--timezone"):
        read(tmp_path, naive)
    understood = read(tmp_path, naive, timezone="Europe/Berlin")
    assert closes_of(understood.panel)["BTC"] == {t: 100.5 + row for row, t in enumerate(times) if row not in (24, 25)}
    assert "2 rows whose time a change of clocks" in " ".join(understood.notes)


def test_dates_that_could_be_either_way_round(tmp_path):
    text = table_of(f"01/{day:02}/2024" for day in range(1, 13))
    with pytest.raises(UserError, match=r"line 3.*'01/02/2024'.*--dates day-first or --dates month-first"):
        read(tmp_path, text)
    assert read(tmp_path, text, dates="month-first").panel.times.tolist() == DAILY.times[:12]
    assert [to_datetime(time).month for time in read(tmp_path, text, dates="day-first").panel.times] == [*range(1, 13)]


def test_a_two_digit_year_in_front_is_not_taken_for_a_day(tmp_path):
    text = DAILY.text("time,BTC", "{d:%y-%m-%d},{c}")
    with pytest.raises(UserError, match="--dates year-first"):
        read(tmp_path, text)
    assert read(tmp_path, text, dates="year-first").panel.times.tolist() == DAILY.times


def test_a_mark_that_could_be_either(tmp_path):
    text = "time;ETH\n2024-01-01;2,351\n2024-01-02;2,360\n2024-01-03;2,210\n"
    with pytest.raises(UserError, match=r"line 2, column 'ETH': '2,351'.*--decimal point or --decimal comma"):
        read(tmp_path, text)
    assert read(tmp_path, text, decimal="comma").panel.closes[0, 0] == 2.351
    assert read(tmp_path, text, decimal="point").panel.closes[0, 0] == 2351
    assert read(tmp_path, text.replace("2,210", "2,21")).panel.closes[0, 0] == 2.351


def spoiled(line, cell, value, text=CANDLES):
    rows = [row.split(",") for row in text.splitlines()]
    rows[line - 1][cell] = value
    return "\n".join(map(",".join, rows))


@pytest.mark.parametrize("nothing", ["", "null", "N/A", "#DIV/0!", "NaN", "inf", "-", "0"])
def test_a_missing_price_is_unknown(tmp_path, nothing):
    closes = closes_of(read(tmp_path, spoiled(4, 1, nothing, WIDE)).panel)
    assert list(closes["BTC"].values()) == DAILY.closes[:2] + DAILY.closes[3:]
    assert len(closes["ETH"]) == 40


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (spoiled(2, 4, "about 42000"), "line 2, column 'Close': 'about 42000' is not a number"),
        (spoiled(2, 1, "about 1", DAILY.text("time,BTC", "{d:%F},{c}")), "line 2, column 'BTC'"),
        (spoiled(2, 0, "2024-13-01"), "line 2, column 'Date': '2024-13-01' is not a time"),
        (spoiled(9, 0, ""), "line 9, column 'Date': '' is not a time"),
        (spoiled(41, 0, "2024-02-30"), "line 41.*is not a time"),
        (spoiled(9, 1, "42,000.5", WIDE), "line 9.*beyond the header's last column"),
        (spoiled(9, 1, '"42000.5', WIDE), "line 9.*quote"),
        (spoiled(9, 1, '"42000,5"', WIDE), "line 9.*is not a number"),
        (spoiled(9, 4, "4.208.593.238.682.350"), "line 9.*lost its decimal point.*spreadsheet"),
        (HOURLY.text("unix,BTC", "{t:.5E},{c}"), "line 2.*a spreadsheet has rounded"),
        (HOURLY.text("time,BTC", "{d:%F %T} EST,{c}"), "line 2.*--timezone"),
        (DAILY.text(HEADER, "{d:%F},{o},{h},{l},{c:.0f}00,{v}"), "line 2.*far outside its row's high and low"),
        (DAILY.text("Date,Open,High,Low,Volume", "{d:%F},{o},{h},{l},{v}"), "no column of closes.*--price-column"),
        (DAILY.text("Dag,Öppning,Högst,Lägst,Stängning", "{d:%F},{o},{h},{l},{c}"), "candles.*--price-column"),
        (DAILY.text("", "{d:%F},{c},{v}"), "no header"),
        (DAILY.text("time,BTC,", "{d:%F},{c},{v}"), "line 2.*Name that column"),
        (DAILY.text("time,BTC,BTC", "{d:%F},{c},{o}"), "two prices"),
        (table_of(DAILY.times).replace(",1", ",-0.1").replace(".5", ""), "look like returns"),
        (table_of([START, START + HOUR, START + 2 * HOUR, 3 * START // HOUR * HOUR - 10**5 * HOUR]), "mistyped"),
        ("BTC,ETH\n100.5,7.5\n101.5,7.25\n", "no column of times"),
        (HEADER, "no rows"),
        ("", "is empty"),
    ],
    ids=lambda value: value[-24:],
)
def test_refusals_name_the_cause(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("name", ["a.parquet", "a.feather", "a.json", "a.csv.gz", "a.zip", "a.xlsx", "a.csv"])
def test_a_file_that_is_not_what_it_says(tmp_path, name):
    with pytest.raises(UserError, match=re.escape(name)):
        read(tmp_path, {name: bytes(range(256)) * 4})


def test_columns_can_be_named(tmp_path):
    text = DAILY.text("Saved,Dag,Mynt,Köp,Sälj", "2024-06-01,{d:%F},ETH,{o},{c}")
    panel = read(tmp_path, text, time_column="dag", asset_column="Mynt", price_column="Sälj").panel
    assert closes_of(panel) == {"ETH": dict(zip(DAILY.times, DAILY.closes, strict=True))}
    with pytest.raises(UserError, match=r"no column 'Slut' for --price-column\. Choose from Saved, Dag"):
        read(tmp_path, text, price_column="Slut")
