"""A simulated Binance: the public spot REST calls that ccxt makes, on loopback."""

from contextlib import AbstractAsyncContextManager
from typing import Any

from aiohttp import web

from lockstep.clock import Clock
from lockstep.demo.loopback import serving
from lockstep.demo.market import SimulatedMarket
from lockstep.times import DAY, format_duration

QUOTE = "USDT"


class SimulatedBinance:
    def __init__(self, market: SimulatedMarket, clock: Clock) -> None:
        self.market = market
        self.clock = clock
        self.app = web.Application()
        self.app.add_routes(
            web.get(f"/{{host}}/api/v3/{path}", handler)
            for path, handler in {
                "time": self._time,
                "exchangeInfo": self._exchange_info,
                "ticker/24hr": self._tickers,
                "klines": self._klines,
            }.items()
        )

    def serving(self) -> AbstractAsyncContextManager[str]:
        return serving(self.app)

    async def _time(self, _: web.Request) -> web.Response:
        return web.json_response({"serverTime": self.clock.now()})

    async def _exchange_info(self, _: web.Request) -> web.Response:
        symbols = [
            {
                "symbol": asset + QUOTE,
                "status": "TRADING",
                "baseAsset": asset,
                "quoteAsset": QUOTE,
                "isSpotTradingAllowed": True,
                "filters": [],
            }
            for asset in self.market.assets
        ]
        return web.json_response({"timezone": "UTC", "serverTime": self.clock.now(), "symbols": symbols})

    async def _tickers(self, _: web.Request) -> web.Response:
        market = self.market
        return web.json_response(
            [
                {"symbol": asset + QUOTE, "quoteVolume": str(market.traded_value(column) * DAY / market.bar)}
                for column, asset in enumerate(market.assets)
            ]
        )

    async def _klines(self, request: web.Request) -> web.Response:
        market, query = self.market, request.query
        asset = query["symbol"].removesuffix(QUOTE)
        if asset not in market.assets:
            return web.json_response({"code": -1121, "msg": "Invalid symbol."}, status=400)
        if query["interval"] != format_duration(market.bar):
            return web.json_response({"code": -1120, "msg": "Invalid interval."}, status=400)
        limit = min(int(query.get("limit", 500)), 1000)
        open_bar = (self.clock.now() - market.start) // market.bar
        first = (
            -((market.start - int(query["startTime"])) // market.bar) if "startTime" in query else open_bar + 1 - limit
        )
        bars = range(max(first, 0), min(max(first, 0) + limit, open_bar + 1))
        return web.json_response([self._kline(market.assets.index(asset), bar, bar == open_bar) for bar in bars])

    def _kline(self, column: int, bar: int, still_open: bool) -> list[Any]:
        market = self.market
        closes = market.closes(bar + 1)[:, column]
        opening = float(closes[max(bar - 1, 0)])
        # Like the real one, it serves the bar in progress, whose close is not the final one.
        close = (opening + float(closes[bar])) / 2 if still_open else float(closes[bar])
        time, traded = market.start + bar * market.bar, market.traded_value(column)
        prices = [opening, max(opening, close), min(opening, close), close, traded / close]
        return [time, *map(repr, prices), time + market.bar - 1, repr(traded), 100, "0", "0", "0"]
