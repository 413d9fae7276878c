"""Fake exchanges on one loopback port, told apart by the host at the start of the path."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
from aiohttp import WSMsgType, web

from lockstep.demo.loopback import serving
from tests.support.exchanges.dialects import DIALECTS
from tests.support.exchanges.perpetuals import PERPETUALS
from tests.support.exchanges.venue import UnknownSymbol, Venue


@dataclass(eq=False)
class Subscriber:
    socket: web.WebSocketResponse
    request: web.Request
    venue: Venue
    opened: int
    sent_until: dict = field(default_factory=dict)
    """By asset."""
    frames: list = field(default_factory=list)
    muted: bool = False


class FakeExchanges:
    def __init__(self, clock, market, bars, **options):
        self.clock = clock
        self.venues = {name: Venue(dialect, clock, market, bars, **options) for name, dialect in DIALECTS.items()}
        self.perpetuals = {name: Venue(dialect, clock, market, bars, **options) for name, dialect in PERPETUALS.items()}
        for venue in self.perpetuals.values():
            # Near spot and never equal to it, so that one cannot pass for the other.
            venue.closes *= 1.001 + 0.0002 * np.sin(np.arange(bars))[:, np.newaxis]
        self.requests = []
        """The exchange, the time and the path with its query."""
        self.subscribers = []
        self.interfere = None
        """An async function of the exchange's name and the request, which may answer in its place."""
        self.garble_trades = lambda asset, trades: trades
        self.answer_subscription = lambda dialect, asked, replies: (asked, replies)
        self.replays = 0
        """How far back a new subscription starts."""

    def serving(self):
        app = web.Application()
        app.router.add_get("/{host}{path:.*}", self._handle)
        return serving(app)

    async def _handle(self, request):
        host = request.match_info["host"]
        name = next(name for name, dialect in (*DIALECTS.items(), *PERPETUALS.items()) if host in dialect.hosts)
        venue = self.perpetuals[name] if name in PERPETUALS and PERPETUALS[name].claims(request) else self.venues[name]
        self.requests.append((name, self.clock.now(), request.path_qs))
        if self.interfere and (response := await self.interfere(name, request)) is not None:
            return response
        if host == venue.dialect.hosts[1]:
            return await self._converse(venue, request)
        try:
            return web.json_response(venue.dialect.rest(venue, request.match_info["path"][1:], request.query))
        except UnknownSymbol:
            status, body = venue.dialect.unknown_symbol
            return web.json_response(body, status=status)

    async def _converse(self, venue, request):
        socket = web.WebSocketResponse(timeout=0.1)
        await socket.prepare(request)
        self.subscribers.append(subscriber := Subscriber(socket, request, venue, venue.now()))
        try:
            async for message in socket:
                if message.type is not WSMsgType.TEXT or message.data == "ping":
                    continue
                # OKX has one address for both of its markets.
                if "-SWAP" in message.data:
                    venue = subscriber.venue = self.perpetuals["okx"]
                subscriber.frames.append(frame := json.loads(message.data))
                asked, replies = self.answer_subscription(venue.dialect, *venue.dialect.subscribed(frame))
                for reply in replies:
                    await socket.send_json(reply)
                subscriber.sent_until |= {venue.asset_of(market_id): venue.now() - self.replays for market_id in asked}
        finally:
            self.subscribers.remove(subscriber)
        return socket

    async def send_trades(self):
        """Send each subscriber the trades that have happened since it was last sent any."""
        for subscriber in [subscriber for subscriber in self.subscribers if not subscriber.muted]:
            venue = subscriber.venue
            now, frames = venue.now(), []
            for asset, since in subscriber.sent_until.items():
                # In time order across assets, but in the garbled order within one.
                due = 0
                for time, trades in groupby(
                    self.garble_trades(asset, venue.trades(asset, since, now)), lambda t: t.time
                ):
                    due = max(due, min(time, now))
                    frames += [(due, frame) for frame in venue.dialect.trades(venue.id_of(asset), list(trades))]
            subscriber.sent_until = dict.fromkeys(subscriber.sent_until, now)
            with suppress(ConnectionError):
                for _, frame in sorted(frames, key=lambda pair: pair[0]):
                    await subscriber.socket.send_json(frame)
