"""One connection to an exchange's stream."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from lockstep.bars.trades import Trades
from lockstep.feeds.exchange import Exchange
from lockstep.status.feed import FeedHealth
from lockstep_core.arrays import Ints

MOST_WAITING = 500_000
"""Messages that a connection holds between two drains. One that gets more fails, which marks the hole."""


class Batch(NamedTuple):
    trades: Trades
    ids: Ints
    """The exchange's own number, which orders an asset's trades. A negative one only tells trades apart."""


class Connection(ABC):
    """It is opened once, drained until it fails or retires, and closed."""

    most_symbols: int
    consecutive_ids = False
    """Whether a skipped id means a missed trade."""

    def __init__(self, exchange: Exchange, columns: dict[str, int], health: FeedHealth) -> None:
        """`columns` are by ccxt symbol."""
        self._exchange = exchange
        self._columns = columns
        self._health = health
        self.failure: Exception | None = None
        self.retiring = False
        """The exchange has said that it will soon hang up."""

    @abstractmethod
    async def open(self) -> None:
        """Connect and subscribe."""

    @abstractmethod
    def drain(self) -> Batch | None:
        """The trades that have arrived since the last call."""

    @abstractmethod
    async def close(self) -> None: ...
