"""The daemon's parts, started and stopped in order."""

import asyncio
import importlib
import signal
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import structlog
from threadpoolctl import threadpool_limits

from lockstep.alerts.courier import couriers_for
from lockstep.alerts.receivers import open_receivers
from lockstep.clock import Clock
from lockstep.settings.root import Settings
from lockstep.status.board import Board, MonitorStatus
from lockstep.store.bars import series_name
from lockstep.store.store import Store
from lockstep.web.server import serve

log = structlog.get_logger()


@dataclass(frozen=True)
class Daemon:
    url: str
    board: Board
    store: Store


@asynccontextmanager
async def running(settings: Settings, clock: Clock, simulated: bool = False) -> AsyncIterator[Daemon]:
    """The daemon runs while the block does. If it cannot go on, the block is cancelled and the cause raised."""
    statuses = {name: MonitorStatus(name, clock, series_name(name, each)) for name, each in settings.monitors.items()}
    board = Board(clock, statuses, simulated)
    receivers = open_receivers(settings.alerts)
    async with AsyncExitStack() as stack:
        store = Store(settings.store)
        stack.callback(store.close)
        url = await stack.enter_async_context(serve(settings.http, board, store))
        group = await stack.enter_async_context(asyncio.TaskGroup())
        for courier in couriers_for(receivers, store.alerts.outbox, board, str(settings.alerts.dashboard or url)):
            stack.callback(group.create_task(courier.run()).cancel)
        stack.callback(group.create_task(_run_monitors(settings, store, board)).cancel)
        log.info("listening", url=url)
        yield Daemon(url, board, store)


async def _run_monitors(settings: Settings, store: Store, board: Board) -> None:
    # Loading numba and ccxt takes a second or two, during which /healthz should answer.
    supervisor = await asyncio.to_thread(importlib.import_module, "lockstep.daemon.supervisor")
    # More BLAS threads only slow matrices of this size, and would make results depend on the machine.
    with threadpool_limits(1):
        await supervisor.run_monitors(settings, store, board)


def run_until_signalled(main: Coroutine[Any, Any, None]) -> None:
    """Run `main`, cancelling it on SIGTERM or SIGINT."""

    async def guarded() -> None:
        task = asyncio.create_task(main)
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        with suppress(asyncio.CancelledError):
            await task
        log.info("stopped")

    asyncio.run(guarded())
