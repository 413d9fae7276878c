"""`check`, `init`, `status`, `download` and `backup`, against fake exchanges on the wall clock."""

import asyncio
import json
import re
import socket

import numpy as np
import pytest
from aiohttp import web

from lockstep.cli.commands.backup import backup
from lockstep.cli.commands.check import check
from lockstep.cli.commands.download import download
from lockstep.cli.commands.init import init
from lockstep.cli.commands.status import status
from lockstep.clock import Clock
from lockstep.daemon.daemon import running
from lockstep.demo.market import ASSETS, SimulatedMarket
from lockstep.errors import UserError
from lockstep.files.read import read_files
from lockstep.settings.root import load_settings
from lockstep.times import DAY, HOUR, format_time
from tests.support.command import lockstep
from tests.support.exchanges.dialects import DIALECTS
from tests.support.exchanges.server import FakeExchanges
from tests.support.outside import ROOT
from tests.support.service import until


@pytest.fixture
async def fake(tmp_path):
    """Its `config(text)` writes a config in which every exchange is the fake."""
    market = SimulatedMarket((Clock().now() // DAY - 50) * DAY, None, (*ASSETS[:4], "USDC"))
    fake = FakeExchanges(Clock(), market, 1_300, trades_per_bar=36_000)

    def config(text=""):
        exchanges = "".join(f"exchanges.{name} = {{ url = '{url}', requests_per_second = 1e4 }}\n" for name in DIALECTS)
        (path := tmp_path / "lockstep.toml").write_text(
            f"store.data_dir = 'data'\nhttp.port = 0\n{exchanges}[monitors.test]\n{text}"
        )
        return path

    async with fake.serving() as url:
        fake.config = config
        yield fake


@pytest.mark.parametrize("example", sorted((ROOT / "config").glob("*.toml")), ids=lambda path: path.name)
def test_every_example_passes_an_offline_check(example, capsys, monkeypatch):
    for variable in re.findall(r'_env = "(\w+)"', example.read_text()):
        monkeypatch.setenv(variable, "json://127.0.0.1" if "DESK" in variable else "http://127.0.0.1")
    check(config=example, offline=True)
    assert "MB of memory" in capsys.readouterr().out


def test_init_writes_the_defaults_with_examples_that_work_and_replaces_nothing(tmp_path):
    assert lockstep("init", cwd=tmp_path).returncode == 0
    path = tmp_path / "lockstep.toml"
    assert load_settings(path).model_dump(exclude={"store"}) == load_settings(None).model_dump(exclude={"store"})
    path.write_text(edited := re.sub(r"(?m)^#(?=\S)", "", path.read_text()))
    assert load_settings(path).alerts.receivers
    with pytest.raises(UserError, match="File exists"):
        init(tmp_path)
    assert path.read_text() == edited


async def test_check_tries_candles_and_the_stream_and_stores_nothing(fake, tmp_path, capsys):
    config = fake.config("source = 'trades'\nassets = ['ALFA', 'okx:BRAVO']")
    await asyncio.to_thread(check, config=config, offline=True)
    assert not fake.requests
    checking = asyncio.create_task(asyncio.to_thread(check, config=config))
    while not checking.done():
        await fake.send_trades()
        await asyncio.sleep(0.1)
    await checking
    said = capsys.readouterr().out
    assert all(f"{name} {what}" in said for name in ("binance", "okx") for what in ("has candles", "streams trades"))
    assert list(tmp_path.iterdir()) == [config]


@pytest.mark.parametrize("command", ["check", "download"])
async def test_a_geo_block_ends_a_command_at_once_with_what_to_change(fake, tmp_path, command):
    async def blocked(name, request):
        return web.Response(status=451)

    fake.interfere = blocked
    done = await asyncio.to_thread(lockstep, command, "--config", fake.config(), cwd=tmp_path)
    assert done.returncode == 2
    assert done.stderr == (
        "lockstep: binance does not serve this region (HTTP 451). In the config, set exchange = "
        '"coinbase" with quote = "USD" or "kraken" with quote = "USD" or "okx" with quote = "USDT".\n'
    )
    assert len(fake.requests) == 1


async def test_download_writes_closed_bars_that_read_back_and_replaces_nothing(fake, tmp_path):
    venue, out = fake.venues["okx"], tmp_path / "out.csv"
    await asyncio.to_thread(download, config=fake.config(), out=out, exchange="okx", top=3)
    panel = read_files([out]).panel
    assert (panel.assets, panel.times[0]) == (ASSETS[:3], venue.start)
    assert 0 <= venue.now() - panel.ends[-1] < 2 * HOUR
    np.testing.assert_array_equal(panel.closes, venue.truth(panel))
    with pytest.raises(UserError, match="it exists"):
        download(config=fake.config(), out=out)

    period = {"start": format_time(venue.start + DAY), "end": format_time(venue.start + 2 * DAY)}
    await asyncio.to_thread(download, ["alfa"], config=fake.config(), out=tmp_path / "day.csv", bar="2h", **period)
    assert read_files([tmp_path / "day.csv"]).panel.times.tolist() == [
        venue.start + DAY + 2 * HOUR * n for n in range(12)
    ]


async def test_status_and_backup_beside_a_running_daemon(fake, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("LOCKSTEP_HTTP_TOKEN", "a-secret")
    config = fake.config("engines = ['trees']")
    async with running(load_settings(config), Clock()) as daemon:
        # Until its last log line, which would land among the JSON.
        await until(lambda: daemon.board.ready and not daemon.board.monitors["test"].catching_up)
        port = int(daemon.url.rpartition(":")[2])
        capsys.readouterr()
        await asyncio.to_thread(status, port=port, json=True)
        assert json.loads(capsys.readouterr().out)[0]["assets"] == list(ASSETS[:4])
        await asyncio.to_thread(status, port=port)
        said = capsys.readouterr().out
        assert re.search(r"test +live", said)
        assert "test: left out, on the list of pegged tokens: USDC" in said
        backup(tmp_path / "copy", config=config)
        assert (tmp_path / "copy" / "lockstep.db").exists()

        daemon.board.monitors["test"].failure = "It broke."
        done = await asyncio.to_thread(lockstep, "status", "--port", port)
        assert (done.returncode, "test: It broke." in done.stdout) == (1, True)


def test_status_without_a_daemon_says_so():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(SystemExit, match="No daemon answers"):
            status(port=unused.getsockname()[1])


@pytest.mark.parametrize(
    ("monitor", "message"),
    [
        ("assets = ['BTC', 'SOL']\ncoupling.groups.l1 = ['btc', 'SOLL']", r"groups.l1` names 'SOLL'.*mean 'SOL'"),
        ("assets = ['BTC', 'SOL']\nnonlinear.targets = ['market', 'ETH']", "targets` names 'ETH'.*Add it to `assets`"),
        ("assets = ['BTC', 'SOL']\nnonlinear.pairs = [['BTC', 'okx:SOL']]", "pairs` names 'okx:SOL'.*mean 'SOL'"),
        ("assets = ['ETH', 'SOL']\nnonlinear.dvol = ['BTC']", "dvol` names 'BTC'"),
        ("coupling.groups.hedged = ['BTC', 'BTC-PERP']", "names 'BTC-PERP'.*Hold it"),
        ("coupling.groups.chips = ['USDC', 'NVDAB']", "names 'NVDAB'.*Hold it"),
    ],
)
async def test_an_offline_check_refuses_a_name_that_can_never_be_watched(fake, monitor, message):
    with pytest.raises(UserError, match=message):
        await asyncio.to_thread(check, config=fake.config(monitor), offline=True)
    assert not fake.requests


async def test_a_name_that_top_might_choose_is_checked_against_the_exchange(fake, capsys):
    config = fake.config("top = 2\nholdings = { 'okx:ALFA' = 1 }\ncoupling.groups.g = ['OKX:ALFAUSDT', 'CHARLIE']")
    await asyncio.to_thread(check, config=config)
    assert "names 'CHARLIE', which is not chosen today" in capsys.readouterr().out
    config = fake.config("coupling.groups.g = ['ALFA', 'CHARLIEE']")
    await asyncio.to_thread(check, config=config, offline=True)
    with pytest.raises(UserError, match=r"groups.g`: binance does not trade 'CHARLIEE'.*mean 'CHARLIE'"):
        await asyncio.to_thread(check, config=config)


async def test_download_keeps_traded_values_and_names_and_passes_over_stocks(fake, tmp_path, capsys):
    venue = fake.perpetuals["okx"]
    venue.add("NVDAB", venue.closes[:, 0])
    options = {"config": fake.config(), "exchange": "okx", "market": "perpetual", "top": 2}
    await asyncio.to_thread(download, out=tmp_path / "all.csv", **options)
    assert "Passed over as tokenised stocks: NVDAB/USDT:USDT." in capsys.readouterr().out
    panel = read_files([tmp_path / "all.csv"]).panel
    assert panel.assets == ("ALFA/USDT:USDT", "BRAVO/USDT:USDT")
    np.testing.assert_array_equal(panel.closes, venue.truth(panel))
    np.testing.assert_allclose(panel.traded, [[venue.traded["ALFA"], venue.traded["BRAVO"]]] * len(panel))
    await asyncio.to_thread(download, out=tmp_path / "closes.csv", closes=True, **options)
    assert (tmp_path / "closes.csv").read_text().startswith("time,ALFA/USDT:USDT,BRAVO/USDT:USDT\n")
