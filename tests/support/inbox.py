"""A webhook on loopback that keeps what it is sent."""

from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from aiohttp import web
from aiohttp.test_utils import TestServer


@dataclass
class Inbox:
    url: str = ""
    status: int = 200
    taken: list = field(default_factory=list)
    refused: list = field(default_factory=list)
    headers: list = field(default_factory=list)

    def status_for(self, body):
        return self.status

    async def receive(self, request):
        body = await request.json()
        status = self.status_for(body)
        (self.taken if status == 200 else self.refused).append(body)
        self.headers.append(request.headers)
        # As some servers do, it quotes the address back.
        return web.Response(status=status, text=request.path_qs, headers={"Location": "/elsewhere"})


@asynccontextmanager
async def open_inbox(status=200):
    inbox, app = Inbox(status=status), web.Application()
    app.router.add_post("/{path:.*}", inbox.receive)
    async with TestServer(app, host="127.0.0.1") as server:
        inbox.url = f"http://127.0.0.1:{server.port}"
        yield inbox
