"""A real Alertmanager on loopback."""

import asyncio
import socket
import subprocess
from contextlib import asynccontextmanager, suppress

import aiohttp

from tests.support.outside import program
from tests.support.service import get


@asynccontextmanager
async def alertmanager(config, folder):
    """Runs with this YAML text while the block does, keeping its files in `folder`. Yields its address."""
    (folder / "alertmanager.yml").write_text(config)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    process = await asyncio.create_subprocess_exec(
        program("prometheus-alertmanager", "alertmanager"),
        f"--config.file={folder / 'alertmanager.yml'}",
        f"--storage.path={folder / 'alertmanager-data'}",
        f"--web.listen-address={address}",
        # Or clustering would listen on every interface.
        "--cluster.listen-address=",
        "--log.level=error",
        stdin=subprocess.DEVNULL,
    )
    try:
        async with asyncio.timeout(60):
            while not await _ready(f"http://{address}"):
                assert process.returncode is None, "Alertmanager stopped; see its output"
                await asyncio.sleep(0.05)
        yield f"http://{address}"
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


async def _ready(url):
    with suppress(aiohttp.ClientError):
        return (await get(f"{url}/-/ready"))[0] == 200
    return False
