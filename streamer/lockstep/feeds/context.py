"""What all the parts of one monitor's feed share."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

import structlog

from lockstep.bars.panel import Panel
from lockstep.clock import Clock
from lockstep.errors import UserError
from lockstep.feeds.dvol import DvolFeed
from lockstep.feeds.exchange import Exchange, Exchanges
from lockstep.feeds.failures import RequestFailed, Retries
from lockstep.feeds.listing import Listing
from lockstep.settings.monitor import MonitorSettings
from lockstep.status.feed import FeedHealth
from lockstep.times import SECOND, format_duration

Reply = TypeVar("Reply")

log = structlog.get_logger()

Take = Callable[[Panel], Awaitable[bool]]
"""Is given each run of final rows, and says whether the feed should go on."""


@dataclass(frozen=True)
class FeedContext:
    name: str
    settings: MonitorSettings
    exchanges: Exchanges
    health: FeedHealth = field(default_factory=FeedHealth)
    tries: int | None = None
    """How often to try a request before raising `UserError`. The daemon never gives up."""

    @property
    def clock(self) -> Clock:
        return self.exchanges.clock

    def listing(self, asset: str) -> Listing:
        return Listing.parse(asset, self.settings)

    def exchanges_used(self) -> list[Exchange]:
        names = {self.listing(asset).exchange for asset in (*self.settings.assets, *self.settings.holdings)}
        return [self.exchanges[name] for name in sorted(names if self.settings.assets else {*names, self.home})]

    @property
    def home(self) -> str:
        return self.settings.exchange.lower()

    def candle_length(self, exchange: Exchange) -> int | None:
        """The longest of an exchange's candles that the monitor's bars can be put together from."""
        lengths = exchange.candle_lengths() if self.settings.sampling == "clock" else []
        return max((length for length in lengths if self.settings.bar % length == 0), default=None)

    @property
    def has_candles(self) -> bool:
        return all(map(self.candle_length, self.exchanges_used()))

    def check(self) -> None:
        """Refuse what these exchanges cannot give. Makes no request."""
        settings = self.settings
        if settings.bar < SECOND:
            raise UserError(f'Monitor {self.name!r}: live bars last at least a second. Set bar = "1s" or longer.')
        for exchange in self.exchanges_used():
            if settings.source == "trades" and not exchange.streams_trades:
                raise UserError(f'ccxt cannot stream trades from {exchange.name}. Set source = "candles".')
            if settings.source == "candles" and not self.candle_length(exchange):
                lengths = exchange.candle_lengths()
                fix = f"Make `bar` a multiple of {format_duration(lengths[0])}, or set" if lengths else "Set"
                raise UserError(
                    f'{exchange.name} has no candles for {format_duration(settings.bar)} bars. {fix} source = "trades".'
                )

    async def with_levels(self, panel: Panel) -> Panel:
        """With the columns that are not an exchange's prices, if the settings ask for any."""
        if not self.settings.nonlinear.dvol:
            return panel
        return await DvolFeed(self.name, self.settings, self.exchanges.plain_client("deribit")).widen(panel)

    def retries(self) -> Retries:
        return Retries(self.clock, self.tries)

    def report(self, part: str, problem: str | None) -> None:
        """Set or clear one part's problem. The daemon logs it if it is news; a command ends with it."""
        before = set(self.health.problems.values())
        self.health.report(part, problem)
        if self.tries is None and problem and problem not in before:
            log.warning(problem, monitor=self.name)
        elif self.tries is None and before and not self.health.problem:
            log.info("the feed has recovered", monitor=self.name)

    def note(self, part: str, failure: RequestFailed) -> None:
        self.health.errors += failure.sent
        self.report(part, failure.problem)

    async def keep_trying(self, request: Callable[[], Awaitable[Reply]]) -> Reply:
        """Try until it works, ever less often."""
        retries = self.retries()
        while True:
            try:
                reply = await request()
            except RequestFailed as failure:
                self.note("requests", failure)
                await retries.pause(failure)
            else:
                self.report("requests", None)
                return reply
