"""The HTTP listener."""

import errno
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from lockstep.board import Board
from lockstep.errors import UserError
from lockstep.settings.http import HttpSettings
from lockstep.store.store import Store
from lockstep.web.api import Api

_HOST = "127.0.0.1"


@asynccontextmanager
async def serve(settings: HttpSettings, board: Board, store: Store) -> AsyncIterator[str]:
    """Listen while the block runs. Yields the address."""
    app = web.Application()
    app.add_routes(Api(board, store).routes())
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, _HOST, settings.port).start()
        except OSError as error:
            cause = "is in use, perhaps by another Lockstep" if error.errno == errno.EADDRINUSE else "cannot be opened"
            raise UserError(f"Port {settings.port} {cause}. Choose another with --port.") from None
        yield f"http://{_HOST}:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
