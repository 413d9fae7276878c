"""A monitor's stored choice of assets, and its weekly review."""

import asyncio
from dataclasses import asdict
from functools import partial

import structlog

from lockstep.feeds.context import FeedContext
from lockstep.feeds.failures import RequestFailed
from lockstep.feeds.watchlist import NO_CHOICE, Choice, choose_assets
from lockstep.store.bars import series_name
from lockstep.store.store import Store
from lockstep.times import DAY, FIRST_MONDAY, HOUR, WEEK

log = structlog.get_logger()


def _next_monday(time: int) -> int:
    return time + WEEK - (time - FIRST_MONDAY) % WEEK


class Watchlist:
    def __init__(self, context: FeedContext, store: Store) -> None:
        self.choice = NO_CHOICE
        self._context = context
        self._store = store
        self._series = series_name(context.name, context.settings)
        settings, members = context.settings, context.settings.members
        self._origin = settings.bar_origin
        self._named = [sorted(settings.assets), sorted(settings.holdings.latest), settings.top]
        self._basis = [*self._named, sorted({*members.pegged, *members.wrapped}), sorted(members.stocks)]
        self._basis += map(settings.home.name, context.lately_held())
        self._due = 0

    async def load(self) -> None:
        """Take up the stored choice, which needs no exchange, unless the settings now name other assets."""
        if stored := await asyncio.to_thread(self._store.read, self._series, "watchlist"):
            self.choice = Choice(stored["assets"], stored.get("stocks", {}), stored.get("cleared", []))
        else:
            # What another monitor of the same bars has learnt, as before a change of name.
            self.choice = Choice(cleared=await asyncio.to_thread(self._store.read, self._origin, "cleared") or [])
        if stored and stored["basis"][: len(self._named)] == self._named:
            # Changed lists of what to pass over, as an upgrade may bring, only make a review due.
            self._due = stored["due"] if stored["basis"] == self._basis else 0
        else:
            choose = partial(choose_assets, self._context, self.choice)
            await self._save(await self._context.keep_trying(choose), self._context.clock.now())

    async def review(self, time: int) -> bool:
        """Choose again if a Monday has begun by bar time `time`. True if the assets have changed."""
        if time < self._due:
            return False
        before = self.choice
        try:
            # Many halts at once are likelier to be maintenance than delistings, unless they outlast the Monday.
            on_monday = _next_monday(time) - time > WEEK - DAY
            await self._save(await choose_assets(self._context, before, wait_out_halts=on_monday), time)
        except RequestFailed as failure:
            log.warning(f"The weekly review of assets is put off for an hour. {failure}", monitor=self._context.name)
            self._due = time + HOUR
        old, new = {*before.assets}, {*self.choice.assets}
        if new != old:
            log.info("assets changed", monitor=self._context.name, added=sorted(new - old), removed=sorted(old - new))
        return new != old

    async def _save(self, choice: Choice, time: int) -> None:
        self.choice, self._due = choice, _next_monday(time) if choice.complete else min(_next_monday(time), time + DAY)
        document = {"basis": self._basis, "due": self._due, **asdict(choice)}
        await asyncio.to_thread(self._store.write, self._series, "watchlist", document)
        if choice.cleared:
            await asyncio.to_thread(self._store.write, self._origin, "cleared", choice.cleared)
