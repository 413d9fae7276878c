"""A monitor's stored choice of assets, and its weekly review."""

import asyncio
from functools import partial

import structlog

from lockstep.feeds.context import FeedContext
from lockstep.feeds.failures import RequestFailed
from lockstep.feeds.watchlist import choose_assets
from lockstep.store.bars import series_name
from lockstep.store.store import Store
from lockstep.times import DAY, HOUR, WEEK

log = structlog.get_logger()


def _next_monday(time: int) -> int:
    # The epoch was a Thursday.
    return time + WEEK - (time + 3 * DAY) % WEEK


class Watchlist:
    def __init__(self, context: FeedContext, store: Store) -> None:
        self.assets: list[str] = []
        self._context = context
        self._store = store
        self._series = series_name(context.name, context.settings)
        settings = context.settings
        skipped = sorted({*settings.members.pegged, *settings.members.wrapped})
        self._basis = [sorted(settings.assets), sorted(settings.holdings), settings.top, skipped]
        self._due = 0

    async def load(self) -> None:
        """Take up the stored choice, which needs no exchange, unless the settings that made it have changed."""
        stored = await asyncio.to_thread(self._store.read, self._series, "watchlist")
        if stored and stored["basis"] == self._basis:
            self.assets, self._due = stored["assets"], stored["due"]
        else:
            choose = partial(choose_assets, self._context, stored["assets"] if stored else ())
            await self._save(await self._context.keep_trying(choose), self._context.clock.now())

    async def review(self, time: int) -> bool:
        """Choose again if a Monday has begun by bar time `time`. True if the assets have changed."""
        if time < self._due:
            return False
        before = self.assets
        try:
            # Many halts at once are likelier to be maintenance than delistings, unless they outlast the Monday.
            on_monday = _next_monday(time) - time > WEEK - DAY
            await self._save(await choose_assets(self._context, before, wait_out_halts=on_monday), time)
        except RequestFailed as failure:
            log.warning(f"The weekly review of assets is put off for an hour. {failure}", monitor=self._context.name)
            self._due = time + HOUR
        if self.assets != before:
            added, removed = sorted({*self.assets} - {*before}), sorted({*before} - {*self.assets})
            log.info("assets changed", monitor=self._context.name, added=added, removed=removed)
        return self.assets != before

    async def _save(self, assets: list[str], time: int) -> None:
        self.assets, self._due = assets, _next_monday(time)
        document = {"basis": self._basis, "assets": assets, "due": self._due}
        await asyncio.to_thread(self._store.write, self._series, "watchlist", document)
