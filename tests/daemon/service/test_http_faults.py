"""Whatever is wrong with the exchange's replies, the bars end up true, and the exchange is not hammered."""

import asyncio
from itertools import pairwise

import ccxt.async_support
import pytest
from aiohttp import web

from lockstep.times import DAY, HOUR, MINUTE, SECOND
from tests.support.exchanges.rig import NOW
from tests.support.service import get, scrape, until

HTML = {"text": "<html><body>Please log in</body></html>", "content_type": "text/html"}


def reply(**response):
    async def answer(request):
        return web.Response(**response)

    return answer


async def hang(request):
    await asyncio.sleep(5)


async def reset(request):
    request.transport.abort()
    return web.Response()


FAULTS = {
    "451": (reply(status=451), 'does not serve this region (HTTP 451). In the config, set exchange = "coinbase"'),
    "403 with HTML": (reply(status=403, **HTML), "blocks this region or this address"),
    "200 with HTML": (reply(**HTML), "something other than JSON"),
    "500": (reply(status=500), "Cannot reach binance"),
    "503": (reply(status=503, **HTML), "Cannot reach binance"),
    "error inside a 200": (reply(text='{"code":-1001,"msg":"Internal error."}'), "binance"),
    "an error that lasts": (reply(status=400, text='{"code":-1100,"msg":"Illegal characters"}'), "rejects a request"),
    "cut-off JSON": (reply(text='[[1700000000000,"1","1","1","1","1"]'), "something other than JSON"),
    "hang": (hang, "RequestTimeout"),
    "reset": (reset, "Cannot reach binance"),
}


def strike(rig, answer, path=""):
    async def interfere(name, request):
        return await answer(request) if path in request.path_qs else None

    rig.fake.interfere = interfere


@pytest.mark.parametrize("path", ["", "klines"], ids=["every request", "candles only"])
@pytest.mark.parametrize("fault", FAULTS)
async def test_two_hours_of_bad_replies(rig, fault, path, monkeypatch):
    answer, words = FAULTS[fault]
    async with rig.daemon():
        await rig.reach(NOW + 1)
        strike(rig, answer, path)
        rig.fake.requests.clear()
        if fault == "hang":
            monkeypatch.setattr(ccxt.async_support.binance, "timeout", property(lambda _: 100))
        rig.clock.set(rig.time_of(NOW + 2) + 10 * SECOND, 0)
        await until(lambda: rig.status.problem)
        assert words in rig.status.problem
        assert (await scrape(rig.running.url))["lockstep_feed_up", "test"] == 0
        await rig.run_for(2 * HOUR, 4 * MINUTE)
        # At most one round at each of the clock's 31 stops: the time and six assets. aiohttp resends after a reset.
        assert len(rig.fake.requests) <= {"451": 20, "reset": 31 * 13}.get(fault, 31 * 7)
        rig.fake.interfere = None
        monkeypatch.undo()
        await rig.run_until(lambda: rig.measured(NOW + 5), 10 * MINUTE)
        assert rig.unknown() == {}
        assert (rig.status.problem, rig.alerts()) == (None, [])


async def test_a_429_and_then_a_ban_are_waited_out_to_the_second(rig):
    refusals = [(429, 90), (418, 7_200)]

    async def refuse(request):
        if refusals:
            status, seconds = refusals.pop(0)
            return web.Response(status=status, headers={"Retry-After": str(seconds)})
        return None

    async with rig.daemon():
        await rig.reach(NOW + 1)
        strike(rig, refuse)
        rig.fake.requests.clear()
        rig.clock.set(rig.time_of(NOW + 2) + 10 * SECOND, 0)
        await rig.run_until(lambda: "banned" in (rig.status.problem or ""), 10 * SECOND)
        await rig.run_until(lambda: rig.measured(NOW + 4), 5 * MINUTE)
        pauses = [later[1] - earlier[1] for earlier, later in pairwise(rig.fake.requests)]
        assert pauses[0] >= 90 * SECOND
        assert pauses[1] >= 7_200 * SECOND
        assert rig.unknown() == {}
        assert not rig.alerts()


async def test_one_symbol_that_always_fails_does_not_hold_up_the_rest(rig):
    async with rig.daemon():
        await rig.reach(NOW + 1)
        strike(rig, reply(status=500), "ALFA")
        rig.clock.set(rig.time_of(NOW + 2) + 10 * SECOND, 0)
        await rig.run_until(lambda: rig.measured(NOW + 2), 20 * SECOND)
        await rig.reach(NOW + 3)
        assert rig.unknown() == {"ALFA": [1, 2]}
        assert not rig.alerts()


@pytest.mark.parametrize("skew", [-5 * HOUR, -40 * SECOND, 40 * SECOND, 5 * HOUR])
async def test_bars_close_by_the_exchanges_clock(rig, skew):
    rig.venue.skew = skew
    rig.clock.set(rig.clock.now() - skew, 0)
    async with rig.daemon():
        for bar in (1, 2):
            await rig.reach(NOW + bar)
        assert rig.stored().ends[-1] == rig.time_of(NOW + 2)
        assert rig.unknown() == {}
        assert rig.status.phase == "live"
        assert (await scrape(rig.running.url))["lockstep_feed_clock_skew_seconds", "test"] == skew / SECOND


@pytest.mark.parametrize("lie", [3 * HOUR, 400 * DAY])
async def test_a_wrong_time_from_the_exchange_seals_nothing_early(rig, lie):
    rig.venue.lie_about_time = lie
    async with rig.daemon():
        await rig.run_until(lambda: len(rig.fake.requests) > 2 and rig.clock.now() > rig.time_of(NOW + 2), 5 * MINUTE)
        rig.venue.lie_about_time = 0
        await rig.run_until(lambda: rig.measured(NOW + 4), 5 * MINUTE)
        assert rig.unknown() == {}


async def test_a_restart_while_the_exchange_is_away_shows_what_is_stored_until_that_is_stale(rig):
    strike(rig, reply(status=503))
    async with rig.daemon() as daemon:
        await until(lambda: rig.status.problem)
        assert rig.status.phase == "live"
        assert rig.measured(NOW)
        rig.clock.set(rig.time_of(NOW + 4), 0)
        code, text = await get(f"{daemon.url}/readyz")
        assert (code, text.partition(". ")[0]) == (503, "test: stale")
