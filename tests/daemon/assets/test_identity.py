"""One identity, one name and one kind, however an asset is spelled."""

import itertools
import random

import pytest

from lockstep.assets.identity import Asset, Home
from lockstep.assets.kinds import Kind
from lockstep.assets.lookup import Lookup
from lockstep.assets.tickers import FAMILIAR, QUOTES, STOCKS
from lockstep.settings.members import MemberSettings

SPOT, PERPETUAL = Home("binance", "USDT"), Home("binance", "USDT", perpetual=True)


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("BTC", "btc BTC/USDT btc/usdt binance:BTC BTCUSDT BTC-USDT btc_usdt BINANCE:BTCUSDT XBT Bitcoin"),
        ("BTC/USD", "BTC-USD XBT/USD XXBTZUSD btcusd"),
        ("BTC/USDT:USDT", "btc/usdt:usdt BTCUSDT.P BINANCE:BTCUSDT.P BTC-PERP BTC-USDT-SWAP BTCUSDT:USDT BTCUSDTPERP"),
        ("okx:BTC/USDT:USDT", "OKX:BTCUSDT.P okx:BTC-USDT-SWAP"),
        ("kraken:XMR/USD", "Kraken:xmr/usd KRAKEN:XMRUSD"),
        ("hitbtc:BTC", "HITBTC:BTC"),
        ("ETH/BTC", "ETHBTC eth-btc"),
        ("1000PEPE", "1000pepeusdt"),
        ("币安人生", "币安人生/USDT"),
    ],
)
def test_every_spelling_has_one_name(name, spellings):
    assert {SPOT.name(SPOT.asset(spelling)) for spelling in (name, *spellings.split())} == {name}


@pytest.mark.parametrize("ticker", "RENBTC LUSD TUSD WBTC STETH AUSDT GBTC BITCOIN PERP UNISWAP BRK-B BTC-DVOL".split())  # noqa: SIM905
def test_a_ticker_that_only_looks_like_something_else_stays_whole(ticker):
    assert SPOT.asset(ticker) == Asset("binance", ticker, "USDT")


def test_among_perpetuals_a_ticker_is_the_perpetual_and_a_holding_is_the_coin():
    names = [PERPETUAL.name(PERPETUAL.asset(name)) for name in ("BTC", "BTCUSDT", "okx:BTC", "BTC/USDT")]
    assert names == ["BTC/USDT:USDT", "BTC/USDT:USDT", "okx:BTC/USDT:USDT", "BTC/USDT"]
    assert PERPETUAL.name(PERPETUAL.spot.asset("BTC")) == "BTC/USDT"


def test_a_name_reads_back_as_its_asset_and_as_no_other():
    draw = random.Random(0)
    parts = [*sorted(FAMILIAR), *QUOTES, "A", "ST", "1000", "PERP", "SWAP", "BITCOIN", "币"]
    bases = {"".join(draw.choices(parts, k=draw.randint(1, 2))) for _ in range(600)} - {"XBT"}
    assets = [
        Asset(exchange, base, quote, quote * perpetual)
        for exchange, base, quote, perpetual in itertools.product(("binance", "okx"), bases, ("USDT", "EUR"), (0, 1))
    ]
    for home in (SPOT, PERPETUAL, Home("okx", "EUR")):
        assert [home.asset(home.name(asset)) for asset in assets] == assets


def test_any_text_is_a_name():
    draw = random.Random(1)
    pieces = [*"/:-_. ()\n", "BTC", "usdt", ".P", "SWAP", "okx", "é", ""]
    for _ in range(5_000):
        text = "".join(draw.choices(pieces, k=draw.randint(0, 6)))
        assert Lookup([text], SPOT).nearest(text) == text


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        (Kind.PEGGED, "U RWUSD KGST usdc okx:USDC/EUR USDC/USDT:USDT PAXG-USD EUR"),
        (Kind.WRAPPED, "WBTC kraken:WBTC/USD"),
        (Kind.STOCK, "NVDAB bybit:TSLAX NVDABUSDT"),
        (Kind.COIN, "BNB ARB SHIB CKB DGB TRB AVAX TRX BTC/USDC EUR/USD EURUSD"),
    ],
)
def test_kinds(kind, names):
    assert set(map(MemberSettings().kinds.of, names.split())) == {kind}


def test_no_familiar_coin_is_on_the_list_of_stocks():
    assert FAMILIAR.isdisjoint(STOCKS)


@pytest.mark.parametrize(
    ("columns", "name", "exact", "nearest"),
    [
        ("btc-usdt ETH", "BTC", "btc-usdt", "btc-usdt"),
        ("x X", "x", "x", "x"),
        ("BTC-USD ETH-USD", "BTC/USDT", None, "BTC-USD"),
        ("BTC-EUR ETH-EUR", "BTC", None, "BTC-EUR"),
        ("BTC/EUR ETH SOL", "BTC", None, None),
        ("ETH/BTC SOL", "ETH", None, None),
        ("ETH SOL", "ETH/BTC", None, None),
        ("USDJPY EURJPY", "USD", None, None),
        ("XMR", "kraken:XMR/USD", None, "XMR"),
        ("BTC okx:BTC/USDT:USDT", "BTC-PERP", None, "okx:BTC/USDT:USDT"),
        ("BTC ETH", "BTC/USDT:USDT", None, "BTC"),
    ],
)
def test_finding_a_column(columns, name, exact, nearest):
    lookup = Lookup(columns.split(), SPOT)
    assert (lookup.exact(name), lookup.nearest(name)) == (exact, nearest)
