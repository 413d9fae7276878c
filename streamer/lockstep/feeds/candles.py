"""Following an exchange's candles as they close."""

import numpy as np

from lockstep.bars.candles import broken
from lockstep.bars.panel import Panel
from lockstep.bars.sealing import deadline, grace, sealable_rows
from lockstep.feeds.context import Take
from lockstep.feeds.fetcher import CandleFetcher
from lockstep.times import SECOND, format_time

REREAD = 3
"""Sealed bars that are fetched again, to notice revisions."""

_MOST_CELLS = 4_000_000


class CandleFeed:
    def __init__(self, fetcher: CandleFetcher, start: int, sealed: Panel) -> None:
        """It carries on from `start`. `sealed` is the last `REREAD` bars before it, if there are any."""
        self.start = start
        self._fetcher = fetcher
        self._context = fetcher.context
        self._sealed = sealed
        self._revised: set[tuple[int, int]] = set()

    async def follow(self, take: Take) -> None:
        """Hand over every row once it is final."""
        while (wake := await self.catch_up(take)) is not None:
            await self._context.clock.sleep_until(wake)

    async def catch_up(self, take: Take) -> float | None:
        """Hand over the rows that are final now. Returns when to look again, or None if `take` said to stop."""
        context, bar = self._context, self._context.settings.bar
        while True:
            # Read before the candles are, so that no bar can have been open when it was fetched.
            asked, now = context.clock.now(), await self._fetcher.now()
            closed = self._fetcher.closed_by(now)
            next_due = asked + max(closed, self.start) + bar + grace(bar) - now
            if closed > self.start and (proven := await self._proven(closed)) < closed:
                closed, next_due = proven, asked + deadline(bar) // 5
            if closed <= self.start:
                return next_due
            end = min(closed, self.start + max(_MOST_CELLS // len(self._fetcher.assets), 1) * bar)
            panel = await self._final_rows(end, now, newest=end == closed)
            silent = not len(panel) and now > self.start + bar + deadline(bar)
            problem = f"{context.home} answers, but has no candles after {format_time(self.start)}."
            context.report("age", problem if silent else None)
            if len(panel):
                self.start = int(panel.ends[-1])
                self._sealed = Panel.joined([self._sealed, panel[-REREAD:]])[-REREAD:]
                if not await take(panel):
                    return None
            if self.start == closed:
                return next_due
            if self.start < end:
                return asked + deadline(bar) / (1 if silent else 5)

    async def _proven(self, closed: int) -> int:
        """Where only the exchange's clock says that a bar is over, a later bar must have begun to prove it."""
        bar, ours = self._context.settings.bar, self._fetcher.closed_by(self._context.clock.now())
        if ours >= closed or self._context.health.skew_seconds * SECOND <= grace(bar):
            return closed
        later = await self._fetcher.fetch(max(ours, self.start), closed + bar)
        return int(later.times[~np.isnan(later.closes).all(axis=1)].max(initial=ours))

    async def _final_rows(self, end: int, now: int, newest: bool) -> Panel:
        bar = self._context.settings.bar
        fetched = await self._fetcher.fetch(self.start - len(self._sealed) * bar, end)
        again, panel = fetched[: len(self._sealed)], fetched[len(self._sealed) :]
        expected = np.ones(len(panel.assets), bool)
        if len(again):
            self._count_revisions(again)
            expected = ~np.isnan(self._sealed.closes[-1])
            # An exchange that changes an asset's unit may rewrite its history to match.
            rewritten = broken(self._sealed.closes[-1], again.closes[-1])
            panel.closes[0, rewritten] = panel.traded[0, rewritten] = np.nan
        if newest:
            # An outage is sealed only once it is over, as its candles may yet turn up.
            priced = np.flatnonzero(~np.isnan(panel.closes).all(axis=1))
            panel = panel[: priced[-1] + 1 if len(priced) else 0]
        return panel[: sealable_rows(panel, expected, now, bar)] if len(panel) else panel

    def _count_revisions(self, again: Panel) -> None:
        differs = (again.closes != self._sealed.closes) & ~np.isnan(again.closes)
        revised = {(int(again.times[row]), column) for row, column in np.argwhere(differs).tolist()}
        self._context.health.revisions += len(revised - self._revised)
        self._revised = revised
