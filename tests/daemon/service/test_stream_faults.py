"""Whatever happens to the stream of trades, the stored bars are true or unknown, and no alert fires."""

import asyncio
from contextlib import asynccontextmanager

import numpy as np
import pytest
from aiohttp import web

from lockstep.demo.market import ASSETS
from lockstep.feeds.trades import stream
from lockstep.times import DAY, MINUTE, SECOND
from tests.support.exchanges.rig import NOW, Rig, warm_folder
from tests.support.service import scrape, until

# A short reference, so that the folder warms up quickly.
TRADES = {"source": "trades", "signals": {"stress": {"reference": 720}}}
STEP = 2 * SECOND


@pytest.fixture(scope="module")
def warm_minutes(tmp_path_factory):
    return asyncio.run(warm_folder(tmp_path_factory.mktemp("minute"), MINUTE, TRADES))


@pytest.fixture
async def rig(warm_minutes, tmp_path):
    async with Rig(tmp_path, MINUTE, trades_per_bar=60).serving() as rig:
        rig.start_from(warm_minutes)
        yield rig


@asynccontextmanager
async def trading(rig, until_bar=5, monitor=TRADES):
    """The block runs late in bar 1. Afterwards trading goes on, and no alert may have fired."""
    async with rig.daemon(monitor):
        await until(lambda: rig.fake.subscribers and rig.fake.subscribers[0].sent_until)
        await rig.run_until(lambda: rig.clock.now() >= rig.time_of(NOW + 1) + 50 * SECOND, STEP)
        yield
        await rig.run_until(lambda: rig.measured(NOW + until_bar) and not rig.status.problem, STEP)
        assert not rig.alerts()


def without_candles(rig):
    rig.venue.garble_candles = lambda asset, rows: []


async def test_a_sound_stream_needs_no_candles(rig):
    async with trading(rig):
        without_candles(rig)
        await rig.run_until(lambda: rig.measured(NOW + 4), STEP)
        metrics = await scrape(rig.running.url)
    assert not {bar for bars in rig.unknown().values() for bar in bars} - {0}
    assert rig.stored().traded[-1] == pytest.approx(list(rig.venue.traded.values()))
    assert metrics["lockstep_feed_trades_total", "test"] > 1_000
    assert metrics["lockstep_feed_reconnects_total", "test"] == 0


async def close(rig):
    await rig.fake.subscribers[0].socket.close()


async def reset(rig):
    rig.fake.subscribers[0].request.transport.abort()


async def mute(rig):
    rig.fake.subscribers[0].muted = True


async def refuse_handshakes(rig):
    until = rig.clock.now() + MINUTE

    async def interfere(name, request):
        return web.Response(status=503) if "stream" in request.path and rig.clock.now() < until else None

    rig.fake.interfere = interfere
    await reset(rig)


def subscription_answered(answer):
    async def fault(rig):
        def once(dialect, asked, replies):
            rig.fake.answer_subscription = lambda dialect, asked, replies: (asked, replies)
            return [], answer(dialect)

        rig.fake.answer_subscription = once
        await close(rig)

    return fault


async def replay_after_reconnect(rig):
    rig.fake.replays = 90 * SECOND
    await close(rig)


async def stop_answering_anything(rig):
    await mute(rig)
    rig.fake.subscribers[0].request.transport.pause_reading()


BREAKS = {
    "clean close": close,
    "reset": reset,
    "refused handshake": refuse_handshakes,
    "pongs but no data, from just before the close": mute,
    "no pongs": stop_answering_anything,
    "subscribe refused": subscription_answered(lambda dialect: [dialect.refusal]),
    "subscribe never answered": subscription_answered(lambda dialect: []),
    "replay after reconnect": replay_after_reconnect,
}


@pytest.mark.parametrize("candles", [True, False], ids=["repaired", "no candles"])
@pytest.mark.parametrize("fault", BREAKS)
async def test_a_break_in_the_stream(rig, fault, candles):
    async with trading(rig):
        if not candles:
            without_candles(rig)
        await BREAKS[fault](rig)
    assert rig.health.reconnects >= 1
    unknown = rig.unknown()
    assert unknown == {} if candles else all(1 in unknown[asset] for asset in ASSETS[:6])


@pytest.mark.parametrize("cause", ["shutdown notice", "the 24-hour cut"])
async def test_a_planned_end_loses_no_trade(rig, cause, monkeypatch):
    assert stream._RETIRED_AFTER < DAY
    async with trading(rig, until_bar=4):
        without_candles(rig)
        [old] = rig.fake.subscribers
        if cause == "shutdown notice":
            await old.socket.send_json({"e": "serverShutdown", "E": rig.clock.now()})
        else:
            monkeypatch.setattr(stream, "_RETIRED_AFTER", MINUTE)
        await until(lambda: len(rig.fake.subscribers) == 2)
        monkeypatch.undo()
    assert old not in rig.fake.subscribers
    assert not {bar for bars in rig.unknown().values() for bar in bars} - {0}
    assert rig.health.dropped["duplicate"] > 0
    assert rig.health.errors == 0


def in_bar(rig, bar, trade, first=0, last=60):
    return first * SECOND <= trade.time - rig.time_of(NOW + bar) < last * SECOND


# What is sent in place of an asset's trades, the count that shows it, and whether bar 2 can be known without candles.
BAD_TICKS = {
    "duplicate": (lambda rig, trades: trades + trades, "duplicate", True),
    "out of order": (lambda rig, trades: trades[::-1], None, True),
    "id gap": (lambda rig, trades: [t for t in trades if not in_bar(rig, 2, t, 20, 30)], None, False),
    "the last of a bar lost": (lambda rig, trades: [t for t in trades if not in_bar(rig, 2, t, 55)], None, False),
    "zero price": (
        lambda rig, trades: [t._replace(price=0) if in_bar(rig, 2, t, 55) else t for t in trades],
        "malformed",
        False,
    ),
    "future stamp": (
        lambda rig, trades: trades + [t._replace(time=t.time + DAY, price=1) for t in trades],
        "malformed",
        True,
    ),
}


@pytest.mark.parametrize("fault", BAD_TICKS)
async def test_bad_ticks(rig, fault):
    garble, dropped, known = BAD_TICKS[fault]
    async with trading(rig):
        without_candles(rig)
        rig.fake.garble_trades = lambda asset, trades: garble(rig, trades) if asset in ASSETS[:4] else trades
    unknown = rig.unknown()
    assert [asset for asset in unknown if 2 in unknown[asset]] == ([] if known else list(ASSETS[:4]))
    assert [reason for reason, count in rig.health.dropped.items() if count] == ([dropped] if dropped else [])


async def test_malformed_frames_cost_nothing_else(rig):
    async with trading(rig, until_bar=3):
        socket = rig.fake.subscribers[0].socket
        for frame in ('{"e":"trade","s":"ALFAUSDT","p":"1', "<html>", '{"s":"ALFAUSDT","t":1,"p":"x","q":"1","T":1}'):
            await socket.send_str(frame)
        await socket.send_bytes(b"\xff\x00")
    assert rig.unknown() == {}
    assert (rig.health.dropped["malformed"], rig.health.reconnects) == (4, 0)


async def test_one_silent_symbol_is_repaired_and_subscribed_to_again(rig):
    async with trading(rig, until_bar=19):
        del rig.fake.subscribers[0].sent_until["ALFA"]
        await rig.run_until(lambda: rig.health.reconnects, 4 * STEP)
        assert "ALFA" in rig.fake.subscribers[-1].sent_until
    assert rig.unknown() == {}
    assert rig.health.repaired >= 15


async def test_a_step_of_a_thousand_times_between_two_trades_is_unknown(rig):
    rig.venue.closes[NOW + 2 :, :2] *= 1_000
    rig.venue.fresh_opens = {(NOW + 2, asset) for asset in ASSETS[:2]}
    async with trading(rig):
        pass
    assert rig.unknown() == {"ALFA": [2], "BRAVO": [2]}


@pytest.mark.parametrize(("minutes", "step"), [(60, MINUTE), (17, 4 * SECOND)])
async def test_a_time_without_a_network_is_repaired_in_full(rig, minutes, step):
    async def interfere(name, request):
        return web.Response(status=503)

    async with trading(rig, until_bar=minutes + 6):
        rig.fake.interfere = interfere
        await reset(rig)
        await rig.run_for(minutes * MINUTE, step)
        assert rig.status.phase == "stale"
        rig.fake.interfere = None
    assert rig.unknown() == {}


async def test_a_ban_on_requests_does_not_stop_a_working_stream(rig):
    async def interfere(name, request):
        return web.Response(status=418, headers={"Retry-After": "86400"})

    async with rig.daemon(TRADES):
        await rig.run_until(lambda: rig.measured(NOW + 1), STEP)
        rig.fake.interfere = interfere
        rig.fake.garble_trades = lambda asset, trades: [
            t for t in trades if asset != "ALFA" or not in_bar(rig, 2, t, 9, 20)
        ]
        await rig.run_until(lambda: rig.measured(NOW + 5), STEP)
        assert rig.unknown() == {"ALFA": [2]}


@pytest.mark.parametrize("exchange", ["okx", "bybit", "kraken", "coinbase"])
async def test_breaks_and_nonsense_through_ccxt(tmp_path, exchange):
    """On five-second bars, for which these have no candles."""
    monitor = {"source": "trades", "exchange": exchange, "engines": ["trees"]}
    async with Rig(tmp_path, 5 * SECOND, trades_per_bar=5).serving() as rig, rig.daemon(monitor):
        for count, fault in enumerate([close, mute, subscription_answered(lambda dialect: [dialect.refusal])]):
            await rig.run_until(lambda: rig.measured((rig.clock.now() - rig.time_of(0)) // rig.bar), SECOND)
            await rig.run_for(20 * SECOND, SECOND)
            await rig.fake.subscribers[0].socket.send_str('{"cut": "off}')
            await fault(rig)
            await rig.run_until(lambda count=count: rig.health.reconnects > count and not rig.status.problem, SECOND)
        await rig.run_until(lambda: not np.isnan(rig.stored().closes[-3:]).any(), SECOND)
        assert rig.unknown().keys() == set(ASSETS[:6])


async def test_subscriptions_keep_within_binances_limits(tmp_path):
    assets = [f"COIN{number}" for number in range(1_030)]
    async with Rig(tmp_path, MINUTE, assets, bars=1).serving() as rig:
        monitor = {"source": "trades", "sampling": "refresh", "assets": assets, "engines": ["trees"]}
        async with rig.daemon(monitor):
            await until(lambda: sum(len(subscriber.sent_until) for subscriber in rig.fake.subscribers) == 1_030)
            assert sorted(len(subscriber.sent_until) for subscriber in rig.fake.subscribers) == [30, 1_000]
            assert max(len(subscriber.frames) for subscriber in rig.fake.subscribers) <= 5


@pytest.mark.parametrize("rule", [{"sampling": "trades", "trades_per_bar": 20}, {"sampling": "refresh"}], ids=str)
async def test_event_bars_carry_on_across_a_restart_with_the_absence_as_an_outage(tmp_path, rule):
    monitor = {"source": "trades", "bar": "3s", "engines": ["trees"]} | rule
    async with Rig(tmp_path, MINUTE, trades_per_bar=60).serving() as rig:
        for outages in (0, 1):
            async with rig.daemon(monitor):
                await until(lambda: rig.fake.subscribers and rig.fake.subscribers[0].sent_until)
                await rig.run_for(MINUTE, SECOND)
                await until(lambda: rig.status.phase == "live")
                assert rig.status.snapshot.outages >= outages
            rig.clock.set(rig.clock.now() + 20 * MINUTE, 0)
    bars = rig.stored()
    assert (bars.times[1:] == bars.ends[:-1]).all()
    assert np.isnan(bars.closes[np.argmax(bars.ends - bars.times)]).all()
    for bar in (bar for bar in bars if not np.isnan(bar.closes).any()):
        assert bar.closes.tolist() == [
            rig.venue.trades(a, bar.end - 2 * SECOND, bar.end)[-1].price for a in bars.assets
        ]
