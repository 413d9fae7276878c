import asyncio
from contextlib import asynccontextmanager

import numpy as np
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from lockstep.assets.identity import Segment
from lockstep.clock import FastClock
from lockstep.daemon.daemon import running
from lockstep.demo.binance import SimulatedBinance
from lockstep.demo.market import SimulatedMarket
from lockstep.feeds import dvol
from lockstep.feeds.client import open_exchange
from lockstep.settings.exchange import ExchangeSettings
from lockstep.times import HOUR, MINUTE
from tests.support.markets import START, monitor_settings, panel_of
from tests.support.service import scrape, service_settings, until

BASE = {"BTC": 50, "ETH": 70}


def level(currency, time):
    return BASE[currency] + 10 * np.sin((time - START) / HOUR / 100)


async def candles(request):
    """As Deribit documents it: the newest candles first, a page at a time."""
    first, last, seconds = (int(request.query[key]) for key in ("start_timestamp", "end_timestamp", "resolution"))
    step = seconds * 1_000
    starts = list(range(-(-first // step) * step, last + 1, step))
    data = [[start, 1, 2, 0.5, level(request.query["currency"], start + step)] for start in starts[-100:]]
    return web.json_response({"result": {"data": data, "continuation": starts[-101] if len(starts) > 100 else None}})


def deribit(handler):
    app = web.Application()
    app.router.add_get("/www.deribit.com/api/v2/public/get_volatility_index_data", handler)
    return TestServer(app, host="127.0.0.1")


@asynccontextmanager
async def feed(handler, bar="1h"):
    async with deribit(handler) as server:
        settings = ExchangeSettings(url=str(server.make_url("")), requests_per_second=10_000)
        client = open_exchange(Segment("deribit"), settings)
        try:
            yield dvol.DvolFeed("test", monitor_settings(bar=bar, nonlinear={"dvol": ["BTC", "ETH"]}), client)
        finally:
            await client.close()


@pytest.mark.parametrize(("bar", "length"), [("1h", HOUR), ("4h", 4 * HOUR), ("5m", 5 * MINUTE)])
async def test_each_bar_gets_the_level_at_its_close_across_pages(bar, length):
    panel = panel_of(np.ones((250, 2)), ("BTC", "SOL"), length)
    async with feed(candles, bar) as context:
        wide = await context.widen(panel)
        assert (await context.widen(wide)).assets == wide.assets == ("BTC", "SOL", "BTC-DVOL", "ETH-DVOL")
        assert len(await context.widen(panel[:0])) == 0
    expected = np.column_stack([panel.closes, level("BTC", panel.ends), level("ETH", panel.ends)])
    np.testing.assert_allclose(wide.closes, expected)


async def test_a_passing_failure_is_tried_again(monkeypatch):
    monkeypatch.setattr(dvol, "_PATIENCE", 10.0)
    failures = [web.Response(status=503)]

    async def flaky(request):
        return failures.pop() if failures else await candles(request)

    async with feed(flaky) as context:
        assert not np.isnan((await context.widen(panel_of(np.ones((2, 1))))).closes).any()


@pytest.mark.parametrize(
    "reply",
    [
        {"status": 503},
        {"text": "<html>maintenance</html>"},
        {"text": '{"error": {"code": 10028, "message": "too_many_requests"}}', "status": 400},
        {"text": '{"result": {"data": [[1, 2]]}}'},
        {"text": f'{{"result": {{"data": [[{START}, 1, 1, 1, -5]], "continuation": {2 * START}}}}}'},
        None,
    ],
)
async def test_a_bad_reply_or_none_leaves_the_level_unknown_and_the_prices_whole(reply, monkeypatch):
    monkeypatch.setattr(dvol, "_PATIENCE", 0.2)

    async def broken(_):
        await asyncio.sleep(0 if reply else 0.5)
        return web.Response(**reply or {})

    async with feed(broken) as context:
        wide = await context.widen(panel_of(np.ones((2, 1))))
    np.testing.assert_array_equal(wide.closes, [[1, np.nan, np.nan]] * 2)


async def test_the_daemon_forecasts_dvol_from_its_backfill_and_its_live_bars(tmp_path):
    midnight = START + 24 * 200 * HOUR
    clock = FastClock(midnight - 50 * MINUTE, speed=0)
    binance = SimulatedBinance(SimulatedMarket(START, None, ("BTC", "ETH", "SOL")), clock)
    monitor = {"top": 3, "engines": ["trees", "nonlinear"], "nonlinear": {"window": 2_400, "dvol": ["BTC"]}}
    async with binance.serving() as url, deribit(candles) as server:
        exchanges = {"deribit": {"url": str(server.make_url("")), "requests_per_second": 10_000}}
        async with running(service_settings(url, tmp_path, monitor, exchanges=exchanges), clock) as daemon:
            status = daemon.board.monitors["test"]
            backfilled = await until(lambda: status.snapshot and status.snapshot.nonlinear.get("BTC"))
            clock.set(midnight + 10 * MINUTE, speed=0)
            await until(lambda: status.snapshot.nonlinear["BTC"].time > backfilled.time)
            metrics = await scrape(daemon.url)
    assert backfilled.last == pytest.approx(level("BTC", midnight - 24 * HOUR))
    assert metrics["lockstep_volatility", "BTC", "implied", "test"] == pytest.approx(level("BTC", midnight))
    assert "BTC-DVOL" not in status.snapshot.trees["kendall"].assets
