"""The real daemon watching the simulated exchange, on a fast clock."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from lockstep.clock import Clock, FastClock
from lockstep.daemon.daemon import Daemon, running
from lockstep.demo.binance import SimulatedBinance
from lockstep.demo.market import SimulatedMarket
from lockstep.settings.root import load_settings
from lockstep.settings.section import overlay
from lockstep.times import HOUR, SECOND

BARS_PER_SECOND = 4
_HISTORY = 3_000
_CALM_BEFORE_JUMP = 30
_LONGS = {"ALFA": 8, "CHARLIE": 80, "ECHO": 200, "FOXTROT": 300, "GOLF": 300, "HOTEL": 500}
_MONITOR = {
    "networks": {"window": 2_160},
    "nonlinear": {"window": 2_880},
    "holdings": _LONGS | {"BRAVO": -60, "USDT": 25_000},
    "book": {"history": 2_880, "what_if": ["ALFA -15%", "ALFA +15%", "market -20%"]},
}


@asynccontextmanager
async def demo(overrides: dict[str, Any]) -> AsyncIterator[Daemon]:
    """Runs while the block does, with its data in a folder that is then removed."""
    now = Clock().now() // HOUR * HOUR + HOUR // 2
    clock = FastClock(now)
    market = SimulatedMarket(now - HOUR // 2 - _HISTORY * HOUR, first_jump=_HISTORY + _CALM_BEFORE_JUMP)
    with tempfile.TemporaryDirectory(prefix="lockstep-demo-") as folder:
        async with SimulatedBinance(market, clock).serving() as exchange:
            table = {
                "store": {"data_dir": folder},
                "exchanges": {"binance": {"url": exchange, "requests_per_second": 5_000}},
                "monitors": {"demo": _MONITOR},
            }
            async with running(load_settings(None, overlay(table, overrides)), clock, simulated=True) as daemon:
                starter = asyncio.create_task(_speed_up_when_ready(daemon, clock))
                try:
                    yield daemon
                finally:
                    starter.cancel()


async def _speed_up_when_ready(daemon: Daemon, clock: FastClock) -> None:
    # Or the first jump would pass while the kernels compile.
    while not daemon.board.ready:
        await asyncio.sleep(0.1)
    clock.set(clock.now(), BARS_PER_SECOND * HOUR / SECOND)
