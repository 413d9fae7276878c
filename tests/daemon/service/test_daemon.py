"""The daemon against the simulated Binance, through the real ccxt client."""

import json

import numpy as np
import pytest
from aiohttp import web

from lockstep.clock import FastClock
from lockstep.daemon.daemon import running
from lockstep.demo.binance import SimulatedBinance
from lockstep.demo.market import ASSETS, SimulatedMarket
from lockstep.times import HOUR, MINUTE, from_datetime
from tests.support.markets import START
from tests.support.service import get, scrape, service_settings, until

NOW, JUMP = 12_000, 12_010


@pytest.fixture
def exchange():
    clock = FastClock(START + NOW * HOUR + 10 * MINUTE, speed=0)
    return SimulatedBinance(SimulatedMarket(START, JUMP, ASSETS[:10]), clock)


async def reach(daemon, bar):
    """Move the clock into `bar`, and wait for the one before it to be published."""
    daemon.board.clock.set(START + bar * HOUR + 10 * MINUTE, speed=0)
    status = daemon.board.monitors["test"]
    await until(lambda: status.snapshot and from_datetime(status.snapshot.time) == START + (bar - 1) * HOUR)
    return status.snapshot


async def test_backfills_follows_and_alerts_on_metrics(exchange, tmp_path):
    active = ("lockstep_shift_active", "up", "test", "coupling")
    async with exchange.serving() as url, running(service_settings(url, tmp_path), exchange.clock) as daemon:
        await reach(daemon, NOW)
        assert await get(f"{daemon.url}/readyz") == (200, "test: live\n")
        assert (await scrape(daemon.url))[active] == 0
        for bar in range(NOW + 1, JUMP + 24):
            await reach(daemon, bar)
        metrics = await scrape(daemon.url)
        snapshot = json.loads((await get(f"{daemon.url}/api/monitors/test"))[1])
        alerts = json.loads((await get(f"{daemon.url}/api/alerts"))[1])
        assert (await get(f"{daemon.url}/api/monitors/other"))[0] == 404

    assert metrics[active] == 1
    assert metrics["lockstep_market_coupling_index", "test"] == snapshot["coupling"]["market_index"]
    assert metrics["lockstep_last_bar_timestamp_seconds", "test"] * 1000 == START + (JUMP + 22) * HOUR
    assert next(alert for alert in alerts if alert["signal"] == "coupling")["state"] == "firing"
    leader, follower = exchange.market.leads[0]
    assert snapshot["networks"]["rank_returns"]["t_values"][leader][follower] > 2.58


async def test_a_restart_with_more_assets_keeps_its_bars_and_fetches_the_new_ones_past(exchange, tmp_path):
    async with exchange.serving() as url:
        for count, bar in ((4, NOW), (6, NOW + 5)):
            settings = service_settings(url, tmp_path, {"top": count})
            async with running(settings, exchange.clock) as daemon:
                snapshot = await reach(daemon, bar)
            assert snapshot.assets == ASSETS[:count]
            assert snapshot.bars == 720
    returns = np.diff(np.log(exchange.market.closes(NOW + 5)[-721:, :6]), axis=0)
    largest = np.linalg.eigvalsh(np.corrcoef(returns.T))[-1]
    assert snapshot.coupling.market_index == pytest.approx((largest**0.5 - 1) / (6**0.5 - 1))


async def test_says_when_the_exchange_is_away_and_serves_nothing_stale(exchange, tmp_path):
    away = True

    @web.middleware
    async def gate(request, handler):
        return web.Response(status=503) if away else await handler(request)

    exchange.app.middlewares.append(gate)
    async with exchange.serving() as url, running(service_settings(url, tmp_path), exchange.clock) as daemon:
        status = daemon.board.monitors["test"]
        await until(lambda: status.problem)
        code, text = await get(f"{daemon.url}/readyz")
        assert code == 503
        assert "Cannot reach binance" in text
        assert "lockstep demo" in text
        assert (await get(f"{daemon.url}/healthz"))[0] == 200

        away = False
        await reach(daemon, NOW + 1)
        away = True
        exchange.clock.set(START + (NOW + 6) * HOUR, speed=0)
        await until(lambda: status.problem)
        metrics = await scrape(daemon.url)
        assert metrics["lockstep_monitor_ready", "test"] == 0
        assert ("lockstep_market_coupling_index", "test") not in metrics
        assert (await get(f"{daemon.url}/api/monitors/test"))[0] == 503
