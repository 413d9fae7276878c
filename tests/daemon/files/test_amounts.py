"""Holdings, market values and the config, as users save and type them."""

import pytest

from lockstep.errors import UserError
from lockstep.settings.root import load_settings
from tests.support.outside import shared_data
from tests.support.price_files import write

HELD = {"BTC": 1.5, "ETH": 1200.25}


def monitor(folder, setting, text=""):
    config, _ = write(folder, {"conf/lockstep.toml": f"[monitors.m]\n{setting}\n", "conf/a.csv": text})
    return load_settings(config).monitors["m"]


@pytest.mark.parametrize(
    "text",
    [
        "asset,units\nBTC,1.5\nETH,1200.25\n",
        "BTC,1.5\nETH,1200.25",
        "\ufeffMein Depot\r\n\r\nWährung;Anzahl\r\nbtc;1,5\r\n;\r\neth;1.200,25\r\nSumme;1.201,75\r\n",
        'Quantity, Coin ,\n1.5,BTC/USDT,\n"1,200.25",ETH/USDT,\n',
        "Name,Symbol,Price,Amount,Value (USD)\nBitcoin,BTC,60000,1.5,90000\nEther,ETH,1,1200.25,9\nTotal,,,,9\n",
        "wallet,asset,balance\ncold,BTC,1\nhot,Bitcoin,0.5\nhot,ETH,1200.25\n",
    ],
)
def test_holdings(tmp_path, text):
    assert monitor(tmp_path, 'holdings = "a.csv"', text).holdings == HELD


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("asset,weight\nBTC,0.6\nETH,0.4\n", "units held, not their value or weight"),
        ("asset,cold,hot\nBTC,1,2\n", r"'cold', 'hot'.*column = "),
        ("asset,units\nBTC,\nETH,2\n", "line 2.*no amount of BTC"),
        ("BTC,lots\nETH,2\n", "line 1.*not a number"),
        ("asset,units\nBTC,1,5\nETH,2\n", "line 2.*beyond the header"),
        ("asset;units\nBTC;1,500\n", 'line 2.*decimal = "point"'),
        ("asset,units\n", "no rows"),
    ],
)
def test_holdings_that_are_unclear(tmp_path, text, message):
    with pytest.raises(UserError, match=f"holdings: .*{message}"):
        monitor(tmp_path, 'holdings = "a.csv"', text)


@pytest.mark.parametrize("perpetual", ["BTC/USDT:USDT", "BTCUSDT.P", "BTC-USDT-SWAP", "btc-perp"])
def test_a_perpetual_is_not_added_to_its_spot(tmp_path, perpetual):
    for rows, held in (("BTC,20\n", {"BTC": 20}), ("BTCUSDT,20\n", {"BTC": 20}), ("", {})):
        found = monitor(tmp_path, 'holdings = "a.csv"', f"asset,units\n{rows}{perpetual},-20\n")
        assert found.holdings == held | {perpetual: -20}
        assert found.named_assets[-1].symbol == "BTC/USDT:USDT"


def test_the_column_and_the_mark_can_be_named(tmp_path):
    setting = 'holdings = { file = "a.csv", column = "Hot", decimal = "comma" }'
    assert monitor(tmp_path, setting, "asset;cold;hot\nBTC;9;1,500\n").holdings == {"BTC": 1.5}


def test_market_values(tmp_path):
    text = "Rank,Name,Symbol,Price,Market Cap,Market cap rank\n1,Bitcoin,btc,$60000,$1.2T,1\n2,New,NEW,$1,,2\n"
    assert monitor(tmp_path, 'members.market_values = "a.csv"', text).members.market_values == {"BTC": 1.2e12}
    with pytest.raises(UserError, match=r"line 3.*listed twice"):
        monitor(tmp_path, 'members.market_values = "a.csv"', "symbol,cap\nUNI,5\nUNI,7\n")


def test_of_market_values_by_date_the_latest_are_used_and_that_is_said(tmp_path, capsys):
    setting = f'members.market_values = "{shared_data("market_caps_2021.csv")}"'
    values = monitor(tmp_path, setting).members.market_values
    assert (len(values), values["BTC"]) == (277, 901_558_072_619)
    assert "cap_usd_2021-12-17" in capsys.readouterr().err


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"Cannot read .*conf/b\.csv"):
        monitor(tmp_path, 'holdings = "b.csv"')


def test_the_config_may_be_typed_in_any_case(tmp_path):
    clean = '[http]\nport = 1\n[monitors.Mine]\nbar = "1m"\nengines = ["trees"]\nholdings = {BTC = 1}\n'
    clean += 'members.pegged = ["DAI"]\ncoupling.short_window = 99\n'
    typed = '[HTTP]\nPort = 1\n[Monitors.Mine]\nBAR = "1m"\nEngines = ["Trees"]\nHoldings = {btc = 1}\n'
    typed += 'Members.Pegged = ["dai"]\nCoupling.Short-Window = 99\n'
    one, other = write(tmp_path, {"clean.toml": clean, "typed.toml": "\ufeff" + typed.replace("\n", "\r\n")})
    assert load_settings(other) == load_settings(one)
    assert load_settings(other, {"http": {"port": 2}}).http.port == 2


@pytest.mark.parametrize(
    ("rows", "assets"),
    [
        ("BTC,20 Okx:BTC/USDT,-20 KRAKEN:XMRUSD,3", "BTC okx:BTC kraken:XMR/USD"),
        ("BTC,1 BTC/USDC,-1 ETH,1 ETH/EUR,1", "BTC BTC/USDC ETH ETH/EUR"),
        ("BTC,1 AIXBT,500", "BTC AIXBT"),
        ("ETH,1 BTC,1 RENBTC,1 CRVUSD,1", "ETH BTC RENBTC CRVUSD"),
        ("BTC-USD,1 btc,1 SEIUSD,1 BTC-PERP,-1 ETH-USD,2", "BTC SEI BTC/USDT:USDT ETH"),
        ("BTC-EUR,1 ETH-EUR,1", "BTC ETH"),
    ],
)
def test_rows_of_holdings_are_added_up_only_where_they_are_one_asset(tmp_path, rows, assets):
    found = monitor(tmp_path, 'holdings = "a.csv"', rows.replace(" ", "\n"))
    assert [found.home.name(asset) for asset in found.named_assets] == assets.split()


@pytest.mark.parametrize("holdings", ['"a.csv"', "{ BTCUSDT = -20 }"])
def test_among_perpetuals_a_holding_must_say_which_it_is(tmp_path, holdings):
    with pytest.raises(UserError, match="'BTCUSDT' could be the coin or its perpetual; write 'BTC' or 'BTC/USDT:USDT'"):
        monitor(tmp_path, f'market = "perpetual"\nholdings = {holdings}', "BTCUSDT,-20\n")


@pytest.mark.parametrize(
    ("setting", "text"),
    [
        ('"a.csv"', "as_of,asset,units\n2022-05-01,BTC,1\n2022-05-01,ETH,2\n2022-05-13,BTC,1\n2022-05-13,btc,0.5\n"),
        ('"a.csv"', "Coin;Qty;As_Of\r\nBTC;1,5;13.05.2022\r\nBTC;1;01.05.2022\r\nETH;2;01.05.2022\r\n"),
        ("{ 2022-05-13 = { btc = 1.5 }, '2022-05-01T02:00+02:00' = { BTC = 1, ETH = 2 } }", ""),
    ],
)
def test_dated_holdings(tmp_path, setting, text):
    statements = monitor(tmp_path, f"holdings = {setting}", text).holdings.statements
    assert statements == ((1_651_363_200_000, {"BTC": 1, "ETH": 2}), (1_652_400_000_000, {"BTC": 1.5}))


@pytest.mark.parametrize(
    ("setting", "text", "message"),
    [
        ('"a.csv"', "as_of,asset,units\n01/02/2022,BTC,1\n03/04/2022,BTC,2\n", 'dates = "day-first"'),
        ('"a.csv"', "as_of,asset,units\n2022-01-02,BTC,1\n,ETH,2\n", "line 3"),
        ("{ 2022-05-13 = { BTC = 1 }, ETH = 2 }", "", "'ETH' is not a date"),
        ('"a.csv"', "As of,asset,units\n2022-01-02,BTC,1\n2022-01-03,BTC,2\n", "name that column as_of"),
        ('"a.csv"', "as_of,units\n2022-01-02,1\n2022-01-03,2\n", "no assets"),
        ("{ BTC = nan }", "", "holdings.BTC.*finite"),
    ],
)
def test_dated_holdings_that_are_unclear(tmp_path, setting, text, message):
    with pytest.raises(UserError, match=message):
        monitor(tmp_path, f"holdings = {setting}", text)


@pytest.mark.parametrize(
    "text",
    [
        "date,asset,units\n2021-01-01,BTC,1\n2021-06-01,BTC,0.5\n2021-06-01,ETH,1200.25\n",
        "asset,units,As of\nBTC,1.5,2021-01-01 10:00:01\nETH,1200.25,2021-01-01 10:00:02\n",
    ],
)
def test_rows_with_dates_of_their_own_are_added_up(tmp_path, capsys, text):
    assert monitor(tmp_path, 'holdings = "a.csv"', text).holdings == HELD
    assert "as_of" in capsys.readouterr().err
