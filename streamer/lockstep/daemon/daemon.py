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
from lockstep.alerts.digest_sender import send_digests
from lockstep.alerts.muting import MuteReader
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
        dashboard, mutes = str(settings.alerts.dashboard or url), MuteReader(settings.store.data_dir, board)
        couriers = couriers_for(receivers, store.alerts.outbox, board, dashboard)
        for work in (
            mutes.run(),
            *(courier.run() for courier in couriers),
            *(send_digests(each, each.digest_at, store, board, dashboard) for each in receivers if each.digest_at),
            _run_monitors(settings, store, board),
        ):
            stack.callback(group.create_task(work).cancel)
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
