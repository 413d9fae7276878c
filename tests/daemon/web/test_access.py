from contextlib import asynccontextmanager, closing

import aiohttp
import pytest

from lockstep.clock import Clock
from lockstep.errors import UserError
from lockstep.settings.http import TOKEN_VARIABLE, HttpSettings
from lockstep.settings.store import StoreSettings
from lockstep.status.board import Board, MonitorStatus
from lockstep.store.store import Store
from lockstep.web.access import access_guard
from lockstep.web.server import serve
from tests.support.service import get


@asynccontextmanager
async def serving(folder, **settings):
    board = Board(Clock(), {"test": MonitorStatus("test", Clock())})
    with closing(Store(StoreSettings(data_dir=folder))) as store:
        async with serve(HttpSettings(port=0, **settings), board, store) as url:
            yield url


def test_a_wider_bind_needs_a_token_or_the_opt_out(monkeypatch):
    with pytest.raises(UserError, match=TOKEN_VARIABLE):
        access_guard(HttpSettings(host="0.0.0.0"))
    assert access_guard(HttpSettings(host="0.0.0.0", allow_unauthenticated=True))
    monkeypatch.setenv(TOKEN_VARIABLE, "sesame")
    assert access_guard(HttpSettings(host="0.0.0.0"))


async def test_a_token_guards_everything_that_holds_data(tmp_path, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, "sesame")
    async with serving(tmp_path) as url:
        for path in ("/metrics", "/readyz", "/api/monitors", "/api/alerts", "/api/page/monitors/test"):
            for header, refused in (
                ("", True),
                ("Bearer sesam", True),
                ("Bearer sésame", True),
                ("bearer sesame", False),
            ):
                status, _ = await get(url + path, headers={"Authorization": header})
                assert (status == 401) == refused
        assert (await get(f"{url}/healthz"))[0] == 200
        assert "sesame" not in (await get(url))[1]


@pytest.mark.parametrize(
    ("host", "opt_out", "status"),
    [("localhost:1", False, 200), ("[::1]:1", False, 200), ("site.example", False, 403), ("site.example", True, 200)],
)
async def test_without_a_token_only_local_names_are_served(tmp_path, host, opt_out, status):
    async with serving(tmp_path, allow_unauthenticated=opt_out) as url:
        assert (await get(f"{url}/api/monitors", headers={"Host": host}))[0] == status


async def test_nothing_can_be_written_and_bad_requests_say_why(tmp_path):
    async with serving(tmp_path) as url, aiohttp.ClientSession() as session:
        assert (await session.post(f"{url}/api/alerts")).status == 405
        assert await get(f"{url}/api/alerts/nothing") == (404, '{"error":"no such alert"}')
        assert (await get(f"{url}/api/alerts?limit=-1"))[0] == 400
