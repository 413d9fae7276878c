"""What all the parts of one monitor's feed share."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

import structlog

from lockstep.assets.identity import Asset, Segment
from lockstep.bars.panel import Panel
from lockstep.clock import Clock
from lockstep.errors import UserError
from lockstep.feeds.dvol import DvolFeed
from lockstep.feeds.exchange import Exchange, Exchanges
from lockstep.feeds.failures import RequestFailed, Retries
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

    def asset(self, name: str) -> Asset:
        return self.settings.home.asset(name)

    def lately_held(self) -> list[Asset]:
        """They are watched while they can be, as what they made or lost is still in the book's figures."""
        held = self.settings.held_assets(self.settings.holdings_that_bear_on(self.clock.now()))
        return sorted({*held} - {*self.settings.named_assets})

    def exchanges_used(self) -> list[Exchange]:
        named = {asset.segment for asset in (*self.settings.named_assets, *self.lately_held())}
        return [self.exchanges[segment] for segment in sorted(named if self.settings.assets else {*named, self.home})]

    @property
    def home(self) -> Segment:
        return self.settings.home.segment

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
        for asset in settings.named_assets:
            if asset.settle not in ("", asset.quote):
                raise UserError(
                    f"Monitor {self.name!r}: {asset.symbol} is an inverse or a dated contract, and only linear "
                    f"perpetuals can be watched. Name one such as {asset.base}/USDT:USDT."
                )
        for exchange in self.exchanges_used():
            if settings.source == "trades" and not exchange.streams_trades:
                raise UserError(f'ccxt cannot stream trades from {exchange.segment}. Set source = "candles".')
            if settings.source == "candles" and not self.candle_length(exchange):
                lengths = exchange.candle_lengths()
                fix = f"Make `bar` a multiple of {format_duration(lengths[0])}, or set" if lengths else "Set"
                raise UserError(
                    f"{exchange.segment} has no candles for {format_duration(settings.bar)} bars. "
                    f'{fix} source = "trades".'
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
