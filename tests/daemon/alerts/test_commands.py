"""Delivery through the `lockstep` command."""

import asyncio
import json
import os
from contextlib import asynccontextmanager

import pytest

from lockstep.alerts.receivers import open_receivers
from lockstep.clock import Clock
from lockstep.demo.binance import SimulatedBinance
from lockstep.demo.market import ASSETS, SimulatedMarket
from lockstep.errors import UserError
from lockstep.settings.root import load_settings
from lockstep.times import HOUR
from tests.support.command import LOCKSTEP, lockstep, refusal
from tests.support.inbox import open_inbox
from tests.support.service import get, scrape, until


@asynccontextmanager
async def killed_afterwards(config, log, **environment):
    """Yields the daemon's address."""
    with log.open("w") as output:
        process = await asyncio.create_subprocess_exec(
            LOCKSTEP, "run", "--config", config, stderr=output, env=os.environ | environment
        )
    try:
        await until(lambda: "\n" in log.read_text())
        yield json.loads(log.read_text().splitlines()[0])["url"]
    finally:
        process.kill()
        await process.wait()


async def test_an_alert_outlives_a_killed_daemon_under_its_id_and_no_secret_shows(tmp_path):
    market = SimulatedMarket((Clock().now() // HOUR - 500) * HOUR, 480, ASSETS[:10])
    config, log = tmp_path / "lockstep.toml", tmp_path / "log"
    async with SimulatedBinance(market, Clock()).serving() as exchange, open_inbox(503) as inbox:
        config.write_text(
            f"store.data_dir = 'data'\nhttp.port = 0\nlog.level = 'debug'\n"
            f"[exchanges.binance]\nurl = '{exchange}'\nrequests_per_second = 1000\n"
            "[monitors.test]\nengines = ['coupling']\nsignals.stress.enabled = false\n"
            "[alerts.receivers.desk]\nkind = 'webhook'\nurl_env = 'DESK_URL'"
        )
        async with killed_afterwards(config, log, DESK_URL=f"{inbox.url}/SECRET") as url:
            await until(lambda: len(inbox.refused) >= 2)
            metrics = await scrape(url)
            replies = [await get(url + path) for path in ("/metrics", "/api/monitors", "/api/alerts", "/readyz")]
        assert metrics["lockstep_delivery_pending", "test", "desk"] >= 1
        assert metrics["lockstep_delivery_failures_total", "test", "desk"] >= 1
        assert "SECRET" not in log.read_text() + str(replies)
        inbox.status = 200
        async with killed_afterwards(config, log, DESK_URL=f"{inbox.url}/SECRET") as url:
            alert = (await until(lambda: inbox.taken))[0]
    assert (alert["id"], alert["state"]) == (inbox.refused[0]["id"], "firing")
    assert alert["summary"].startswith(("Assets are moving together", "The market "))
    assert alert["link"] == f"{url}/#alert={alert['id']}"


async def test_send_test_alert_says_who_took_it(tmp_path):
    config = tmp_path / "lockstep.toml"
    async with open_inbox() as up, open_inbox(403) as down:
        config.write_text(
            f"[alerts.receivers]\nup = {{kind = 'webhook', url = '{up.url}', severity = 'critical'}}\n"
            f"down = {{kind = 'webhook', url = '{down.url}/SECRET'}}"
        )
        done = await asyncio.to_thread(lockstep, "send-test-alert", "--config", config)
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout == "up: delivered\ndown: FAILED: it answered HTTP 403\n"
    assert up.taken[0]["reasons"] == {"test": True}


def test_send_test_alert_without_a_receiver_exits_2():
    assert "[alerts.receivers.NAME]" in refusal("send-test-alert")


@pytest.mark.parametrize(
    ("receiver", "message"),
    [
        ({"kind": "webhook"}, "either `url` or `url_env`"),
        ({"kind": "webhook", "url": "hooks.example/SECRET"}, "starts with http"),
        ({"kind": "webhook", "url": "http://[SECRET"}, "starts with http"),
        ({"kind": "apprise", "url": "nothing://SECRET"}, "one Apprise URL"),
        ({"kind": "webhook", "url_env": "https://hooks.example/SECRET"}, "not its value"),
        ({"kind": "webhook", "url_env": "LOCKSTEP_UNSET"}, "LOCKSTEP_UNSET, which is not set"),
        ({"kind": "webhook", "url": "http://127.0.0.1/SECRET", "monitors": ["daily"]}, "no monitor 'daily'"),
    ],
)
def test_a_bad_receiver_is_refused_without_quoting_its_address(receiver, message):
    with pytest.raises(UserError, match=message) as error:
        open_receivers(load_settings(None, {"alerts": {"receivers": {"desk": receiver}}}).alerts)
    assert "SECRET" not in str(error.value)
