"""Every monitor's runner, with the exchanges and the slow lane that they share."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, aclosing

import structlog

from lockstep.daemon.holdings import HoldingsKeeper
from lockstep.daemon.runner import Runner
from lockstep.daemon.unwatched import never_watched
from lockstep.errors import UserError
from lockstep.feeds.context import FeedContext
from lockstep.feeds.exchange import Exchanges
from lockstep.feeds.watchlist import most_assets
from lockstep.monitor.limits import check_limits
from lockstep.monitor.measures.targets import MAJORS
from lockstep.monitor.rules import check_rules
from lockstep.settings.root import Settings
from lockstep.status.board import Board, MonitorStatus
from lockstep.store.store import Store

log = structlog.get_logger()


def check_monitor(context: FeedContext) -> int:
    """Refuse, without a request, what cannot work. Returns the monitor's estimated memory in bytes."""
    context.check()
    settings = context.settings
    # Which assets `top` will choose is not known yet, but only the majors have columns of their own unasked.
    named = [*map(settings.home.name, settings.named_assets), *(() if settings.assets else MAJORS)]
    check_rules(context.name, settings, list(dict.fromkeys([*named, *settings.nonlinear.dvol_columns])))
    return check_limits(context.name, settings, most_assets(settings))


async def run_monitors(settings: Settings, store: Store, board: Board) -> None:
    """Run until cancelled. A `UserError` stops them all; any other failure stops only its own monitor."""
    async with AsyncExitStack() as stack:
        slow_lane = ThreadPoolExecutor(1, "slow-lane")
        stack.callback(slow_lane.shutdown, wait=False, cancel_futures=True)
        exchanges = await stack.enter_async_context(aclosing(Exchanges(settings.exchanges, board.clock)))
        runners = {}
        for name, status in board.monitors.items():
            context = FeedContext(name, settings.monitors[name], exchanges, status.feed)
            holdings = await asyncio.to_thread(HoldingsKeeper, context, store, status)
            check_monitor(holdings.context)
            # Not worth leaving the market unwatched for. `lockstep check` refuses it.
            for missing in never_watched(holdings.context.settings):
                log.warning(str(missing), monitor=name)
            runners[name] = Runner(holdings, store, status, slow_lane)
        async with asyncio.TaskGroup() as group:
            for name, runner in runners.items():
                group.create_task(_run_alone(runner, board.monitors[name]))


async def _run_alone(runner: Runner, status: MonitorStatus) -> None:
    try:
        await runner.run()
    except* UserError:
        raise
    except* Exception as errors:
        cause: Exception = errors
        while isinstance(cause, ExceptionGroup):
            cause = cause.exceptions[0]
        status.failure = f"{type(cause).__name__}: {cause}"
        log.exception("monitor stopped", monitor=status.name)
