"""An exchange's REST interface, paced and guarded. Every monitor that reads an exchange shares one."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

import ccxt
import ccxt.pro
import msgspec
import numpy as np

from lockstep.assets.identity import Segment
from lockstep.backoff import backoff
from lockstep.clock import Clock
from lockstep.feeds.client import open_exchange, require_known
from lockstep.feeds.failures import REFUSALS, Nonsense, Refused, RequestFailed, explain
from lockstep.settings.exchange import ExchangeSettings
from lockstep.times import DAY, MINUTE, SECOND, format_duration
from lockstep_core.arrays import Floats

Reply = TypeVar("Reply")

# So many failures in a row are the exchange's, and not one symbol's.
_FAILURES_BEFORE_REST = 3
LONGEST_BACKOFF = 5 * MINUTE

# Those that divide a day. Longer candles start on a day of the exchange's choosing.
_CANDLE_LENGTHS = [seconds * SECOND for seconds in range(1, 86_401) if 86_400 % seconds == 0]


class Turns:
    """Turns to send a request, which an exchange's spot and perpetual markets share."""

    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.next = 0.0


class Exchange:
    """Each request is tried once, and raises `RequestFailed` if it fails or the exchange is being left alone."""

    def __init__(self, segment: Segment, settings: ExchangeSettings, clock: Clock, turns: Turns) -> None:
        self.segment = segment
        self.settings = settings
        self.clock = clock
        self.skew = 0
        """How far its clock was ahead of ours when it was last asked."""
        self.client = client = open_exchange(segment, settings)
        client.throttle = self._wait_for_turn
        client.on_rest_response = _checked_body
        client.milliseconds = self.now
        features = client.features["swap"]["linear"] if segment.perpetual else client.safe_dict(client.features, "spot")
        self.page_size = int(client.safe_integer(client.safe_dict(features, "fetchOHLCV"), "limit") or 100)
        self._turns = turns
        self._sent = 0
        self._failures = self._rests = self._resting_until = 0
        self._resting_for = ""

    @property
    def streams_trades(self) -> bool:
        name = self.segment.exchange
        return name in ccxt.pro.exchanges and bool(getattr(ccxt.pro, name)().has.get("watchTrades"))

    def now(self) -> int:
        """Its time, without asking."""
        return self.clock.now() + self.skew

    async def time(self) -> int:
        """Its time, by which its bars close."""
        if not self.client.has.get("fetchTime"):
            return self.clock.now()

        async def measure() -> int:
            before, told, after = self.clock.now(), int(await self.client.fetch_time()), self.clock.now()
            skew = told - min(max(told, before), after)
            if abs(skew) > DAY:
                raise Nonsense("gives a time more than a day from this machine's. Set this machine's clock")
            self.skew = skew
            return told

        return await self._ask(measure)

    async def markets(self, reload: bool = False) -> dict[str, Any]:
        """Its markets by ccxt symbol, halted and delisted ones included."""

        async def load() -> dict[str, Any]:
            # ccxt gives all callers one future, so cancelling one monitor's wait would cancel another's.
            markets = await asyncio.shield(self.client.load_markets(reload or self.client.markets == {}))
            if not markets:
                raise Nonsense("lists no markets")
            kinds = ("swap", "linear") if self.segment.perpetual else ("spot",)
            return {symbol: market for symbol, market in markets.items() if all(map(market.get, kinds))}

        return await self._ask(load)

    def contract_size(self, symbol: str) -> float:
        """Coins in one unit of a trade's or a ticker's amount. OKX counts its perpetuals in contracts."""
        return float(self.client.markets.get(symbol, {}).get("contractSize") or 1)

    async def traded_values(self) -> dict[str, float]:
        """Each symbol's trade over the last day, in its quote currency."""

        async def load() -> dict[str, float]:
            values = {
                symbol: ticker["quoteVolume"]
                or (ticker["baseVolume"] or 0.0) * self.contract_size(symbol) * (ticker["last"] or 0.0)
                for symbol, ticker in (await self.client.fetch_tickers()).items()
            }
            if not any(values.values()):
                raise Nonsense("gives no traded values to choose assets by. Name them in `assets`")
            return values

        return await self._ask(load)

    def candle_lengths(self) -> list[int]:
        offered = (self.client.timeframes or ()) if self.client.has.get("fetchOHLCV") else ()
        return sorted(length for length in _CANDLE_LENGTHS if format_duration(length) in offered)

    async def candles(self, symbol: str, length: int, since: int, count: int) -> Floats:
        """Unchecked rows of time, open, high, low, close and volume. None at all for a symbol that is gone."""

        async def load() -> Floats:
            try:
                rows = await self.client.fetch_ohlcv(symbol, format_duration(length), since, count)
            except ccxt.BadRequest as error:
                # Some exchanges turn down a request for more history than they keep.
                if not isinstance(error, ccxt.BadSymbol) and since + count * length >= self.now() - DAY:
                    raise
                rows = []
            return np.array([row[:6] for row in rows], np.float64).reshape(-1, 6)

        return await self._ask(load)

    async def _ask(self, request: Callable[[], Awaitable[Reply]]) -> Reply:
        sent = self._sent
        try:
            reply = await request()
        except RequestFailed:
            raise
        except Exception as error:
            # Not only ccxt's own errors: given a reply of the wrong shape, its parsers raise anything.
            raise self.failed(error) from None
        if self._sent != sent and self.clock.now() >= self._resting_until:
            self._failures = self._rests = 0
        return reply

    def failed(self, error: Exception) -> RequestFailed:
        """Count a failure, and leave the exchange alone for as long as it calls for."""
        failure, now = explain(self.segment, error), self.clock.now()
        self._failures += 1
        if self._failures >= _FAILURES_BEFORE_REST and now >= self._resting_until:
            self._rests += 1
            failure.rest = max(failure.rest, int(backoff(self._rests, SECOND, LONGEST_BACKOFF)))
        if now + failure.rest > self._resting_until:
            self._resting_until, self._resting_for = now + failure.rest, failure.problem
        return failure

    async def _wait_for_turn(self, cost: float | None = None) -> None:
        """Replaces ccxt's throttle, which uses the whole allowance and sends what it has queued into a ban."""
        rate = self.settings.requests_per_second
        gap = 1 / rate if rate else max(0.1, 2 * (cost or 1) * self.client.rateLimit / SECOND)
        async with self._turns.lock:
            if (wait := self._turns.next - time.monotonic()) > 0.001:
                await asyncio.sleep(wait)
            if (rest := self._resting_until - self.clock.now()) > 0:
                raise RequestFailed(self._resting_for, rest, sent=False)
            self._turns.next = max(self._turns.next, time.monotonic()) + gap
            self._sent += 1


def _checked_body(
    status: int, _reason: str, _url: str, _method: str, headers: dict[str, str], body: str, *_: Any
) -> str:
    if status in REFUSALS:
        raise Refused(status, {name.lower(): value for name, value in headers.items()}.get("retry-after"))
    if status == 200:
        # ccxt would parse the letters of an HTML page, or of a reply cut short, as candles.
        try:
            msgspec.json.decode(body, type=msgspec.Raw)
        except msgspec.DecodeError:
            raise Nonsense("sends something other than JSON. A proxy or a login page may be in the way") from None
    return body.strip()


class Exchanges(dict[Segment, Exchange]):
    """Opens each exchange's spot or perpetual market when it is first asked for."""

    def __init__(self, settings: Mapping[str, ExchangeSettings], clock: Clock) -> None:
        super().__init__()
        # A mistyped table would send requests straight past the proxy or the rate limit that it sets.
        for name in settings:
            require_known(name)
        self.clock = clock
        self._settings = defaultdict(ExchangeSettings, settings)
        self._turns: dict[str, Turns] = defaultdict(Turns)
        self._plain: dict[str, Any] = {}

    def plain_client(self, name: str) -> Any:
        """ccxt's client as it comes, for a caller that handles its errors."""
        if name not in self._plain:
            self._plain[name] = open_exchange(Segment(name), self._settings[name])
        return self._plain[name]

    def __missing__(self, segment: Segment) -> Exchange:
        name = segment.exchange
        return self.setdefault(segment, Exchange(segment, self._settings[name], self.clock, self._turns[name]))

    async def aclose(self) -> None:
        for client in (*(exchange.client for exchange in self.values()), *self._plain.values()):
            await client.close()
