"""The HTTP listener."""

import errno
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from yarl import URL

from lockstep.errors import UserError
from lockstep.settings.http import HttpSettings
from lockstep.status.board import Board
from lockstep.store.store import Store
from lockstep.web.access import access_guard
from lockstep.web.api import Api


@asynccontextmanager
async def serve(settings: HttpSettings, board: Board, store: Store) -> AsyncIterator[str]:
    """Listen while the block runs. Yields the address."""
    app = web.Application(middlewares=[access_guard(settings)])
    app.add_routes(Api(board, store).routes())
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, str(settings.host), settings.port).start()
        except OSError as error:
            raise UserError(_cannot_listen(settings, error)) from None
        host = "127.0.0.1" if settings.host.is_unspecified else str(settings.host)
        yield str(URL.build(scheme="http", host=host, port=runner.addresses[0][1]))
    finally:
        await runner.cleanup()


def _cannot_listen(settings: HttpSettings, error: OSError) -> str:
    if error.errno == errno.EADDRINUSE:
        return f"Port {settings.port} is in use, perhaps by another Lockstep. Choose another with --port."
    return f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror}. Check http.host and --port."
