"""A live monitor's holdings: each change is dated and stored, and a file is followed as it is edited."""

import asyncio
from dataclasses import replace

import structlog

from lockstep.assets.holdings import Holdings, Statement
from lockstep.daemon.holdings_notice import report_holdings_file
from lockstep.errors import UserError
from lockstep.feeds.context import FeedContext
from lockstep.feeds.failures import RequestFailed
from lockstep.feeds.watchlist import listed_markets, most_assets, not_traded
from lockstep.monitor.limits import check_limits
from lockstep.settings.holdings import FiledHoldings, read_file, refuse_unclear
from lockstep.status.board import MonitorStatus
from lockstep.store.holdings import store_holdings, stored_holdings
from lockstep.store.store import Store
from lockstep.times import MINUTE

# Seconds. A file is read once it has stood for a whole look, so that one that is half saved is not.
LOOK_EVERY = 1.0
_TRY_AGAIN_AFTER = 10 * MINUTE

log = structlog.get_logger()


class HoldingsKeeper:
    """`context` always has the last good book, with its past."""

    def __init__(self, context: FeedContext, store: Store, status: MonitorStatus) -> None:
        self.context, self._store, self._status = context, store, status
        self._given = given = context.settings.holdings
        self._file = given.file if isinstance(given, FiledHoldings) else None
        self._good = stored_holdings(store, status.series)
        self._seen: object = None
        self._retry_at: int | None = None
        if self._file and self._good:
            self.context = self._with(self._good)
        elif isinstance(given, FiledHoldings) and given.problem:
            raise UserError(f"Monitor {context.name!r}, holdings: {given.problem}")

    async def start(self) -> None:
        if self._file and self._good:
            await self._read()
        else:
            await asyncio.to_thread(self._keep, self._given)
            await self._report(None)

    async def next_edit(self, before: FeedContext) -> None:
        """Returns when `context` has another book."""
        stood = self._seen
        if not self._file:
            await asyncio.Event().wait()
        while self.context is before:
            await asyncio.sleep(LOOK_EVERY)
            stood, earlier = await asyncio.to_thread(self._look), stood
            due = self._retry_at is not None and self.context.clock.now() >= self._retry_at
            if stood == earlier and (stood != self._seen or due):
                await self._read()

    def _look(self) -> object:
        try:
            found = self._file and self._file.path.stat()
        except OSError as error:
            return error.errno
        return found and (found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)

    async def _read(self) -> None:
        assert self._file
        seen, home, problem = await asyncio.to_thread(self._look), self.context.settings.home, None
        try:
            given = await asyncio.to_thread(read_file, self._file, home.perpetual)
            refuse_unclear(given, home)
            await self._check(self._with(given))
        except (UserError, RequestFailed) as error:
            problem = str(error)
        else:
            await asyncio.to_thread(self._keep, given)
        await self._report(problem)
        # The exchange may have been out of reach, or may yet list a new coin.
        self._seen, self._retry_at = seen, self.context.clock.now() + _TRY_AGAIN_AFTER if problem else None

    async def _check(self, context: FeedContext) -> None:
        context.check()
        check_limits(context.name, context.settings, most_assets(context.settings))
        stored = await asyncio.to_thread(self._store.read, self._status.series, "watchlist")
        watched, settings = stored["assets"] if stored else (), context.settings
        held = settings.held_assets(settings.holdings.latest)
        if new := [asset for asset in held if settings.home.name(asset) not in watched]:
            listed = await listed_markets(context, reload=True)
            for asset in new:
                if asset not in listed or listed[asset]["active"] is False:
                    raise UserError(not_traded(asset, listed).replace("the config", "the file"))

    def _continued(self, given: Holdings) -> Holdings:
        """Undated holdings count from the latest close, so that the book shows them at once."""
        settings, now, good = self.context.settings, self.context.clock.now(), self._good
        given = Holdings(given.statements)
        close = now - now % settings.bar if settings.sampling == "clock" else now
        # A change within the first bar is a correction.
        if given.dated or not given or not good or (good.units_as_of >= close and good.latest != given.latest):
            return given.stated_at(now)
        longer = self._with(good.followed_by(Statement(close - 1, given.latest))).settings
        state = self._store.read(self._status.series, "state")
        return longer.holdings_that_bear_on(state["position"] or now) if state else longer.holdings

    def _keep(self, given: Holdings) -> None:
        """It reads and writes the store, so call it off the loop."""
        holdings = self._continued(given)
        if holdings.statements != (self._good.statements if self._good else ()):
            store_holdings(self._store, self._status.series, holdings)
            log.info("holdings taken up", monitor=self.context.name, assets=len(holdings.latest))
        elif self.context.settings.holdings is self._good:
            return
        self._good, self.context = holdings, self._with(holdings)

    def _with(self, holdings: Holdings) -> FeedContext:
        return replace(self.context, settings=self.context.settings.model_copy(update={"holdings": holdings}))

    async def _report(self, problem: str | None) -> None:
        await asyncio.to_thread(report_holdings_file, self._store.alerts, self._status, problem)
