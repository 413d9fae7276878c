"""Whatever is wrong with the candles, the stored bars are true or unknown, and no alert fires."""

import numpy as np
import pytest

from lockstep.demo.market import ASSETS
from lockstep.monitor import fitness
from lockstep.times import DAY, HOUR, MINUTE, SECOND
from tests.support.exchanges.rig import NOW
from tests.support.service import scrape, until

FOUR = ASSETS[:4]
TIME, OPEN, HIGH, LOW, CLOSE = range(5)


def changed(row, **cells):
    return [
        cells.get(name, value) for name, value in zip(("time", "open", "high", "low", "close", "_"), row, strict=True)
    ]


def priced(row, price):
    return changed(row, open=price, high=price, low=price, close=price)


# What is served in place of a row, and whether the true row is still among it.
BAD_ROWS = {
    "hole": (lambda row: [], False),
    "duplicate": (lambda row: [row, row], True),
    "two that disagree": (lambda row: [row, priced(row, 2 * row[CLOSE])], False),
    "off the grid": (lambda row: [row, changed(priced(row, 1.0), time=row[TIME] + MINUTE)], True),
    "future stamp": (lambda row: [row, changed(priced(row, 1.0), time=row[TIME] + 400 * DAY)], True),
    "seconds": (lambda row: [changed(row, time=row[TIME] // 1_000)], False),
    "microseconds": (lambda row: [changed(row, time=row[TIME] * 1_000)], False),
    "null": (lambda row: [priced(row, None)], False),
    "zero": (lambda row: [priced(row, 0.0)], False),
    "negative": (lambda row: [priced(row, -row[CLOSE])], False),
    "NaN": (lambda row: [priced(row, float("nan"))], False),
    "high below low": (lambda row: [changed(row, high=row[LOW] / 2)], False),
    "close outside the range": (lambda row: [changed(row, close=2 * row[HIGH])], False),
}


async def test_the_rig_would_show_a_false_alert(rig):
    """Half a percent of common movement would pass; what a fault could fake, were it taken as prices, does not."""
    rig.venue.closes[NOW + 2 :] *= np.exp(0.05 * np.sin(2.0 * np.arange(len(rig.venue.closes) - NOW - 2)))[
        :, np.newaxis
    ]
    async with rig.daemon():
        await rig.reach(NOW + 30)
        assert rig.alerts()


@pytest.mark.parametrize("struck", [ASSETS[:2], FOUR], ids=["a few assets", "most assets"])
@pytest.mark.parametrize("fault", BAD_ROWS)
async def test_bad_rows(rig, fault, struck):
    garble, survives = BAD_ROWS[fault]
    bad = {rig.time_of(NOW + 2), rig.time_of(NOW + 3)}
    rig.venue.garble_candles = lambda asset, rows: [
        served for row in rows for served in (garble(row) if asset in struck and row[TIME] in bad else [row])
    ]
    async with rig.daemon():
        await rig.reach(NOW + 16)
        assert rig.unknown() == ({} if survives else {asset: [2, 3] for asset in struck})
        assert rig.health.gaps == (0 if survives else len(struck))
        assert not rig.alerts()


async def test_the_open_bar_is_never_stored_and_reversed_rows_are_no_matter(rig):
    rig.venue.garble_candles = lambda asset, rows: rows[::-1]
    async with rig.daemon():
        rig.clock.set(rig.time_of(NOW + 3) + 2 * SECOND, 0)
        await until(lambda: rig.measured(NOW + 2))
        assert rig.stored().ends[-1] == rig.time_of(NOW + 2)
        await rig.reach(NOW + 3)
        assert rig.unknown() == {}
        assert (await scrape(rig.running.url))["lockstep_feed_lag_seconds", "test"] == 10


async def test_a_revision_is_counted_once_and_not_applied(rig):
    revised = rig.time_of(NOW)
    async with rig.daemon():
        await rig.reach(NOW + 1)
        rig.venue.garble_candles = lambda asset, rows: [
            priced(row, 1.1 * row[CLOSE]) if row[TIME] == revised and asset in FOUR else row for row in rows
        ]
        for bar in (2, 3, 4, 5):
            await rig.reach(NOW + bar)
        assert rig.unknown() == {}
        assert (await scrape(rig.running.url))["lockstep_feed_revisions_total", "test"] == 4
        assert not rig.alerts()


@pytest.mark.parametrize(("late_by", "unknown"), [(2 * MINUTE, {}), (20 * MINUTE, {"ALFA": [0]})])
async def test_a_late_bar_is_waited_for_until_the_deadline(rig, late_by, unknown):
    rig.venue.garble_candles = lambda asset, rows: [
        row for row in rows if asset != "ALFA" or row[TIME] + HOUR + late_by <= rig.clock.now()
    ]
    async with rig.daemon():
        await until(lambda: rig.measured(NOW))
        rig.clock.set(rig.time_of(NOW + 1), 0)
        await rig.run_until(lambda: rig.measured(NOW + 1), 10 * SECOND)
        assert rig.unknown() == unknown
        assert not rig.alerts()


async def test_candles_that_stop_for_hours_are_reported_and_then_taken_up(rig):
    rig.venue.garble_candles = lambda asset, rows: [row for row in rows if row[TIME] < rig.time_of(NOW)]
    async with rig.daemon():
        rig.clock.set(rig.time_of(NOW + 6), 0)
        await until(lambda: "has no candles after" in (rig.status.problem or "") and rig.status.phase == "stale")
        rig.venue.garble_candles = lambda asset, rows: rows
        await rig.reach(NOW + 8)
        assert rig.unknown() == {}
        assert (rig.status.problem, rig.alerts()) == (None, [])


async def test_an_outage_of_the_exchange_itself_is_counted_and_is_no_shock(rig):
    rig.venue.closes[NOW + 1 : NOW + 60] = np.nan
    async with rig.daemon():
        await rig.reach(NOW + 75)
        assert rig.unknown() == {asset: list(range(1, 60)) for asset in ASSETS[:6]}
        assert (await scrape(rig.running.url))["lockstep_outage_bars_total", "test"] == 59
        assert not rig.alerts()


async def test_an_empty_page_in_the_middle_of_history_is_asked_for_again(rig):
    slips = set(FOUR)

    def slip_once(asset, rows):
        if asset in slips and rows[0][TIME] > rig.time_of(NOW + 500):
            slips.remove(asset)
            return []
        return rows

    rig.venue.garble_candles = slip_once
    async with rig.daemon():
        await rig.reach(NOW + 1_050)
        assert not slips
        assert rig.unknown() == {}


@pytest.mark.parametrize("kind", ["new unit", "reused ticker", "history rewritten", "new unit within a candle"])
async def test_a_step_in_price_with_no_hole_is_not_a_return(rig, kind):
    async with rig.daemon():
        await rig.reach(NOW + 2)
        factor = 0.13 if kind == "reused ticker" else 1_000
        rig.venue.closes[NOW + 2 :, :4] *= factor
        if kind == "history rewritten":
            rig.venue.garble_candles = lambda asset, rows: [
                priced(row, row[CLOSE] * (factor if asset in FOUR and row[TIME] < rig.time_of(NOW + 2) else 1))
                for row in rows
            ]
        elif kind != "new unit within a candle":
            rig.venue.fresh_opens = {(NOW + 2, asset) for asset in FOUR}
        for bar in (4, 5, 16):
            await rig.reach(NOW + bar)
        assert rig.unknown() == ({} if kind == "new unit within a candle" else {asset: [2] for asset in FOUR})
        assert not rig.alerts()


async def test_a_crash_is_kept_however_large(rig):
    rig.venue.closes[NOW + 2 :, 0] *= 0.03
    async with rig.daemon():
        await rig.reach(NOW + 5)
        assert rig.unknown() == {}


@pytest.mark.parametrize("kind", ["halted with flat candles", "delisted but serving old bars", "removed"])
async def test_an_asset_that_stops_trading_is_left_out_with_its_reason(rig, kind):
    async with rig.daemon():
        await rig.reach(NOW + 1)
        if kind == "removed":
            rig.venue.removed.add("ALFA")
        elif kind == "delisted but serving old bars":
            old = rig.venue.candles("ALFAUSDT", HOUR, rig.time_of(NOW - 9), 10)
            rig.venue.garble_candles = lambda asset, rows: old if asset == "ALFA" else rows
        else:
            last = rig.venue.closes[NOW, 0]
            rig.venue.garble_candles = lambda asset, rows: [
                [row[TIME], *[last] * 4, 0] if asset == "ALFA" and row[TIME] > rig.time_of(NOW) else row for row in rows
            ]
        await rig.reach(NOW + 60)
        assert rig.unknown() == {"ALFA": list(range(1, 60))}
        metrics = await scrape(rig.running.url)
        assert metrics["lockstep_asset_excluded", "ALFA", "test", fitness.SILENT] == 1
        assert metrics["lockstep_feed_up", "test"] == 1
        assert not rig.alerts()
