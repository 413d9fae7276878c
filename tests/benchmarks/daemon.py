"""`lockstep run` as a process, on the simulated exchange: its first start, a restart, and its memory."""

import asyncio
import os
import tempfile
import time
from pathlib import Path

from lockstep.clock import Clock
from lockstep.demo.binance import SimulatedBinance
from lockstep.demo.market import SimulatedMarket
from lockstep.times import HOUR
from tests.benchmarks.inputs import SIZES, label
from tests.benchmarks.timing import ONE_THREAD, Comparison, peak_resident
from tests.support.command import LOCKSTEP

LONGEST_WAIT = 3_000


async def until_idle(pid):
    """Until the slow lane has had its turn."""

    def ticks():
        return sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]))

    before = -100
    while (now := ticks()) - before > 10:
        before = now
        await asyncio.sleep(2)


async def start(config, settle, **environment):
    """Seconds until the monitor is live, and the peak memory by then or, with `settle`, after the slow lane too."""
    began = time.perf_counter()
    process = await asyncio.create_subprocess_exec(
        LOCKSTEP, "run", "--config", config, stderr=asyncio.subprocess.PIPE, env=os.environ | ONE_THREAD | environment
    )
    try:
        async with asyncio.timeout(LONGEST_WAIT):
            while b'"event": "live"' not in (line := await process.stderr.readline()):
                assert line, "the daemon stopped"
                assert b'"level": "error"' not in line, line
            seconds = time.perf_counter() - began
            if settle:
                await until_idle(process.pid)
        return seconds, peak_resident(process.pid)
    finally:
        process.kill()
        await process.wait()


async def starts(n_assets, window, folder):
    size, bars = label(n_assets, window), 2 * max(window, 8_760)
    assets = [f"A{number:04}" for number in range(n_assets)]
    market = SimulatedMarket((Clock().now() // HOUR - bars) * HOUR, None, assets)
    market.closes(bars + 24)
    async with SimulatedBinance(market, Clock()).serving() as url:
        config = folder / "lockstep.toml"
        config.write_text(
            f"store.data_dir = 'data'\nhttp.port = 0\n[exchanges.binance]\nurl = '{url}'\nrequests_per_second = 10000\n"
            f"[monitors.timed]\ntop = {n_assets}\nnetworks.window = {window}\n"
        )
        cache = {"NUMBA_CACHE_DIR": str(folder / "cache")}
        first, memory = await start(config, settle=True, **cache)
        again, _ = await start(config, settle=False, **cache)
    return [
        Comparison(f"first start: compile, fetch and backfill, {size}", first, note=f"simulated; {memory}"),
        Comparison(f"restart, until ready, {size}", again, note="simulated"),
    ]


def comparisons():
    for n_assets, window in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            yield from asyncio.run(starts(n_assets, window, Path(folder)))
