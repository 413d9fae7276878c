"""What a fake exchange holds to be true, and the ways in which it can be made to lie."""

from typing import NamedTuple

import numpy as np


class Trade(NamedTuple):
    time: int
    id: int
    price: float
    size: float


class UnknownSymbol(Exception):
    pass


class Venue:
    """`closes` is the truth, `[bar][asset]`; NaN is a bar without trading. Candles and trades follow from it."""

    quote = "USDT"

    def __init__(self, dialect, clock, market, bars, trades_per_bar=12):
        self.dialect = dialect
        self.clock = clock
        self.start, self.bar, self.assets = market.start, market.bar, list(market.assets)
        self.closes = market.closes(bars).copy()
        self.trades_per_bar = trades_per_bar
        self.traded = {asset: market.traded_value(column) for column, asset in enumerate(self.assets)}
        self.ranked_by = {}
        """A day's traded value, where Binance's tickers are to give another than the candles."""
        self.halted, self.removed = set(), set()
        self.marked = set()
        """Listed as stocks, where the exchange has a way to say so."""
        self.fresh_opens = set()
        """(bar, asset) whose first trade owes nothing to the close before."""
        self.skew = self.lie_about_time = 0
        self.garble_candles = lambda asset, rows: rows

    def now(self):
        return self.clock.now() + self.skew

    def told_time(self):
        return self.now() + self.lie_about_time

    def add(self, asset, closes, traded=1e9):
        self.assets.append(asset)
        self.closes = np.column_stack([self.closes, closes])
        self.traded[asset] = traded

    def listed(self):
        return [asset for asset in self.assets if asset not in self.removed]

    def id_of(self, asset):
        return f"{asset}{self.dialect.separator}{self.quote}{getattr(self.dialect, 'suffix', '')}"

    def asset_of(self, market_id):
        asset = market_id.removesuffix(self.id_of(""))
        if asset not in self.listed():
            raise UnknownSymbol
        return asset

    def truth(self, panel):
        """The true closes at the ends of a panel's bars."""
        return self.closes[
            np.ix_(
                (panel.ends - self.start) // self.bar - 1,
                [self.assets.index(a.partition("/")[0].rpartition(":")[2]) for a in panel.assets],
            )
        ]

    def _open(self, bar, asset):
        column = self.assets.index(asset)
        before = self.closes[max(bar - 1, 0), column]
        return float(self.closes[bar, column] if np.isnan(before) or (bar, asset) in self.fresh_opens else before)

    def candles(self, market_id, length, since, limit, until=2**62):
        """The first rows from `since`, the open one among them."""
        asset, each = self.asset_of(market_id), length // self.bar
        closes, now, rows = self.closes[:, self.assets.index(asset)], self.now(), []
        for time in range(-(-max(since, self.start) // length) * length, min(until, now + 1), length):
            bar = (time - self.start) // self.bar
            opening, close = self._open(bar, asset), float(closes[bar + each - 1])
            if time + length > now:
                close = (opening + close) / 2
            if close == close:
                rows.append(
                    [time, opening, max(opening, close), min(opening, close), close, self.traded[asset] / close]
                )
            if len(rows) == limit:
                break
        return self.garble_candles(asset, rows)

    def trades(self, asset, since, until):
        """Evenly spaced, from each bar's open to its close, and numbered without gaps."""
        column, each, found = self.assets.index(asset), self.trades_per_bar, []
        for bar in range((since - self.start) // self.bar, (until - self.start) // self.bar + 1):
            opening, close = self._open(bar, asset), float(self.closes[bar, column])
            for step in range(each if close == close else 0):
                offset = (step + (column + 1) / (len(self.assets) + 1)) / each
                if since <= (time := self.start + int((bar + offset) * self.bar)) < until:
                    price = close + (opening - close) * (each - 1 - step) / each
                    found.append(Trade(time, bar * each + step, price, self.traded[asset] / each / price))
        return found
