"""The outbox and the courier, with real receivers on loopback."""

import asyncio
import json
import re
from contextlib import asynccontextmanager, closing
from types import SimpleNamespace

import pytest
from msgspec.structs import replace
from structlog.testing import capture_logs

from lockstep.alerts import courier
from lockstep.alerts.receivers import AlertmanagerReceiver, open_receivers
from lockstep.settings.alerts import AlertSettings
from lockstep.settings.store import StoreSettings
from lockstep.snapshot.signals import Alert, Forerunner, link_to
from lockstep.snapshot.step import Step
from lockstep.status.mutes import Mute
from lockstep.store.store import Store
from lockstep.times import HOUR, to_datetime
from tests.support.alertmanager import alertmanager
from tests.support.inbox import open_inbox
from tests.support.markets import START
from tests.support.service import get, until


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(courier, "_POLL", 0.01)
    monkeypatch.setattr(courier, "_LONGEST_WAIT", 0.02)


def alert(name, state="firing", severity="warning", monitor="test", summary="Something moved."):
    time = to_datetime(START + HOUR * (state == "resolved"))
    return Alert(name, time, monitor, severity, "coupling", "up", state, summary, {"percentile": 99.7}, link_to(name))


@asynccontextmanager
async def delivering(folder, **receivers):
    """A store and its couriers, as the daemon starts them, under one live monitor."""
    status = SimpleNamespace(phase="live", catching_up=False, snapshot=None, delivery={}, mutes=[])
    opened = open_receivers(AlertSettings.model_validate({"receivers": receivers}))
    with closing(Store(StoreSettings(data_dir=folder))) as store:

        def commit(*alerts, live=True):
            store.commit("series", [Step(START, alerts=list(alerts))], {}, live)

        board = SimpleNamespace(monitors={"test": status})
        couriers = courier.couriers_for(opened, store.alerts.outbox, board, "https://desk.example/lockstep/")
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(each.run()) for each in couriers]
            yield SimpleNamespace(commit=commit, status=status, store=store)
            for task in tasks:
                task.cancel()


def webhook(inbox, **more):
    return {"kind": "webhook", "url": f"{inbox.url}/hook?key=SECRET", **more}


def told(inbox):
    return [(body["id"], body["state"]) for body in inbox.taken]


@pytest.mark.parametrize("status", [302, 401, 503])
async def test_a_notice_waits_for_its_receiver_across_a_restart_and_delays_no_other(tmp_path, status):
    async with open_inbox(status) as down, open_inbox() as up:
        receivers = {"down": webhook(down), "up": webhook(up)}
        with capture_logs() as logs:
            async with delivering(tmp_path, **receivers) as daemon:
                daemon.commit(alert("a"), alert("a", "resolved"))
                health = daemon.status.delivery
                await until(lambda: health["down"].failures >= 3 and health["up"].sent == 2)
        assert (health["down"].pending, health["down"].problem) == (2, f"it answered HTTP {status}")
        assert {body["state"] for body in down.refused} == {"firing"}
        assert "alert not sent" in str(logs)
        assert "SECRET" not in str(logs)
        down.status = 200
        async with delivering(tmp_path, **receivers) as daemon:
            await until(lambda: daemon.status.delivery["down"].sent == 2)
            assert daemon.store.alerts.outbox.firing("down") == []
    assert told(down) == told(up) == [("a", "firing"), ("a", "resolved")]
    assert down.taken[0]["link"] == "https://desk.example/lockstep/#alert=a"
    assert down.headers[0]["Idempotency-Key"] == down.headers[-2]["Idempotency-Key"] == "a-firing"


async def test_a_notice_that_is_always_refused_blocks_no_other(tmp_path):
    async with open_inbox() as inbox, delivering(tmp_path, desk=webhook(inbox)) as daemon:
        inbox.status_for = lambda body: 400 if body["id"] == "a" else 200
        daemon.commit(alert("a"), alert("b"))
        assert await until(lambda: told(inbox)) == [("b", "firing")]


async def test_backfill_sends_only_what_still_fires_and_the_end_of_what_was_sent(tmp_path):
    async with open_inbox() as inbox, delivering(tmp_path, desk=webhook(inbox)) as daemon:
        daemon.status.catching_up = True
        daemon.commit(alert("sent"))
        daemon.commit(alert("over"), alert("still"), live=False)
        daemon.commit(alert("over", "resolved"), alert("sent", "resolved"), live=False)
        await until(lambda: len(inbox.taken) == 2)
        daemon.status.catching_up = False
        await until(lambda: len(inbox.taken) == 3)
        # A bar that is taken twice tells nobody twice.
        daemon.commit(alert("sent"), alert("still"), alert("last"))
        await until(lambda: len(inbox.taken) >= 4)
        assert len(daemon.store.alerts.newest(10)) == 6
    assert told(inbox) == [("sent", "firing"), ("sent", "resolved"), ("still", "firing"), ("last", "firing")]


async def test_each_receiver_gets_its_severities_and_monitors_and_nobody_gets_info(tmp_path, monkeypatch):
    monkeypatch.setenv("DESK_TOKEN", "t0ken")
    async with open_inbox() as everything, open_inbox() as pager:
        only = webhook(pager, severity="critical", monitors=["test"], token_env="DESK_TOKEN")
        async with delivering(tmp_path, everything=webhook(everything), pager=only) as daemon:
            daemon.commit(alert("i", severity="info"), alert("w"), alert("o", severity="critical", monitor="other"))
            daemon.commit(alert("c", severity="critical"))
            await until(lambda: ("c", "firing") in told(everything) and pager.taken)
    assert [name for name, _ in told(everything)] == ["w", "o", "c"]
    assert told(pager) == [("c", "firing")]
    assert pager.headers[0]["Authorization"] == "Bearer t0ken"


async def test_an_assets_name_stays_text_through_apprise(tmp_path):
    async with open_inbox() as inbox:
        receiver = {"kind": "apprise", "url": f"{inbox.url.replace('http', 'json')}/?format=html"}
        async with delivering(tmp_path, chat=receiver) as daemon:
            daemon.commit(alert("a", summary="<b>X</b>\n@everyone [here](http://evil.example)"))
            [notice] = await until(lambda: inbox.taken)
    assert "&lt;b&gt;X" in notice["message"]
    assert not [active for active in ("<b>", "@everyone", "](") if active in notice["message"]]
    assert "99%" in notice["message"]
    assert "https://desk.example/lockstep/#alert=a" in notice["message"]
    assert notice["type"] == "warning"


async def test_alertmanager_notifies_is_kept_told_and_resolves(tmp_path, monkeypatch):
    monkeypatch.setattr(AlertmanagerReceiver, "repeat_every", 0.05)

    async def listed(url):
        alerts = json.loads((await get(f"{url}/api/v2/alerts"))[1])
        return {each["labels"]["alert_id"]: each["endsAt"] for each in alerts}

    async with open_inbox() as inbox:
        config = (
            "route: {receiver: desk, group_by: [alert_id], group_wait: 200ms, group_interval: 200ms}\n"
            f"receivers: [{{name: desk, webhook_configs: [{{url: '{inbox.url}'}}]}}]"
        )
        async with (
            alertmanager(config, tmp_path) as url,
            delivering(tmp_path, manager={"kind": "alertmanager", "url": url}) as daemon,
            asyncio.timeout(60),
        ):

            def notices():
                return {(body["commonLabels"]["alert_id"], body["status"]) for body in inbox.taken}

            # "late" was over before Alertmanager could be told of it, and must still reach a person.
            daemon.commit(alert("a"), alert("late"), alert("late", "resolved"))
            await until(lambda: notices() == {("a", "firing"), ("late", "firing")})
            first_end = (await listed(url))["a"]
            while (await listed(url))["a"] == first_end:
                await asyncio.sleep(0.02)
            daemon.commit(alert("a", "resolved"))
            await until(lambda: ("a", "resolved") in notices())
            assert "a" not in await listed(url)
    assert inbox.taken[0]["commonAnnotations"]["summary"] == "Something moved."


async def test_a_chat_hears_of_a_graver_notice_and_not_that_the_one_before_is_resolved(tmp_path):
    first = alert("a")
    ended = replace(alert("a", "resolved"), reasons={"replaced_by": "b"})
    graver = replace(alert("b", severity="critical"), time=ended.time)
    graver = replace(graver, follows=Forerunner("a", first.time, "coupling", "warning", "a"))
    async with open_inbox() as hook, open_inbox() as chat:
        apprise = {"kind": "apprise", "url": chat.url.replace("http", "json")}
        async with delivering(tmp_path, hook=webhook(hook), chat=apprise) as daemon:
            daemon.commit(first)
            await until(lambda: hook.taken and chat.taken)
            daemon.commit(ended, graver)
            await until(lambda: len(hook.taken) == 3 and daemon.status.delivery["chat"].sent == 2)
            assert [each.id for each in daemon.store.alerts.outbox.firing("chat")] == ["b"]
    assert told(hook) == [("a", "firing"), ("a", "resolved"), ("b", "firing")]
    assert [notice["type"] for notice in chat.taken] == ["warning", "failure"]
    assert "Follows the coupling warning of 2024-01-01 00:00 UTC, a." in chat.taken[1]["message"]


async def test_a_mute_holds_what_it_covers_and_its_end_sends_only_what_still_matters(tmp_path):
    async with open_inbox() as inbox, delivering(tmp_path, desk=webhook(inbox)) as daemon:
        daemon.commit(alert("before"))
        await until(lambda: inbox.taken)
        daemon.status.mutes = [Mute(to_datetime(START), signals=("coupling",), except_critical=True)]
        daemon.commit(alert("over"), alert("still"), alert("over", "resolved"), alert("before", "resolved"))
        daemon.commit(alert("grave", severity="critical"), replace(alert("other"), signal="crash"))
        await until(lambda: daemon.status.delivery["desk"].sent == 4)
        assert told(inbox)[1:] == [("grave", "firing"), ("other", "firing"), ("before", "resolved")]
        assert daemon.status.delivery["desk"].pending == 0
        daemon.status.mutes = []
        await until(lambda: len(inbox.taken) == 5)
    assert told(inbox)[4:] == [("still", "firing")]


@pytest.mark.parametrize("away", ["muted", "down"])
async def test_whoever_heard_the_start_of_an_event_hears_how_it_ended(tmp_path, away):
    chain = [
        replace(alert("a", "resolved", summary="Replaced."), reasons={"replaced_by": "b"}),
        alert("b", severity="critical", summary="Down 37%."),
        alert("b", "resolved", "critical", summary="It stands at -30%."),
    ]
    async with open_inbox() as chat:
        apprise = {"kind": "apprise", "url": chat.url.replace("http", "json")}
        async with delivering(tmp_path, chat=apprise) as daemon:
            daemon.commit(alert("a"))
            await until(lambda: daemon.status.delivery["chat"].sent)
            daemon.status.mutes = [Mute(to_datetime(START))] * (away == "muted")
            daemon.commit(*chain, live=away == "muted")
            await until(lambda: "b" not in [each.id for each in daemon.store.alerts.outbox.due("chat", [])])
            daemon.status.mutes = []
            await until(lambda: daemon.status.delivery["chat"].sent == 2)
    assert re.match(r"Replaced\. At .*: Down 37%\. At .*: It stands at -30%\.", chat.taken[1]["message"])
