"""A real Prometheus on loopback."""

import asyncio
import json
import socket
import subprocess
import time
from contextlib import asynccontextmanager

import aiohttp

from tests.support.outside import program
from tests.support.service import get


class Prometheus:
    def __init__(self, url):
        self.url = url

    async def ask(self, path, **params):
        status, text = await get(f"{self.url}/api/v1/{path}", params=params)
        assert status == 200, text
        return json.loads(text)["data"]

    async def query(self, expression):
        return (await self.ask("query", query=expression))["result"]

    async def query_range(self, expression, seconds, step):
        now = time.time()
        return (await self.ask("query_range", query=expression, start=now - seconds, end=now, step=step))["result"]


async def eventually(ask, seconds=60):
    """Wait for `await ask()` to be truthy, and return it."""
    async with asyncio.timeout(seconds):
        while not (outcome := await ask()):
            await asyncio.sleep(0.1)
    return outcome


@asynccontextmanager
async def prometheus(folder, config):
    """Its data is in `folder`/tsdb."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    (folder / "prometheus.yml").write_text(json.dumps(config))
    process = await asyncio.create_subprocess_exec(
        program("prometheus"),
        f"--config.file={folder / 'prometheus.yml'}",
        f"--storage.tsdb.path={folder / 'tsdb'}",
        "--storage.tsdb.retention.time=2y",
        f"--web.listen-address={address}",
        "--rules.alert.resend-delay=1s",
        stderr=subprocess.DEVNULL,
    )

    async def ready():
        assert process.returncode is None, "Prometheus has stopped"
        try:
            return (await get(f"http://{address}/-/ready"))[0] == 200
        except aiohttp.ClientConnectionError:
            return False

    try:
        await eventually(ready)
        yield Prometheus(f"http://{address}")
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()
