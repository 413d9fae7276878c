"""A daemon with everything to show: a book, a left-out asset, an engine that waits, an awkward name, and a jump."""

from contextlib import asynccontextmanager

from lockstep.clock import Clock, FastClock
from lockstep.daemon.daemon import running
from lockstep.demo.binance import SimulatedBinance
from lockstep.demo.market import ASSETS, SimulatedMarket
from lockstep.times import HOUR, MINUTE, from_datetime
from tests.support.service import service_settings, until

AWKWARD = "<IMG SRC=X>\"'\\币"
NAMES = (AWKWARD, *ASSETS[:10], "USDC")
MONITOR = {
    "assets": NAMES,
    "holdings": {"ALFA": 2, "BRAVO": 5},
    "nonlinear": {"window": 3_600, "targets": ["ALFA", "ABSENT"]},
    "networks": {"alpha": 0.2},
}
HISTORY, BARS_TO_JUMP = 3_700, 3


def showcase_exchange():
    """Its clock stands just after the present hour's start, until `advance` moves it."""
    hour = Clock().now() // HOUR * HOUR
    market = SimulatedMarket(hour - HISTORY * HOUR, HISTORY + BARS_TO_JUMP, NAMES)
    return SimulatedBinance(market, FastClock(hour + MINUTE, speed=0))


async def advance(daemon, bars=1):
    """Let some bars close, and wait for them to be published."""
    clock = daemon.board.clock
    clock.set(clock.now() + bars * HOUR, speed=0)
    newest = (clock.now() // HOUR - 1) * HOUR
    statuses = daemon.board.monitors.values()
    await until(lambda: all(each.snapshot and from_datetime(each.snapshot.time) == newest for each in statuses))


@asynccontextmanager
async def showcase(folder, **tables):
    """Yields the daemon and its settings once it is live, with its slow results in."""
    exchange = showcase_exchange()
    async with exchange.serving() as url:
        settings = service_settings(url, folder, MONITOR, **tables)
        async with running(settings, exchange.clock, simulated=True) as daemon:
            await advance(daemon, 0)
            await until(lambda: _complete(daemon.board.monitors["test"].snapshot))
            yield daemon, settings


def _complete(snapshot):
    slow = [
        snapshot.coupling.bands,
        *(network.survey for network in snapshot.networks.values()),
        *(tree.noise for tree in snapshot.trees.values()),
        *(section.review for section in snapshot.nonlinear.values()),
    ]
    return all(slow)
