"""Every monitor's runner, with the exchange clients and the slow lane that they share."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack

import structlog

from lockstep.board import Board, MonitorStatus
from lockstep.daemon.runner import Runner
from lockstep.errors import UserError
from lockstep.feeds.candles import CandleFeed
from lockstep.feeds.exchange import open_exchange
from lockstep.settings.exchange import ExchangeSettings
from lockstep.settings.root import Settings
from lockstep.store.store import Store

log = structlog.get_logger()


async def run_monitors(settings: Settings, store: Store, board: Board) -> None:
    """Run until cancelled. A `UserError` stops them all; any other failure stops only its own monitor."""
    async with AsyncExitStack() as stack:
        slow_lane = ThreadPoolExecutor(1, "slow-lane")
        stack.callback(slow_lane.shutdown, wait=False, cancel_futures=True)
        clients = {}
        for exchange in {monitor.exchange for monitor in settings.monitors.values()}:
            clients[exchange] = open_exchange(exchange, settings.exchanges.get(exchange, ExchangeSettings()))
            stack.push_async_callback(clients[exchange].close)
        runners = {}
        for name, monitor in settings.monitors.items():
            status = board.monitors[name]
            feed = CandleFeed(name, monitor, clients[monitor.exchange], board.clock, status.feed)
            runners[name] = Runner(monitor, feed, store, status, slow_lane)
        async with asyncio.TaskGroup() as group:
            for name, runner in runners.items():
                group.create_task(_run_alone(runner, board.monitors[name]))


async def _run_alone(runner: Runner, status: MonitorStatus) -> None:
    try:
        await runner.run()
    except* UserError:
        raise
    except* Exception as errors:
        cause = errors.exceptions[0]
        status.failure = f"{type(cause).__name__}: {cause}"
        log.exception("monitor stopped", monitor=status.name)
