"""Keeping some assets' trades coming from one exchange."""

from contextlib import suppress

import numpy as np

from lockstep.assets.identity import Segment
from lockstep.backoff import backoff
from lockstep.bars.rule import CARRIED_FOR
from lockstep.feeds.context import FeedContext
from lockstep.feeds.exchange import LONGEST_BACKOFF, Exchange
from lockstep.feeds.failures import Nonsense, Refused, RequestFailed, explain
from lockstep.feeds.trades.binance import BinanceConnection, BinancePerpetualConnection
from lockstep.feeds.trades.ccxt_pro import CcxtConnection
from lockstep.feeds.trades.connection import Connection
from lockstep.feeds.trades.inbox import Inbox
from lockstep.times import HOUR, MINUTE, SECOND

REORDER = 2 * SECOND
"""How far out of order trades may arrive."""

STALLED_AFTER = 30 * SECOND
"""A stream whose newest trade is this old vouches for nothing since."""

# A connection may answer every ping and still send nothing.
_DEAD_AFTER = MINUTE
# Binance cuts every connection at 24 hours.
_RETIRED_AFTER = 23 * HOUR
_OVERLAP = 5 * SECOND


def connection_for(segment: Segment) -> type[Connection]:
    if segment.exchange != "binance":
        return CcxtConnection
    return BinancePerpetualConnection if segment.perpetual else BinanceConnection


class Stream:
    def __init__(self, context: FeedContext, exchange: Exchange, columns: dict[str, int], inbox: Inbox) -> None:
        """`columns` are by ccxt symbol."""
        self.exchange = exchange
        self.columns = np.array(list(columns.values()))
        self.heard = 0
        """The time of its newest trade."""
        self._context = context
        self._symbols = columns
        self._inbox = inbox
        self._part = f"{exchange.segment} stream {self.columns[0]}"
        self._connections: list[Connection] = []

    @property
    def flowing(self) -> bool:
        return self.exchange.now() - self.heard < STALLED_AFTER

    async def run(self) -> None:
        """Connect again whenever the connection fails, ever less often."""
        context, failures = self._context, 0
        while True:
            began = context.clock.now()
            try:
                await self._listen()
            except Exception as error:
                for time in (self.heard - REORDER, self.heard):
                    self._inbox.interrupt(self.columns, time)
                context.note(self._part, failure := self._explain(error))
                context.health.reconnects += 1
            finally:
                while self._connections:
                    await self._connections.pop().close()
            worked = self.heard - self.exchange.skew > began + MINUTE
            failures = 0 if worked else failures + 1
            await context.clock.sleep(max(backoff(failures, SECOND, LONGEST_BACKOFF), failure.rest))

    def _explain(self, error: Exception) -> RequestFailed:
        if isinstance(error, RequestFailed):
            return error
        if isinstance(error, Refused | Nonsense):
            return explain(self.exchange.segment, error)
        return RequestFailed(f"The stream of trades from {self.exchange.segment} is down ({type(error).__name__}).")

    async def _open(self) -> Connection:
        markets = await self.exchange.markets()
        with suppress(RequestFailed):
            await self.exchange.time()
        # One symbol that is gone can get a whole request refused.
        trading = {s: c for s, c in self._symbols.items() if s in markets and markets[s]["active"] is not False}
        self._connections.append(
            connection := connection_for(self.exchange.segment)(self.exchange, trading, self._context.health)
        )
        await connection.open()
        return connection

    async def _listen(self) -> None:
        """Ends only by raising."""
        connection, exchange = await self._open(), self.exchange
        began = opened = exchange.now()
        while not self._drain(connection):
            await self._wait(connection, began)
        self._inbox.interrupt(self.columns, exchange.now())
        self._context.report(self._part, None)
        while True:
            await self._wait(connection, began)
            self._drain(connection)
            if connection.retiring or exchange.now() > opened + _RETIRED_AFTER or self._one_fell_silent(opened):
                connection, opened = await self._hand_over(connection), exchange.now()

    def _one_fell_silent(self, opened: int) -> bool:
        """Whether an asset that traded on this connection has stopped, as when the exchange forgets a subscription."""
        newest = self._inbox.newest[self.columns]
        return bool(((newest > opened) & (newest < self.heard - 3 * CARRIED_FOR)).any())

    async def _hand_over(self, old: Connection) -> Connection:
        """Open another connection before closing this one, so that no trade falls between them."""
        new, began, since = await self._open(), self.exchange.now(), None
        while since is None or (self.exchange.now() < since + _OVERLAP and not old.failure):
            if since is None and old.failure:
                raise old.failure
            await self._wait(new, began)
            self._drain(old)
            if self._drain(new) and since is None:
                since = self.exchange.now()
        self._connections.remove(old)
        await old.close()
        self._context.health.reconnects += 1
        return new

    async def _wait(self, connection: Connection, began: int) -> None:
        """Pause for a moment, unless the connection is dead."""
        if connection.failure:
            self._drain(connection)
            raise connection.failure
        if self.exchange.now() - max(self.heard, began) > _DEAD_AFTER:
            raise Nonsense("has sent no trade for a minute")
        await self._context.clock.tick()

    def _drain(self, connection: Connection) -> bool:
        now = self.exchange.now()
        newest = (batch := connection.drain()) and self._inbox.add(batch, now)
        if newest:
            self.heard = max(self.heard, min(newest, now))
        return bool(newest)
