"""Five exchanges' candles and trades, through the real ccxt client."""

import asyncio
import time

import numpy as np
import pytest
from aiohttp import web

from lockstep.assets.identity import Segment
from lockstep.bars.panel import Panel
from lockstep.clock import Clock
from lockstep.demo.market import ASSETS
from lockstep.errors import UserError
from lockstep.feeds.exchange import Exchanges
from lockstep.feeds.fetcher import CandleFetcher
from lockstep.feeds.trades.feed import TradeFeed
from lockstep.feeds.watchlist import choose_assets
from lockstep.settings.exchange import ExchangeSettings
from lockstep.times import HOUR, MINUTE, SECOND
from tests.support.exchanges.dialects import DIALECTS
from tests.support.exchanges.perpetuals import PERPETUALS
from tests.support.exchanges.rig import NOW, Rig
from tests.support.service import until

every_exchange = pytest.mark.parametrize("exchange", DIALECTS)
every_market = pytest.mark.parametrize(
    ("exchange", "market"), [*((name, "spot") for name in DIALECTS), *((name, "perpetual") for name in PERPETUALS)]
)


def venue_of(rig, exchange, market):
    return (rig.fake.venues if market == "spot" else rig.fake.perpetuals)[exchange]


def named(bases, market):
    return [base if market == "spot" else f"{base}/USDT:USDT" for base in bases]


@pytest.fixture
async def rig(tmp_path):
    async with Rig(tmp_path).serving() as rig:
        yield rig


async def fetch(rig, assets, bars, **monitor):
    async with rig.context(monitor, tries=1) as context:
        return await CandleFetcher(context, assets).fetch(rig.time_of(NOW - bars), rig.time_of(NOW))


@every_market
async def test_history_is_paged_past_a_late_listing_and_a_long_hole(rig, exchange, market):
    venue = venue_of(rig, exchange, market)
    venue.closes[: NOW - 400, 1] = venue.closes[NOW - 1_700 : NOW - 500, 2] = np.nan
    panel = await fetch(rig, named(ASSETS[:3], market), 2_100, exchange=exchange)
    expected = venue.truth(panel)
    if exchange == "kraken":
        expected[:-719] = np.nan
    np.testing.assert_array_equal(panel.closes, expected)
    assert panel.traded[-1] == pytest.approx([venue.traded[asset] for asset in ASSETS[:3]])
    assert len(rig.fake.requests) < 35


@every_market
async def test_the_most_traded_are_chosen_without_the_halted(rig, exchange, market):
    venue = venue_of(rig, exchange, market)
    venue.halted.add("ALFA")
    venue.traded["FOXTROT"] = 1e12
    async with rig.context({"exchange": exchange, "market": market, "top": 3}) as context:
        assert (await choose_assets(context)).assets == named(["BRAVO", "CHARLIE", "FOXTROT"], market)
        assert await CandleFetcher(context, ["BRAVO"]).now() == rig.clock.now()


@every_exchange
async def test_an_error_inside_a_200_is_an_error(rig, exchange):
    async def interfere(name, request):
        return web.json_response(DIALECTS[name].error_in_200) if "ALFA" in request.path_qs else None

    rig.fake.interfere = interfere
    with pytest.raises(UserError, match=exchange):
        await fetch(rig, ["ALFA"], 5, exchange=exchange)


async def test_a_bar_that_the_exchange_lacks_is_put_together_from_shorter_candles(rig):
    async with rig.context({"bar": "5h"}, tries=1) as context:
        end = rig.clock.now() // (5 * HOUR) * 5 * HOUR
        panel = await CandleFetcher(context, ["ALFA"]).fetch(end - 50 * HOUR, end)
    np.testing.assert_array_equal(panel.closes, rig.venue.truth(panel))
    assert panel.traded == pytest.approx(5 * rig.venue.traded["ALFA"])


async def test_requests_are_paced_at_a_fifth_of_what_binance_allows(rig):
    async with rig.context(exchanges={"binance": {"requests_per_second": None}}) as context:
        began = time.monotonic()
        await CandleFetcher(context, ASSETS[:6]).fetch(rig.time_of(NOW - 2), rig.time_of(NOW))
    assert time.monotonic() - began >= 0.6


@pytest.mark.parametrize(
    ("monitor", "message"),
    [
        ({"assets": ["ALFA", "okx:alfa/eur"]}, "okx does not trade 'ALFA' against EUR. It has ALFA/USDT"),
        ({"assets": ["ALFA", "ECHO"]}, "halted or delisted"),
        ({"assets": ["ALFA", "alfa/usdt"]}, "at least two assets"),
        ({"quote": "EUR"}, "choose another `quote`"),
        ({"assets": ["ALFA", "krakken:BRAVO"]}, "Did you mean 'kraken'"),
        ({"exchange": "okx", "bar": "10s"}, 'multiple of 1m, or set source = "trades"'),
        ({"exchange": "kraken", "market": "perpetual"}, "from binance, bybit, okx, and not from kraken"),
        ({"holdings": {"okx:ALFA/USD:ALFA": 1}}, "ALFA/USD:ALFA is an inverse or a dated contract"),
        ({"assets": ["ALFA", "ALFA/USDT:USDT-300317"]}, "inverse or a dated contract.*such as ALFA/USDT:USDT"),
        ({"market": "perpetual", "assets": ["ALFA", "BRAVOO"]}, "perpetual market does not trade.*mean 'BRAVO'"),
        ({"market": "perpetual", "holdings": {"1000PEPE": 1}}, "For the perpetual, write '1000PEPE/USDT:USDT'"),
        ({"source": "trades", "bar": "500ms"}, "at least a second"),
    ],
)
async def test_what_cannot_be_watched_is_refused_with_the_fix(rig, monitor, message):
    rig.venue.halted.add("ECHO")
    rig.fake.perpetuals["binance"].add("1000PEPE", rig.venue.closes[:, 0])
    async with rig.context(monitor) as context:
        with pytest.raises(UserError, match=message):
            context.check()
            await choose_assets(context)


async def test_holdings_and_two_reference_coins_are_watched_beside_the_top(tmp_path):
    assets = ("USDC", "WBTC", "ALFA", "DAI", "TUSD", "BRAVO", "CHARLIE", "DELTA")
    async with (
        Rig(tmp_path, assets=assets).serving() as rig,
        rig.context({"top": 2, "holdings": {"DELTA": 1}}) as context,
    ):
        assert (await choose_assets(context)).assets == ["ALFA", "BRAVO", "DAI", "DELTA", "USDC"]


@every_market
async def test_no_trade_is_lost_in_a_burst_of_every_symbol_with_over_a_thousand_of_one(tmp_path, exchange, market):
    assets, panels = ASSETS[:12], []
    monitor = {"exchange": exchange, "market": market, "source": "trades", "sampling": "trades", "trades_per_bar": 1}

    async def take(panel):
        panels.append(panel)
        return True

    def crowd(asset, trades):
        """Twelve hundred trades where ALFA had each one."""
        if asset != "ALFA":
            return trades
        return [t._replace(id=1_200 * t.id + n, size=t.size / 1_200) for t in trades for n in range(1_200)]

    def sent_before(end):
        return [crowd(asset, venue.trades(asset, began, int(end))) for asset in assets]

    async with Rig(tmp_path, MINUTE, assets).serving() as rig, rig.context(monitor) as context:
        venue, rig.fake.garble_trades = venue_of(rig, exchange, market), crowd
        nothing = Panel.blank(assets, np.array([], int), np.array([], int))
        feed = asyncio.create_task(TradeFeed(CandleFetcher(context, assets), rig.clock.now(), nothing).follow(take))
        await until(lambda: [len(subscriber.sent_until) for subscriber in rig.fake.subscribers] == [12])
        began = rig.clock.now()
        for seconds in (5, 15, 25):
            rig.clock.set(began + seconds * SECOND, 0)
            await rig.fake.send_trades()
            await until(lambda: panels and panels[-1].ends[-1] > rig.clock.now() - 4 * SECOND)
        # Every trade is counted, a moment before its bar is handed over.
        await until(lambda: context.health.trades == sum(map(len, sent_before(panels[-1].ends[-1]))), 30)
        bars = Panel.joined(panels)
        feed.cancel()
        await asyncio.gather(feed, return_exceptions=True)

    sent = sent_before(bars.ends[-1])
    assert sum(map(len, sent)) > 4_800
    assert not any(context.health.dropped.values())
    whole = bars.between(began + 11 * SECOND, None)
    values = [sum(t.price * t.size for t in trades if t.time >= whole.times[0]) for trades in sent]
    assert whole.traded.sum(axis=0) == pytest.approx(values)
    assert whole.closes[-1].tolist() == [trades[-1].price for trades in sent]


@every_market
async def test_a_symbol_that_is_removed_stops_being_a_problem(rig, exchange, market):
    async with rig.context({"exchange": exchange, "market": market}) as context:
        fetcher, span = CandleFetcher(context, ASSETS[:3]), (rig.time_of(NOW - 2), rig.time_of(NOW))
        await fetcher.fetch(*span)
        venue_of(rig, exchange, market).removed.add("ALFA")
        fetching = asyncio.create_task(fetcher.fetch(*span))
        await rig.run_until(fetching.done, MINUTE)
        assert np.isnan((await fetcher.fetch(*span)).closes).tolist() == [[True, False, False]] * 2
        assert context.health.problem is None


async def test_old_pages_turned_down_during_a_fault_are_asked_for_again(rig):
    async def interfere(name, request):
        return web.json_response({"code": -1100, "msg": "Illegal"}, status=400) if "klines" in request.path else None

    async with rig.context() as context:
        rig.fake.interfere = interfere
        fetching = asyncio.create_task(
            CandleFetcher(context, ["ALFA"]).fetch(rig.time_of(NOW - 2_500), rig.time_of(NOW))
        )
        await until(lambda: context.health.problem)
        rig.fake.interfere = None
        await rig.run_until(fetching.done, MINUTE)
    np.testing.assert_array_equal(fetching.result().closes, rig.venue.truth(fetching.result()))


def test_odd_names_of_candles_are_passed_over():
    for name in ("phemex", "backpack"):
        exchanges = Exchanges({name: ExchangeSettings(url="http://127.0.0.1")}, Clock())
        assert HOUR in exchanges[Segment(name)].candle_lengths()


async def test_cash_in_the_holdings_is_not_looked_for_on_the_exchange(rig):
    async with rig.context({"assets": ["ALFA"], "holdings": {"BRAVO": 1, "USDT": 25_000}}) as context:
        assert (await choose_assets(context)).assets == ["ALFA", "BRAVO"]


def test_a_mistyped_exchange_table_is_refused():
    with pytest.raises(UserError, match="Did you mean 'binance'"):
        Exchanges({"binanse": ExchangeSettings()}, Clock())


async def test_cancelling_one_wait_for_the_markets_spares_another(rig):
    async with rig.context() as context:
        exchange = context.exchanges[context.home]
        waits = [asyncio.create_task(exchange.markets()) for _ in range(2)]
        await asyncio.sleep(0)
        await asyncio.sleep(0)
        waits[1].cancel()
        assert "ALFA/USDT" in await waits[0]


async def test_a_blocked_perpetual_market_is_named_and_does_not_stop_spot(rig):
    async def interfere(name, request):
        return web.Response(status=451) if "fapi" in request.path else None

    rig.fake.interfere = interfere
    async with rig.context(tries=1) as context:
        span = rig.time_of(NOW - 5), rig.time_of(NOW)
        with pytest.raises(UserError, match=r"binance's perpetual market does not serve.*from bybit or okx"):
            await CandleFetcher(context, ["ALFA/USDT:USDT"]).fetch(*span)
        panel = await CandleFetcher(context, ["ALFA"]).fetch(*span)
    np.testing.assert_array_equal(panel.closes, rig.venue.truth(panel))


async def test_spot_and_perpetuals_share_one_allowance_of_requests(rig):
    async with rig.context(exchanges={"okx": {"requests_per_second": 20}}) as context:
        began, assets = time.monotonic(), ["okx:ALFA", "okx:BRAVO", "okx:ALFA-PERP", "okx:BRAVO-PERP"]
        await CandleFetcher(context, assets).fetch(rig.time_of(NOW - 2), rig.time_of(NOW))
    assert time.monotonic() - began >= (len(rig.fake.requests) - 2) / 20 >= 0.2
