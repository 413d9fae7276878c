"""A store of format 1 opens whole.

`format_1.db.xz` is a backup that commit 4052d58 made of its own run against `rig_of_the_fixture`, with `top = 4` and a
webhook named desk that stopped answering before the second fall. It holds three alerts. The last is still firing, and
its notice is still due.
"""

import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from lockstep.demo.market import ASSETS
from lockstep.errors import UserError
from lockstep.monitor.basket import Basket
from lockstep.monitor.market import Market
from lockstep.monitor.members import Members
from lockstep.monitor.signals.coupling import CouplingDetector
from lockstep.monitor.signals.thread import Thread
from lockstep.settings.store import StoreSettings
from lockstep.store import store as store_module
from lockstep.store.backup import back_up
from lockstep.store.database import FILE_NAME, FORMAT_VERSION
from lockstep.store.export import stored_bars
from lockstep.store.store import Store
from lockstep_core.shifts.budget import Calibration
from tests.support.exchanges.rig import NOW, Rig
from tests.support.inbox import open_inbox
from tests.support.markets import monitor_settings
from tests.support.service import until

FIRING, LEFT_AT = "3f149cef83ea2251", NOW + 102


def rig_of_the_fixture(folder):
    rig = Rig(folder, assets=ASSETS[:5])
    rig.venue.closes[: NOW - 800] = np.nan
    rig.venue.closes[NOW + 2 :] *= 0.85
    rig.venue.closes[NOW + 100 :] *= 0.7
    return rig


@pytest.fixture
def folder(tmp_path):
    (tmp_path / FILE_NAME).write_bytes(lzma.decompress(Path(__file__).with_name("format_1.db.xz").read_bytes()))
    return tmp_path


def contents(folder):
    with closing(sqlite3.connect(folder / FILE_NAME)) as sql:
        tables = [name for (name,) in sql.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        rows = {table: sql.execute(f"SELECT * FROM {table}").fetchall() for table in tables}
        return sql.execute("PRAGMA user_version").fetchone()[0], rows


def test_every_row_is_kept_and_a_second_opening_changes_nothing(folder):
    version, before = contents(folder)
    assert (version, [len(before[table]) for table in ("bars", "history", "alerts", "outbox")]) == (1, [902, 734, 5, 1])
    series, first = before["bars"][0][:2]
    for _ in range(2):
        with closing(Store(StoreSettings(data_dir=folder))) as store:
            assert store.watchlists.of(series) == {first: ASSETS[:4]}
        version, after = contents(folder)
        assert (version, {table: after[table] for table in before}) == (FORMAT_VERSION, before)


def test_a_migration_that_fails_leaves_the_old_format_whole(folder, monkeypatch):
    before, (first, second) = contents(folder), store_module._MIGRATIONS
    monkeypatch.setattr(store_module, "_MIGRATIONS", (first, f"{second} SELECT * FROM missing;"))
    with pytest.raises(UserError, match="no such table"):
        Store(StoreSettings(data_dir=folder))
    assert contents(folder) == before


async def test_readers_leave_it_as_it_is(folder):
    before = contents(folder)
    async with rig_of_the_fixture(folder).serving() as rig:
        bars = stored_bars(rig.settings())
    np.testing.assert_allclose(bars.closes, rig.venue.truth(bars), rtol=1e-12)
    assert contents(back_up(folder, folder / "copy").parent) == contents(folder) == before


async def carry_on(rig, start, **signals):
    """Runs from the bar `start` until well after the second fall. Returns what was sent and recorded."""
    rig.clock.set(rig.time_of(start), 0)
    async with rig.serving(), open_inbox() as inbox:
        receivers = {"desk": {"kind": "webhook", "url": inbox.url}}
        async with rig.daemon({"top": 4, "signals": signals}, alerts={"receivers": receivers}) as daemon:
            for bar in (start, *range(LEFT_AT + 2, LEFT_AT + 120, 2)):
                await rig.reach(bar)
            await until(lambda: (FIRING, "resolved") in [(notice["id"], notice["state"]) for notice in inbox.taken])
            return inbox.taken, daemon.store.alerts.newest(100), daemon.store.history.newest(rig.status.series, 1)[0][1]


async def test_the_daemon_sends_the_due_notice_and_goes_on_as_if_it_had_never_stopped(folder):
    # Format 1 had no `crash`, and another `coupling` score, so those two cannot have the same past.
    alike = {"crash": {"enabled": False}, "coupling": {"enabled": False}}
    sent, alerts, readings = await carry_on(rig_of_the_fixture(folder), LEFT_AT, **alike)
    _, unbroken_alerts, unbroken_readings = await carry_on(rig_of_the_fixture(folder / "unbroken"), NOW, **alike)
    assert (sent[0]["id"], sent[0]["state"]) == (FIRING, "firing")
    assert (alerts[0].signal, alerts[0].state, alerts[0].time) == ("stress", "resolved", unbroken_alerts[0].time)
    assert {alert.id for alert in alerts if alert.signal == "stress"} >= {
        alert.id for alert in unbroken_alerts if alert.signal == "stress"
    }
    assert readings == pytest.approx(unbroken_readings, rel=1e-6)


async def test_new_signals_join_the_saved_alerts_thread_and_the_old_coupling_tail_is_forgotten(folder):
    with closing(Store(StoreSettings(data_dir=folder))) as store:
        series = contents(folder)[1]["bars"][0][0]
        saved = store.read(series, "state")["measures"]["signals.coupling"]
    assert saved["watches"]["up"]["calibration"]["expected"] > 0
    detector = CouplingDetector(Basket(Members(Market("test", monitor_settings(), ASSETS[:4]))), Thread())
    detector.restore(saved)
    assert detector.watches["up"].calibration == Calibration()
    assert detector.state()["levels"] == saved["levels"]

    sent, alerts, _ = await carry_on(rig_of_the_fixture(folder), LEFT_AT)
    [crash] = [notice for notice in sent if (notice["signal"], notice["state"]) == ("crash", "firing")]
    assert (crash["severity"], crash["follows"]["id"]) == ("critical", FIRING)
    assert [alert.state for alert in alerts if alert.id == FIRING] == ["resolved", "firing"]
