"""Any other exchange's trade stream, through ccxt.pro.

What its `watch_*` calls return loses trades: one symbol a call, from a cache that overflows in silence. So the calls
only subscribe, and each trade is taken as ccxt puts it in the cache.
"""

import asyncio
import itertools
from collections.abc import Callable, Coroutine
from typing import Any

import ccxt
import numpy as np
from ccxt.async_support.base.ws.cache import ArrayCache

from lockstep.bars.trades import Trades
from lockstep.feeds.client import open_exchange
from lockstep.feeds.trades.connection import MOST_WAITING, Batch, Connection

# Bybit takes ten topics a request, and OKX 480 requests an hour.
_SYMBOLS_A_REQUEST = 10


class _TappedCache(ArrayCache):  # type: ignore[misc]
    def __init__(self, tap: Callable[[dict[str, Any]], None]) -> None:
        super().__init__(1)
        self._tap = tap

    def append(self, trade: dict[str, Any]) -> None:
        self._tap(trade)
        super().append(trade)


class CcxtConnection(Connection):
    most_symbols = 100
    _client: Any = None
    _unnamed = itertools.count()

    async def open(self) -> None:
        exchange, symbols = self._exchange, list(self._columns)
        self._rows: list[tuple[Any, ...]] = []
        self._subscriptions: list[asyncio.Task[object]] = []
        self._contract_sizes = np.ones(max(self._columns.values(), default=0) + 1)
        self._contract_sizes[list(self._columns.values())] = list(map(exchange.contract_size, symbols))
        self._client = client = open_exchange(exchange.segment, exchange.settings, streaming=True)
        client.set_markets_from_exchange(exchange.client)
        client.trades = {symbol: _TappedCache(self._take) for symbol in symbols}
        # Left to itself it would dial again at the next call, and hide the hole.
        client.on_error = client.on_close = self._ended
        self._route, client.route_message = client.route_message, self._route_safely
        if client.has.get("watchTradesForSymbols"):
            for first in range(0, len(symbols), _SYMBOLS_A_REQUEST):
                self._subscribe(client.watch_trades_for_symbols(symbols[first : first + _SYMBOLS_A_REQUEST]))
        else:
            for symbol in symbols:
                self._subscribe(client.watch_trades(symbol))
        if exchange.segment.exchange == "coinbase":
            # Without heartbeats it closes a quiet channel within 90 seconds.
            self._subscribe(client.subscribe_multiple("heartbeats", False, symbols[:1]))

    def _subscribe(self, watch: Coroutine[Any, Any, object]) -> None:
        self._subscriptions.append(task := asyncio.create_task(watch))
        task.add_done_callback(self._answered)

    def _answered(self, subscription: asyncio.Task[Any]) -> None:
        if not subscription.cancelled() and isinstance(error := subscription.exception(), Exception):
            self.failure = self.failure or error

    def _ended(self, _socket: object, cause: object) -> None:
        self.failure = self.failure or (cause if isinstance(cause, Exception) else ccxt.NetworkError(cause))

    def _route_safely(self, socket: object, message: object) -> None:
        # An error here would end ccxt's reading, and leave the socket open.
        try:
            self._route(socket, message)
        except Exception as error:
            self._health.drop("malformed", 1)
            self.failure = self.failure or error

    def _take(self, trade: dict[str, Any]) -> None:
        if len(self._rows) >= MOST_WAITING:
            self._health.drop("overflow", 1)
            self.failure = BufferError()
            return
        column = self._columns.get(trade["symbol"], -1)
        self._rows.append((trade["timestamp"] or 0, column, trade["price"], trade["amount"], self._number(trade["id"])))

    def _number(self, trade_id: str | None) -> int:
        if trade_id and trade_id.isdecimal() and int(trade_id) < 2**63:
            return int(trade_id)
        return -1 - (hash(trade_id or next(self._unnamed)) & (2**62 - 1))

    def drain(self) -> Batch | None:
        rows, self._rows = self._rows, []
        if not rows:
            return None
        times, columns, prices, sizes, ids = zip(*rows, strict=True)
        traded = np.array(columns, np.int64)
        coins = np.array(sizes, float) * self._contract_sizes[traded]
        trades = Trades(np.array(times, np.int64), traded, np.array(prices, float), coins)
        return Batch(trades, np.array(ids, np.int64))

    async def close(self) -> None:
        if self._client:
            await self._client.close()
            for task in self._subscriptions:
                task.cancel()
