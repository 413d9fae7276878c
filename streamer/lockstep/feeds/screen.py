"""Keeping tokenised stocks out of a choice of the most traded coins."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lockstep.assets.kinds import LISTED_AS_STOCK, MARKED_AS_STOCK, TRADES_LIKE_STOCK, Kind, may_be_stock
from lockstep.bars.panel import Panel
from lockstep.bars.trading_hours import off_hours_activity, trades_like_stock
from lockstep.feeds.context import FeedContext
from lockstep.feeds.failures import RequestFailed
from lockstep.feeds.pager import Pager
from lockstep.status.feed import FeedHealth
from lockstep.times import HOUR

# Nearly six weeks, in one request where a page holds 1,000.
_HOURS = 995
# A coin that passes on this many hours of prices is not asked about again.
_ENOUGH_TO_CLEAR = 4 * 7 * 24

# The fields of a market by which Binance's futures, Bybit and OKX mark what is not crypto. Binance's spot has none.
_MARKS = {
    "contractType": {"tradifi_perpetual"},
    "underlyingType": {"equity", "commodity"},
    "symbolType": {"xstocks", "mstocks", "stock", "etf", "commodity", "forex"},
    "instCategory": {"3", "4", "5", "6"},
}


class StockScreen:
    """One review's verdicts: by the list of names, then by the exchange's marks, then by hourly candles."""

    def __init__(self, context: FeedContext, stocks: Mapping[str, str], cleared: Collection[str]) -> None:
        """`stocks` and `cleared` are the last review's."""
        hourly = context.settings.model_copy(update={"bar": HOUR, "sampling": "clock"})
        self._context = replace(context, settings=hourly, health=FeedHealth())
        self._exchange = context.exchanges[context.home]
        self._kinds = context.settings.members.kinds
        self._stocks_before, self._cleared_before = stocks, cleared
        self.stocks: dict[str, str] = {}
        """Those found, with the reason."""
        self.cleared: list[str] = []
        self.complete = True
        """False if some asset's candles could not be had."""

    async def passes(self, name: str, market: dict[str, Any]) -> bool:
        """`market` is ccxt's. Raises `RequestFailed` if the exchange fails as a whole."""
        # Some exchanges describe a market by a list or a string.
        listing = market["info"] if isinstance(market["info"], dict) else {}
        if self._kinds.of(name) is Kind.STOCK:
            self.stocks[name] = LISTED_AS_STOCK
        elif any(str(listing.get(field)).lower() in marks for field, marks in _MARKS.items()):
            self.stocks[name] = MARKED_AS_STOCK
        elif name in self._cleared_before:
            self.cleared.append(name)
        elif may_be_stock(name) and HOUR in self._exchange.candle_lengths() and await self._trades_like_one(name):
            self.stocks[name] = TRADES_LIKE_STOCK
        return name not in self.stocks

    async def _trades_like_one(self, name: str) -> bool:
        times = (self._exchange.now() // HOUR + np.arange(-_HOURS, 0)) * HOUR
        panel, did = Panel.blank([name], times, times + HOUR), name in self._stocks_before
        try:
            await Pager(self._context, panel, 0).run()
        except RequestFailed as failure:
            if failure.rest or not failure.sent:
                raise
            # If this is answered the fault is one symbol's, which must not hold up the choice.
            await self._exchange.time()
            self.complete = False
            return did
        (activity,) = off_hours_activity(times, panel.closes, HOUR)
        if not trades_like_stock(activity, did=True) and np.count_nonzero(panel.closes > 0) >= _ENOUGH_TO_CLEAR:
            self.cleared.append(name)
        return did if np.isnan(activity) else trades_like_stock(activity, did)
