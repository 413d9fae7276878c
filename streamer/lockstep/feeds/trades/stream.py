"""Keeping some assets' trades coming from one exchange."""

from contextlib import suppress

import numpy as np

from lockstep.bars.rule import CARRIED_FOR
from lockstep.feeds.exchange import Exchange
from lockstep.feeds.failures import Nonsense, Refused, Unavailable, explain
from lockstep.feeds.source import Source
from lockstep.feeds.trades.binance import BinanceLink
from lockstep.feeds.trades.ccxt_pro import CcxtLink
from lockstep.feeds.trades.inbox import Inbox
from lockstep.feeds.trades.link import Link
from lockstep.times import HOUR, MINUTE, SECOND

REORDER = 2 * SECOND
"""How far out of order trades may arrive."""

STALLED_AFTER = 30 * SECOND
"""A stream whose newest trade is this old vouches for nothing since."""

# A link may answer every ping and still send nothing.
_DEAD_AFTER = MINUTE
# Binance cuts every connection at 24 hours.
_RETIRED_AFTER = 23 * HOUR
_OVERLAP = 5 * SECOND


def link_for(exchange: str) -> type[Link]:
    return BinanceLink if exchange == "binance" else CcxtLink


class Stream:
    def __init__(self, source: Source, exchange: Exchange, columns: dict[str, int], inbox: Inbox) -> None:
        """`columns` are by ccxt symbol."""
        self.exchange = exchange
        self.columns = np.array(list(columns.values()))
        self.heard = 0
        """The time of its newest trade."""
        self._source = source
        self._symbols = columns
        self._inbox = inbox
        self._part = f"{exchange.name} stream {self.columns[0]}"
        self._links: list[Link] = []

    @property
    def flowing(self) -> bool:
        return self.exchange.now() - self.heard < STALLED_AFTER

    async def run(self) -> None:
        """Connect again whenever the link fails, ever less often."""
        source, pause = self._source, SECOND
        while True:
            began = source.clock.now()
            try:
                await self._listen()
            except Exception as error:
                for time in (self.heard - REORDER, self.heard):
                    self._inbox.interrupt(self.columns, time)
                source.note(self._part, failure := self._explain(error))
                source.health.reconnects += 1
            finally:
                while self._links:
                    await self._links.pop().close()
            worked = self.heard - self.exchange.skew > began + MINUTE
            pause = SECOND if worked else min(2 * pause, 5 * MINUTE)
            await source.clock.sleep(max(pause, failure.rest))

    def _explain(self, error: Exception) -> Unavailable:
        if isinstance(error, Unavailable):
            return error
        if isinstance(error, Refused | Nonsense):
            return explain(self.exchange.name, error)
        return Unavailable(f"The stream of trades from {self.exchange.name} is down ({type(error).__name__}).")

    async def _open(self) -> Link:
        markets = await self.exchange.markets()
        with suppress(Unavailable):
            await self.exchange.time()
        # One symbol that is gone can get a whole request refused.
        trading = {s: c for s, c in self._symbols.items() if s in markets and markets[s]["active"] is not False}
        self._links.append(link := link_for(self.exchange.name)(self.exchange, trading, self._source.health))
        await link.open()
        return link

    async def _listen(self) -> None:
        """Ends only by raising."""
        link, exchange = await self._open(), self.exchange
        began = opened = exchange.now()
        while not self._drain(link):
            await self._wait(link, began)
        self._inbox.interrupt(self.columns, exchange.now())
        self._source.report(self._part, None)
        while True:
            await self._wait(link, began)
            self._drain(link)
            if link.retiring or exchange.now() > opened + _RETIRED_AFTER or self._one_fell_silent(opened):
                link, opened = await self._hand_over(link), exchange.now()

    def _one_fell_silent(self, opened: int) -> bool:
        """Whether an asset that traded on this link has stopped, as when the exchange forgets a subscription."""
        newest = self._inbox.newest[self.columns]
        return bool(((newest > opened) & (newest < self.heard - 3 * CARRIED_FOR)).any())

    async def _hand_over(self, old: Link) -> Link:
        """Open another link before closing this one, so that no trade falls between them."""
        new, began, since = await self._open(), self.exchange.now(), None
        while since is None or (self.exchange.now() < since + _OVERLAP and not old.failure):
            if since is None and old.failure:
                raise old.failure
            await self._wait(new, began)
            self._drain(old)
            if self._drain(new) and since is None:
                since = self.exchange.now()
        self._links.remove(old)
        await old.close()
        self._source.health.reconnects += 1
        return new

    async def _wait(self, link: Link, began: int) -> None:
        """Pause for a moment, unless the link is dead."""
        if link.failure:
            self._drain(link)
            raise link.failure
        if self.exchange.now() - max(self.heard, began) > _DEAD_AFTER:
            raise Nonsense("has sent no trade for a minute")
        await self._source.clock.tick()

    def _drain(self, link: Link) -> bool:
        now = self.exchange.now()
        newest = (batch := link.drain()) and self._inbox.add(batch, now)
        if newest:
            self.heard = max(self.heard, min(newest, now))
        return bool(newest)
