"""Binance's trade streams, read without ccxt."""

import asyncio
from contextlib import suppress
from typing import Annotated

import msgspec
import numpy as np
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.frames import Frame, Opcode
from websockets.protocol import Event

from lockstep.bars.trades import Trades
from lockstep.feeds.client import redirected
from lockstep.feeds.failures import REFUSALS, Nonsense, Refused
from lockstep.feeds.trades.connection import MOST_WAITING, Batch, Connection

# Binance hangs up on more than five frames a second, pongs included.
_SYMBOLS_A_FRAME, _FRAME_GAP = 200, 0.3

_Count = Annotated[int, msgspec.Meta(ge=0, le=2**62)]


class _Trade(msgspec.Struct, gc=False, rename={"symbol": "s", "id": "t", "price": "p", "size": "q", "time": "T"}):
    symbol: str
    id: _Count
    price: float
    size: float
    time: _Count


class _AggregateTrade(_Trade, gc=False):
    """The fills of one order at one price, which is how perpetuals' trades are streamed."""

    id: _Count = msgspec.field(name="a")


class _Notice(msgspec.Struct):
    """Any other message."""

    e: str = ""
    id: int | None = None
    code: int | None = None
    error: object = None


class _Socket(ClientConnection):
    """Puts whole messages straight on a list, which costs far less than awaiting each."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.messages: list[bytes] = []
        super().connection_made(transport)

    def process_event(self, event: Event) -> None:
        if type(event) is Frame and event.opcode is Opcode.TEXT and event.fin:
            self.messages.append(event.data)  # type: ignore[arg-type]
        else:
            super().process_event(event)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if len(self.messages) > MOST_WAITING:
            self.transport.abort()


class BinanceConnection(Connection):
    most_symbols = 1_000
    consecutive_ids = True
    _url, _channel = "wss://data-stream.binance.vision/ws", "trade"
    # Prices come as strings.
    _one = msgspec.json.Decoder(_Trade, strict=False)
    _many = msgspec.json.Decoder(list[_Trade], strict=False)
    _socket: _Socket | None = None
    _reader: asyncio.Task[None] | None = None

    async def open(self) -> None:
        markets = self._exchange.client.markets
        self._by_id = {markets[symbol]["id"]: column for symbol, column in self._columns.items()}
        try:
            url = redirected(self._url, self._exchange.settings)
            socket = await connect(url, create_connection=_Socket, compression=None, close_timeout=1, proxy=None)
        except InvalidStatus as error:
            if error.response.status_code in REFUSALS:
                raise Refused(error.response.status_code, error.response.headers.get("Retry-After")) from None
            raise
        assert isinstance(socket, _Socket)
        self._socket, self._messages = socket, socket.messages
        self._reader = asyncio.create_task(self._read(socket))
        streams = [f"{market_id.lower()}@{self._channel}" for market_id in self._by_id]
        for first in range(0, len(streams), _SYMBOLS_A_FRAME):
            await asyncio.sleep(_FRAME_GAP if first else 0)
            request = {"method": "SUBSCRIBE", "params": streams[first : first + _SYMBOLS_A_FRAME], "id": first + 1}
            await socket.send(msgspec.json.encode(request), text=True)

    async def _read(self, socket: ClientConnection) -> None:
        """Takes the rare message that comes in pieces, and notices the end."""
        try:
            while True:
                self._messages.append(await socket.recv(decode=False))
        except ConnectionClosed as error:
            self.failure = self.failure or error

    def drain(self) -> Batch | None:
        messages, self._messages[:] = self._messages[:], ()
        if not messages:
            return None
        try:
            trades = self._many.decode(b"[%b]" % b",".join(messages))
        except (msgspec.DecodeError, UnicodeDecodeError):
            trades = [trade for message in messages if (trade := self._decode(message))]
        count, column_of = len(trades), self._by_id.get
        return Batch(
            Trades(
                np.fromiter([trade.time for trade in trades], np.int64, count),
                np.fromiter([column_of(trade.symbol, -1) for trade in trades], np.int64, count),
                np.fromiter([trade.price for trade in trades], np.float64, count),
                np.fromiter([trade.size for trade in trades], np.float64, count),
            ),
            np.fromiter([trade.id for trade in trades], np.int64, count),
        )

    def _decode(self, message: bytes) -> _Trade | None:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            return self._one.decode(message)
        notice = _Notice()
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            notice = msgspec.json.decode(message, type=_Notice)
        if notice.code is not None or notice.error:
            self.failure = Nonsense("refuses the subscription to its trades")
        elif notice.e == "serverShutdown":
            self.retiring = True
        elif notice.id is None:
            self._health.drop("malformed", 1)
        return None

    async def close(self) -> None:
        if self._reader and self._socket:
            self._reader.cancel()
            await self._socket.close()


class BinancePerpetualConnection(BinanceConnection):
    most_symbols = 200
    _url, _channel = "wss://fstream.binance.com/market/ws", "aggTrade"
    _one = msgspec.json.Decoder(_AggregateTrade, strict=False)
    _many = msgspec.json.Decoder(list[_AggregateTrade], strict=False)
