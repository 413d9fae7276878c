"""Why an exchange did not answer, what to tell the user, and how long to leave it alone."""

import re
from dataclasses import dataclass

import ccxt

from lockstep.assets.identity import Segment
from lockstep.backoff import backoff
from lockstep.clock import Clock
from lockstep.errors import UserError
from lockstep.feeds.client import PERPETUALS
from lockstep.times import DAY, HOUR, MINUTE, SECOND

REFUSALS = (403, 418, 429, 451)

_ALTERNATIVES = {"coinbase": "USD", "kraken": "USD", "okx": "USDT", "binance": "USDT"}


class Refused(Exception):
    """An HTTP status in `REFUSALS`. ccxt reports these as it does a passing fault, and keeps no header."""

    def __init__(self, status: int, retry_after: str | None) -> None:
        super().__init__(f"HTTP {status}")
        self.status = status
        seconds = int(retry_after) if retry_after and re.fullmatch(r"[0-9]{1,9}", retry_after) else 0
        self.retry_after = min(seconds * SECOND, 3 * DAY)


class Nonsense(Exception):
    """A reply that cannot be what was asked for. The message completes "The exchange ..."."""


@dataclass
class RequestFailed(Exception):
    problem: str
    rest: int = 0
    """How long the exchange is to be left alone."""
    sent: bool = True
    """False if the request was held back."""

    def __str__(self) -> str:
        return self.problem


def explain(exchange: Segment, error: Exception) -> RequestFailed:
    if isinstance(error, Refused) and error.status in (403, 451):
        cause = "does not serve this region" if error.status == 451 else "blocks this region or this address"
        rest = max(error.retry_after, HOUR if error.status == 451 else 15 * MINUTE)
        return RequestFailed(f"{exchange} {cause} ({error}). In the config, {_elsewhere(exchange)}.", rest)
    if isinstance(error, Refused | ccxt.DDoSProtection | ccxt.RateLimitExceeded):
        banned = getattr(error, "status", None) == 418
        return RequestFailed(
            f"{exchange} {'has banned this address for' if banned else 'reports'} too many requests. If nothing else "
            f"here uses it, lower exchanges.{exchange.exchange}.requests_per_second.",
            getattr(error, "retry_after", 0) or (10 * MINUTE if banned else MINUTE),
        )
    if isinstance(error, Nonsense):
        return RequestFailed(f"{exchange} {error}.")
    if isinstance(error, ccxt.ExchangeError):
        # Without addresses, as the `url` setting may hold a password.
        said = " ".join(re.sub(r"\S+://\S+", "", str(error).removeprefix(exchange.exchange)).split())[:160]
        return RequestFailed(f"{exchange} rejects a request ({type(error).__name__}: {said}).")
    return RequestFailed(
        f"Cannot reach {exchange} ({type(error).__name__}). Check the network. "
        "To see Lockstep work without an exchange, run `lockstep demo`."
    )


def _elsewhere(blocked: Segment) -> str:
    if blocked.perpetual:
        return "take perpetuals from " + " or ".join(name for name in PERPETUALS if name != blocked.exchange)
    others = (f'"{name}" with quote = "{quote}"' for name, quote in _ALTERNATIVES.items() if name != blocked.exchange)
    return "set exchange = " + " or ".join(others)


class Retries:
    """The pauses between tries at one thing. The daemon tries for ever; a command has a number of `tries`."""

    def __init__(self, clock: Clock, tries: int | None) -> None:
        self._clock = clock
        self._tries = tries
        self.failures = 0

    async def pause(self, failure: RequestFailed) -> None:
        self.failures += 1
        if self._tries is not None and (self.failures >= self._tries or failure.rest > MINUTE):
            raise UserError(failure.problem)
        await self._clock.sleep(min(max(backoff(self.failures, SECOND, MINUTE), failure.rest), MINUTE))
