"""Mutes and digests, through a running daemon."""

import asyncio
import json
from datetime import time

import pytest

from lockstep.alerts.digest_sender import last_due
from lockstep.errors import UserError
from lockstep.settings.root import load_settings
from lockstep.store.mutes import FILE_NAME, read_mutes
from lockstep.store.store import Store
from lockstep.times import DAY, HOUR, to_datetime
from tests.support.command import lockstep, refusal
from tests.support.exchanges.rig import NOW, Rig
from tests.support.inbox import open_inbox
from tests.support.markets import START
from tests.support.service import get, scrape, until

LIGHT = {"engines": ["coupling"], "coupling": {"ica_assets": 2}}


def falling_rig(folder):
    rig = Rig(folder)
    rig.venue.closes[NOW + 2 :] *= 0.75
    return rig


async def test_the_command_mutes_a_running_daemon_until_it_is_ended(tmp_path):
    async with falling_rig(tmp_path).serving() as rig, open_inbox() as inbox:
        receivers = {"desk": {"kind": "webhook", "url": inbox.url}}
        async with rig.daemon(LIGHT, alerts={"receivers": receivers}) as daemon:
            await rig.reach(NOW)
            done = await asyncio.to_thread(lockstep, "mute", "2h", "--signals", "crash", "--data-dir", tmp_path)
            assert done.stdout.startswith("Muted: crash notices until")
            await until(lambda: rig.status.mutes)
            await rig.reach(NOW + 4)
            await until(lambda: inbox.taken)
            assert {notice["signal"] for notice in inbox.taken} == {"coupling"}
            assert (await scrape(daemon.url))["lockstep_muted", "test"] == 1
            [monitor] = json.loads((await get(f"{daemon.url}/api/monitors"))[1])
            assert monitor["mutes"][0]["summary"] == done.stdout.strip()
            await asyncio.to_thread(lockstep, "unmute", "--data-dir", tmp_path)
            await until(lambda: inbox.taken[-1]["signal"] == "crash")


async def test_a_mute_ends_by_itself_and_a_broken_file_mutes_nothing(tmp_path):
    async with Rig(tmp_path).serving() as rig:
        (tmp_path / FILE_NAME).write_text(json.dumps([{"until": to_datetime(rig.time_of(NOW + 3)).isoformat()}]))
        async with rig.daemon(LIGHT):
            assert rig.status.mutes
            await rig.reach(NOW + 5)
            await until(lambda: not rig.status.mutes)
        (tmp_path / FILE_NAME).write_text("{")
        async with rig.daemon(LIGHT):
            await rig.reach(NOW + 6)
            assert not rig.status.mutes


def test_bad_mutes_are_refused_and_a_repeated_one_takes_the_new_end(tmp_path):
    assert "no store" in refusal("mute", "1h", "--data-dir", tmp_path)
    Store(load_settings(None, {"store": {"data_dir": tmp_path}}).store).close()
    for options, message in [
        (["soon"], "neither a duration"),
        (["2020-01-01"], "within the next 90 days"),
        (["9999999999999d"], "within the next 90 days"),
        (["1h", "--signals", "crsh"], "Choose from crash"),
        (["1h", "--monitor", "daily"], "no monitor 'daily'"),
    ]:
        assert message in refusal("mute", *options, "--data-dir", tmp_path)
    for options in (["9d"], ["1h", "--monitor", "minute"], ["1h"]):
        lockstep("mute", *options, "--data-dir", tmp_path)
    one, everything = read_mutes(tmp_path)
    assert (one.monitors, everything.monitors) == (("minute",), ())
    assert (everything.until - one.until).total_seconds() < 600


async def test_a_digest_comes_once_a_day_across_restarts_and_says_what_happened(tmp_path):
    async with falling_rig(tmp_path).serving() as rig, open_inbox() as inbox:
        due = rig.time_of(NOW + 6) // HOUR * HOUR
        receiver = {"kind": "webhook", "url": inbox.url, "digest": f"{to_datetime(due):%H:%M}"}

        def digests():
            return [body for body in inbox.taken if body["signal"] == "digest"]

        for bars in ((NOW, NOW + 3, NOW + 5), (NOW + 7,), (NOW + 8, NOW + 10)):
            rig.clock.set(rig.time_of(bars[0]), 0)
            async with rig.daemon(LIGHT, alerts={"receivers": {"desk": receiver}}) as daemon:
                for bar in bars:
                    await rig.reach(bar)
                if bars == (NOW + 7,):
                    await until(lambda: daemon.store.read("receiver desk", "digest") == due)
                    day = rig.status.snapshot.day
        assert len(digests()) == 1
        async with rig.daemon(LIGHT, alerts={"receivers": {"desk": receiver}}):
            await rig.reach(NOW + 10)
            rig.status.failure = "It broke."
            rig.clock.set(due + DAY, 0)
            await until(lambda: len(digests()) == 2)
    first, second = digests()
    assert first["id"] == f"digest-{to_datetime(due):%Y-%m-%d}" != second["id"]
    closes = rig.venue.closes[NOW - 18 : NOW + 7, :6]
    assert day.move == pytest.approx((closes[1:] / closes[:-1]).mean(axis=1).prod() - 1)
    for part in (f"Market {day.move:+.1%}", "crash critical: The market has fallen", "Firing now: crash", "Expect 0."):
        assert part in first["text"]
    assert "test: failed, so no alert can fire. It broke." in second["text"]


@pytest.mark.parametrize(("given", "hour"), [("8:00", 8), (time(0, 0), 0), ("01:00+02:00", 23), ("23:00-05:00", 4)])
def test_a_digests_time_may_have_an_offset(given, hour):
    receiver = {"kind": "webhook", "url": "http://127.0.0.1", "digest": given}
    at = load_settings(None, {"alerts": {"receivers": {"desk": receiver}}}).alerts.receivers["desk"].digest
    assert last_due(at, START + DAY - 1) == START + hour * HOUR


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [("webhook", True, "time of day"), ("webhook", 8, "time of day"), ("alertmanager", "08:00", "only alerts")],
)
def test_a_bad_digest_is_refused(kind, given, message):
    with pytest.raises(UserError, match=message):
        load_settings(None, {"alerts": {"receivers": {"desk": {"kind": kind, "url": "http://a", "digest": given}}}})
