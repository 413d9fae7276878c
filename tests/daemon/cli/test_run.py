"""`lockstep run` and `lockstep demo` as processes."""

import asyncio
import json
import resource
import socket
from contextlib import asynccontextmanager

import pytest

from lockstep.clock import Clock
from lockstep.demo.binance import SimulatedBinance
from lockstep.demo.market import ASSETS, SimulatedMarket
from lockstep.times import HOUR
from tests.support.command import LOCKSTEP, refusal


@pytest.fixture
async def config(tmp_path):
    """Writes a config whose one monitor reads a simulated exchange."""
    market = SimulatedMarket((Clock().now() // HOUR - 900) * HOUR, None, ASSETS[:4])
    async with SimulatedBinance(market, Clock()).serving() as url:

        def write(monitor=""):
            path = tmp_path / "lockstep.toml"
            path.write_text(
                f"store.data_dir = 'data'\nhttp.port = 0\n[exchanges.binance]\nurl = '{url}'\n"
                f"requests_per_second = 1000\n[monitors.test]\nnetworks.window = 720\n{monitor}"
            )
            return path

        yield write


@asynccontextmanager
async def started(*arguments):
    """The command's output lines; it must then stop cleanly on SIGTERM."""
    process = await asyncio.create_subprocess_exec(
        LOCKSTEP, *map(str, arguments), stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.STDOUT
    )
    try:
        async with asyncio.timeout(240):
            yield process.stdout
            process.terminate()
            rest = await process.stdout.read()
            assert await process.wait() == 0
        assert b"stopped" in rest
        assert b"Traceback" not in rest
    finally:
        if process.returncode is None:
            process.kill()


async def read_until(lines, text):
    seen = []
    async for line in lines:
        seen.append(line.decode())
        if text in seen[-1]:
            return seen
    pytest.fail("".join(seen))


async def test_run_logs_json_and_stops_cleanly(config):
    async with started("run", "--config", config()) as lines:
        events = [json.loads(line)["event"] for line in await read_until(lines, '"live"')]
    assert events[0] == "listening"


async def test_demo_says_it_is_simulated_and_shows_an_alert():
    async with started("demo", "--port", 0) as lines:
        output = "".join(await read_until(lines, "alert firing: Assets are moving together"))
    assert "SIMULATED" in output
    assert "/metrics" in output


@pytest.mark.parametrize(
    ("monitor", "message"),
    [
        ("assets = ['ALFA', 'BRAVOO']", "does not trade 'BRAVOO' against USDT. Did you mean 'BRAVO'?"),
        ("exchange = 'binanse'", "Did you mean 'binance'?"),
        ("top = 200", "Make it at least 1,005"),
        ("tops = 20", "did you mean 'top'?"),
    ],
)
async def test_bad_settings_exit_2(config, monitor, message):
    assert message in await asyncio.to_thread(refusal, "run", "--config", config(monitor))


async def test_a_port_in_use_exits_2(config):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in await asyncio.to_thread(refusal, "run", "--config", config(), "--port", port)


async def test_a_full_disk_stops_the_daemon_with_one_message_and_spoils_nothing(config):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    message = await asyncio.to_thread(refusal, "run", "--config", config(), preexec_fn=little_room)
    assert "the disk is full" in message
    async with started("run", "--config", config()) as lines:
        await read_until(lines, '"live"')
        assert "Another Lockstep is using" in await asyncio.to_thread(refusal, "run", "--config", config())
