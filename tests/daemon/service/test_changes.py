"""Listings and settings change, and the stored bars go on being used."""

import weakref

import numpy as np
from aiohttp import web

from lockstep.daemon.daemon import running
from lockstep.demo.loopback import serving
from lockstep.demo.market import ASSETS
from lockstep.monitor import fitness
from lockstep.monitor.market import Market
from lockstep.store.export import stored_bars
from lockstep.times import HOUR, MINUTE, SECOND
from tests.support.exchanges.rig import NOW, Rig
from tests.support.inbox import open_inbox
from tests.support.service import scrape, until

MONDAY = NOW + 6 * 24


def asked_for_history(rig, before=NOW - 10):
    """The assets whose older candles were asked of Binance."""
    queries = [
        dict(pair.split("=") for pair in path.partition("?")[2].split("&"))
        for *_, path in rig.fake.requests
        if "klines" in path
    ]
    return {query["symbol"].removesuffix("USDT") for query in queries if int(query["startTime"]) < rig.time_of(before)}


async def pass_a_monday(rig):
    await rig.reach(MONDAY - 1, late=True)
    before = rig.status.snapshot
    await rig.reach(MONDAY, late=True)
    await rig.reach(MONDAY + 1, late=True)
    return before, rig.status.snapshot


async def test_the_weekly_review_follows_a_renaming_and_a_new_listing(rig):
    renamed = rig.venue.closes[:, 0].copy()
    renamed[: NOW + 30] = rig.venue.closes[NOW + 30 :, 0] = np.nan
    async with rig.daemon():
        await rig.reach(NOW + 30)
        rig.venue.removed.add("ALFA")
        rig.venue.add("币安人生", renamed)
        before, after = await pass_a_monday(rig)
        assert before.excluded == {"ALFA": fitness.SILENT}
        assert (after.assets, after.excluded) == (ASSETS[1:6], {"币安人生": fitness.SHORT})
        assert (await scrape(rig.running.url))["lockstep_asset_excluded", "币安人生", "test", fitness.SHORT] == 1
        assert rig.unknown() == {"ALFA": list(range(30, 145)), "币安人生": list(range(-100, 30))}
        assert not [alert for alert in rig.alerts() if alert.severity != "info"]


async def test_a_watched_asset_keeps_its_place_until_it_is_well_down_the_list(rig):
    async with rig.daemon({"top": 4}):
        await rig.reach(NOW + 1)
        rig.venue.traded |= {"ALFA": 1.0, "DELTA": 1.5e6, "ECHO": 1e9}
        rig.venue.add("GOLF", rig.venue.closes[::-1, 0], traded=2.0)
        _, after = await pass_a_monday(rig)
    assert after.assets == ("BRAVO", "CHARLIE", "DELTA", "ECHO")
    assert after.bars == 720


async def test_a_review_that_fails_is_put_off_and_a_named_asset_may_be_delisted(rig):
    reviews = []

    async def interfere(name, request):
        if "exchangeInfo" in request.path:
            reviews.append(request)
            return web.Response(status=500) if len(reviews) == 1 else None
        return None

    async with rig.daemon({"assets": ["alfa", "BRAVO/USDT", "binance:CHARLIE"]}):
        await rig.reach(NOW + 1)
        rig.fake.interfere = interfere
        rig.venue.removed.add("CHARLIE")
        await pass_a_monday(rig)
        await rig.reach(MONDAY + 2, late=True)
        assert (rig.status.phase, rig.status.snapshot.excluded) == ("live", {"CHARLIE": fitness.SILENT})
    assert len(reviews) == 2


async def test_a_perpetual_with_the_same_id_is_not_mistaken_for_the_spot_pair(rig, monkeypatch):
    spot = rig.venue.dialect.rest

    def with_perpetuals(venue, path, query):
        reply = spot(venue, path, query)
        if "exchangeInfo" in path:
            contract = {"contractType": "PERPETUAL", "marginAsset": "USDT", "deliveryDate": 4133404800000}
            reply["symbols"] = [market | contract for market in reply["symbols"]] + reply["symbols"]
        return reply

    monkeypatch.setattr(rig.venue.dialect, "rest", with_perpetuals)
    async with rig.daemon({"top": 5}):
        await rig.reach(NOW + 2)
    assert rig.status.snapshot.assets == ASSETS[:5]
    assert rig.unknown() == {"FOXTROT": [0, 1]}


async def test_a_longer_window_fetches_only_what_is_lacking_and_only_once(rig):
    longer = {"networks": {"window": 4_000}}
    async with rig.daemon(longer):
        await rig.reach(NOW + 1)
    assert rig.status.snapshot.bars == 4_000
    whole = rig.stored(since=0)
    np.testing.assert_array_equal(whole.closes, rig.venue.truth(whole))
    assert len(rig.fake.requests) < 6 * 3 + 8
    rig.fake.requests.clear()
    async with rig.daemon(longer):
        await rig.reach(NOW + 2)
    assert not asked_for_history(rig)


async def test_an_asset_that_comes_back_gets_the_bars_that_it_missed(rig):
    for assets, bar in ((ASSETS[:4], 20), (ASSETS[:5], 22)):
        async with rig.daemon({"assets": assets}):
            await rig.reach(NOW + bar)
    assert rig.unknown() == {"FOXTROT": list(range(22))}
    assert not asked_for_history(rig)


async def test_a_renamed_monitor_takes_over_the_stored_bars(rig):
    settings = rig.settings()
    settings = settings.model_copy(update={"monitors": {"renamed": settings.monitors["test"]}})
    async with running(settings, rig.clock) as daemon:
        await until(lambda: daemon.board.ready)
    assert len(stored_bars(settings)) > 2_000
    assert not asked_for_history(rig)


async def test_alerts_found_after_a_long_outage_are_history_and_not_news(warm_hourly, tmp_path):
    async def away(name, request):
        return web.Response(status=503)

    async with Rig(tmp_path, first_jump=NOW + 10).serving() as rig:
        rig.start_from(warm_hourly)
        async with rig.daemon() as daemon:
            await rig.reach(NOW + 1)
            record, recorded = daemon.store.alerts.record, []
            daemon.store.alerts.record = lambda steps, live: (recorded.append(live), record(steps, live))
            rig.fake.interfere = away
            rig.clock.set(rig.time_of(NOW + 200), 0)
            await until(lambda: rig.status.problem)
            rig.fake.interfere = None
            await rig.reach(NOW + 201)
            await rig.reach(NOW + 202)
            assert rig.alerts()
    assert (recorded[0], recorded[-1]) == (False, True)


async def test_one_monitor_on_five_exchanges_outlasts_the_loss_of_one(tmp_path):
    assets = ["ALFA", "okx:BRAVO", "bybit:CHARLIE", "kraken:DELTA/USDT", "coinbase:ECHO"]

    async def okx_away(name, request):
        return web.Response(status=503) if name == "okx" else None

    async with Rig(tmp_path).serving() as rig, rig.daemon({"assets": assets, "engines": ["trees"]}):
        await rig.reach(NOW + 1)
        rig.fake.interfere = okx_away
        rig.clock.set(rig.time_of(NOW + 2) + 10 * SECOND, 0)
        await rig.run_until(lambda: rig.measured(NOW + 2), MINUTE)
        assert "Cannot reach okx" in rig.status.problem
        rig.fake.interfere = None
        await rig.run_until(lambda: rig.measured(NOW + 3), HOUR // 12)
    assert rig.unknown() == {"okx:BRAVO": [1]}
    assert rig.status.snapshot.assets == ("ALFA", "bybit:CHARLIE", "coinbase:ECHO", "kraken:DELTA", "okx:BRAVO")


async def test_dvol_switched_on_later_gets_its_past_and_follows(rig):
    async def deribit(request):
        first, last = (int(request.query[f"{end}_timestamp"]) for end in ("start", "end"))
        return web.json_response(
            {"result": {"data": [[time, 1, 1, 1, time / HOUR] for time in range(first, last + 1, HOUR)]}}
        )

    app = web.Application()
    app.router.add_get("/{path:.*}", deribit)
    async with serving(app) as url, rig.daemon({"nonlinear": {"dvol": ["BTC"]}}, exchanges={"deribit": {"url": url}}):
        await rig.reach(NOW + 2)
    bars = rig.stored()
    np.testing.assert_array_equal(bars.closes[:, bars.assets.index("BTC-DVOL")], bars.times / HOUR)
    assert rig.status.snapshot.excluded == {"BTC-DVOL": fitness.LEVEL}


async def test_a_brief_halt_of_most_assets_at_the_review_evicts_none(rig):
    async with rig.daemon():
        await rig.reach(NOW)
        rig.venue.halted = set(rig.venue.assets[2:])
        before, after = await pass_a_monday(rig)
        assert len(before.assets) == len(after.assets) == 6


async def test_a_past_that_could_not_be_fetched_is_fetched_at_the_next_start(rig):
    async def interfere(name, request):
        return web.Response(status=500) if request.query.get("symbol") == "NEWUSDT" else None

    rig.venue.add("NEW", rig.venue.closes[::-1, 0])
    rig.fake.interfere, named = interfere, {"assets": rig.venue.assets}
    async with rig.daemon(named):
        await rig.run_until(lambda: rig.measured(NOW + 2), MINUTE)
        assert "NEW" in rig.status.snapshot.excluded
    rig.fake.interfere = None
    async with rig.daemon(named):
        await until(lambda: rig.status.phase == "live")
    assert not np.isnan(rig.stored()[:100].closes).any()


async def test_another_bar_length_resolves_the_old_alerts_and_starts_its_own_history(rig):
    rig.venue.closes[NOW + 2 :] *= 0.8
    async with open_inbox() as inbox:
        alerts = {"receivers": {"desk": {"kind": "webhook", "url": inbox.url}}}
        async with rig.daemon(alerts=alerts):
            await rig.reach(NOW + 2)
            await rig.reach(NOW + 3)
            first = (await until(lambda: inbox.taken))[0]
        async with rig.daemon({"bar": "2h", "engines": ["coupling"]}, alerts=alerts) as daemon:
            await until(lambda: (first["id"], "resolved") in [(each["id"], each["state"]) for each in inbox.taken])
            assert {time % (2 * HOUR) for time, _ in daemon.store.history.newest(rig.status.series, 100)} == {0}


async def test_a_change_of_assets_frees_the_old_monitor(rig, monkeypatch):
    markets = []

    def watched(*arguments):
        markets.append(weakref.ref(market := Market(*arguments)))
        return market

    monkeypatch.setattr("lockstep.monitor.monitor.Market", watched)
    async with rig.daemon():
        await rig.reach(NOW)
        rig.venue.removed.add("ALFA")
        await pass_a_monday(rig)
        assert [market() is not None for market in markets] == [False, True]
