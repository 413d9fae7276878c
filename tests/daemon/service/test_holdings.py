"""The book through the real daemon: bad candles, and a holdings file that is edited as it runs."""

import asyncio

import numpy as np
import pytest

from lockstep.daemon import holdings as keeper
from lockstep.errors import UserError
from lockstep.settings.root import load_settings
from tests.support.command import lockstep
from tests.support.exchanges.rig import NOW, Rig
from tests.support.inbox import open_inbox
from tests.support.service import scrape, until

MONITOR = """
engines = ["trees"]
assets = ["ALFA", "BRAVO", "CHARLIE", "DELTA"]
holdings = "held.csv"
book.history = 360
"""


@pytest.fixture
async def rig(tmp_path, monkeypatch):
    monkeypatch.setattr(keeper, "LOOK_EVERY", 0.02)
    async with Rig(tmp_path / "data").serving() as rig, open_inbox() as rig.inbox:
        rig.config, rig.held = tmp_path / "lockstep.toml", tmp_path / "held.csv"
        rig.config.write_text(
            'store.data_dir = "data"\nhttp.port = 0\n'
            f'alerts.receivers.hook = {{ kind = "webhook", url = "{rig.inbox.url}" }}\n'
            f'exchanges.binance = {{ url = "{rig.url}", requests_per_second = 100_000 }}\n[monitors.test]{MONITOR}'
        )
        yield rig


def hold(rig, **units):
    rig.held.write_text("asset,units\n" + "".join(f"{asset},{amount}\n" for asset, amount in units.items()))


def start(rig):
    return rig.daemon_with(load_settings(rig.config, forgive_holdings=True))


async def book_with(rig, **units):
    def book():
        found = rig.status.snapshot and rig.status.snapshot.book
        return found and {each.asset: each.units for each in found.positions} == units and found

    return await until(book, 30)


def heard(rig, signal):
    return [notice for notice in rig.inbox.taken if notice["signal"] == signal]


@pytest.mark.parametrize("fault", ["missing", "low of zero", "wick"])
async def test_a_bad_candle_hides_no_loss_and_no_recovery(rig, fault):
    closes, struck = rig.venue.closes[:, 0], rig.time_of(NOW + 1)
    closes[NOW - 800 :] = 1 / (1 + 1e-5 * (np.arange(len(closes) - NOW + 800) % 2)) * 50
    closes[NOW + 1 :] *= 0.9 if fault == "wick" else 0.6
    closes[NOW + 1] /= 3.6 if fault == "wick" else 1

    def garble(row):
        if fault == "wick":
            return [[row[0], row[4], row[4], row[4], row[4], row[5]] if row[0] == struck + rig.bar else row]
        return [row] if row[0] != struck else [] if fault == "missing" else [[*row[:3], 0.0, *row[4:]]]

    rig.venue.garble_candles = lambda asset, rows: (
        [new for row in rows for new in garble(row)] if asset == "ALFA" else rows
    )
    hold(rig, ALFA=1, USDT=50)
    async with start(rig):
        await rig.reach(NOW)
        await rig.reach(NOW + (2 if fault == "low of zero" else 3), late=True)
        book = rig.status.snapshot.book
        assert book.drawdown == pytest.approx(0.05 if fault == "wick" else 0.2, abs=1e-4)
        assert book.positions[0].price_note is None
        assert (await until(lambda: heard(rig, "holding")))[0]["reasons"]["assets"] == ["ALFA"]


async def test_an_edit_is_taken_up_at_once_and_is_no_profit(rig):
    hold(rig, ALFA=1, FOXTROT=30, USDT=100)
    async with start(rig):
        await rig.reach(NOW)
        await rig.reach(NOW + 2)
        before = await book_with(rig, ALFA=1, FOXTROT=30)
        hold(rig, ALFA=5, FOXTROT=30, USDT=100)
        await book_with(rig, ALFA=5, FOXTROT=30)
        hold(rig, ALFA=5, ECHO=-9, USDT=9_000)
        after, closes = await book_with(rig, ALFA=5, ECHO=-9), rig.venue.closes[:, [0, 4]]
        assert after.value == pytest.approx(closes[NOW + 1] @ [5, -9] + 9_000)
        assert (after.profit_week, after.drawdown) == pytest.approx((before.profit_week, before.drawdown))
        await rig.reach(NOW + 4)
        last = rig.status.snapshot.book
        assert rig.running.store.alerts.fired_since(rig.time_of(NOW + 1)) == []
    async with start(rig):
        assert await book_with(rig, ALFA=5, ECHO=-9) == last


async def test_a_broken_file_keeps_the_last_good_book_through_a_restart(rig):
    rig.held.write_text("asset,units\nALFA,lots\n")
    with pytest.raises(ExceptionGroup) as refused:
        async with start(rig):
            await asyncio.sleep(30)
    assert refused.group_contains(UserError, match="held.csv")
    hold(rig, ALFA=1)
    async with start(rig) as daemon:
        await rig.reach(NOW)
        hold(rig, ALFA=2, NOSUCH=1)
        await until(lambda: heard(rig, "holdings_file"))
        assert "does not trade 'NOSUCH'" in heard(rig, "holdings_file")[0]["summary"]
        rig.held.write_text("asset,units\nALFA,\nBRAVO,2\n")
        await until(lambda: "no amount of ALFA" in rig.status.holdings_problem)
        assert (await scrape(daemon.url))["lockstep_holdings_file_broken", "test"] == 1
        commands = ("status", "--port", daemon.url.rpartition(":")[2]), ("backup", rig.folder.parent / "copy")
        runs = (asyncio.to_thread(lockstep, *command, "--config", rig.config) for command in commands)
        status, backup = await asyncio.gather(*runs)
        assert (status.returncode, backup.returncode, "no amount of ALFA" in status.stdout) == (0, 0, True)
    rig.held.unlink()
    async with start(rig):
        await rig.reach(NOW + 1)
        await book_with(rig, ALFA=1)
        hold(rig, ALFA=3)
        await book_with(rig, ALFA=3)
        await until(lambda: len(heard(rig, "holdings_file")) > 1)
    assert [notice["state"] for notice in heard(rig, "holdings_file")] == ["firing", "resolved"]
