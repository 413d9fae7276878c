"""Where trades wait to be put in order."""

import numpy as np

from lockstep.bars.trades import Trades
from lockstep.feeds.trades.connection import Batch
from lockstep.status.feed import FeedHealth
from lockstep.times import SECOND
from lockstep_core.arrays import Bools, Ints

MOST_TRADES = 2_000_000

# No trade is this far ahead of its exchange's clock, even as we estimate it.
_FUTURE = 10 * SECOND
_NO_ID = 2**63 - 1


def _chosen(batch: Batch, which: Bools | Ints) -> Batch:
    return Batch(batch.trades.chosen(which), batch.ids[which])


def _holes(times: Ints, columns: Ints) -> Trades:
    return Trades(times, columns, np.full(len(times), np.nan), np.zeros(len(times)))


class Inbox:
    """Gives each sound trade once, in exchange time, with a mark wherever some were missed."""

    def __init__(self, consecutive_ids: Bools, start: int, health: FeedHealth) -> None:
        """`consecutive_ids` says for each column whether a skipped id means a missed trade."""
        self.released = start
        """Everything before this has been given."""
        self.newest = np.zeros(len(consecutive_ids), np.int64)
        """The time of each asset's newest trade."""
        self._consecutive = consecutive_ids
        self._health = health
        self._last_ids = np.full(len(consecutive_ids), -1)
        nothing = np.empty(0, np.int64)
        self._holes = _holes(nothing, nothing)
        self._waiting = [Batch(self._holes, nothing)]
        self._count = 0

    def add(self, batch: Batch, now: int) -> int | None:
        """Returns the time of the newest sound trade in it."""
        times, columns, prices, sizes = batch.trades
        sound = (columns >= 0) & (prices > 0) & (sizes >= 0) & np.isfinite(prices + sizes)
        sound &= (times > 0) & (times <= now + _FUTURE)
        self._health.drop("malformed", np.count_nonzero(~sound))
        if not sound.any():
            return None
        np.maximum.at(self.newest, columns[sound], times[sound])
        late = sound & (times < self.released)
        repeats = np.count_nonzero((batch.ids[late] >= 0) & (batch.ids[late] <= self._last_ids[columns[late]]))
        self._health.drop("duplicate", repeats)
        self._health.drop("late", np.count_nonzero(late) - repeats)
        kept = _chosen(batch, sound & ~late)
        if self._count + len(kept.ids) > MOST_TRADES:
            self._health.drop("overflow", len(kept.ids))
            self.interrupt(np.unique(columns[sound]), int(times[sound].max()))
        else:
            self._waiting.append(kept)
            self._count += len(kept.ids)
        return int(times[sound].max())

    def interrupt(self, columns: Ints, time: int) -> None:
        """Note that these assets' trades may have been missed from `time` on."""
        self._holes = Trades.joined([self._holes, _holes(np.full(len(columns), time), columns)])

    def release(self, until: int) -> Trades:
        """The trades before `until`. Any that come later than this are dropped."""
        waiting = Batch(
            Trades.joined([b.trades for b in self._waiting]), np.concatenate([b.ids for b in self._waiting])
        )
        ready = waiting.trades.times < until
        rest = _chosen(waiting, ~ready)
        self._waiting, self._count = [rest], len(rest.ids)
        batch = self._once_each(_chosen(waiting, ready))
        self._health.trades += len(batch.ids)
        before, after = self._skipped_ids(batch, rest)
        due = self._holes.times < until
        holes, self._holes = self._holes.chosen(due), self._holes.chosen(~due)
        trades = Trades.joined([before, batch.trades, after, holes])
        np.maximum(trades.times, self.released, out=trades.times)
        self.released = until
        return trades.chosen(np.argsort(trades.times, kind="stable"))

    def _once_each(self, batch: Batch) -> Batch:
        """Without repeats, by asset and then in the order of trading."""
        # Sixteen bits get numpy's radix sort.
        batch = _chosen(batch, np.argsort(batch.trades.columns.astype(np.int16), kind="stable"))
        (times, columns, *_), ids = batch
        if ((ids[1:] > ids[:-1]) & (ids[:-1] >= 0) & (times[1:] >= times[:-1]) | (columns[1:] != columns[:-1])).all():
            return batch
        order = np.lexsort((ids, times, columns))
        repeat = np.zeros(len(order), bool)
        repeat[1:] = (np.diff(ids[order]) == 0) & (np.diff(columns[order]) == 0) & (np.diff(times[order]) == 0)
        self._health.drop("duplicate", np.count_nonzero(repeat))
        kept = order[~repeat]
        # Where ids give no order, that of arrival stands.
        return _chosen(batch, kept[np.lexsort((np.where(ids[kept] < 0, kept, ids[kept]), times[kept], columns[kept]))])

    def _skipped_ids(self, batch: Batch, rest: Batch) -> tuple[Trades, Trades]:
        """Marks for both ends of each run of missed trades: before the trade after it, and after the trade before."""
        (times, columns, *_), ids = batch
        first = np.diff(columns, prepend=-1) != 0
        last = np.diff(columns, append=-1) != 0
        earlier_ids = np.where(first, self._last_ids[columns], np.roll(ids, 1))
        skips = self._consecutive[columns] & (earlier_ids >= 0) & (ids > earlier_ids + 1)
        self._last_ids[columns[last]] = ids[last]
        # A trade that is still waiting may show that the last one given was not the last of its bar.
        next_ids = np.full(len(self._last_ids), _NO_ID)
        np.minimum.at(next_ids, rest.trades.columns, rest.ids)
        ahead = self._consecutive & (self._last_ids >= 0) & (next_ids > self._last_ids + 1) & (next_ids != _NO_ID)
        last_times = np.zeros(len(ahead), np.int64)
        last_times[columns[last]] = times[last]
        earlier_times = np.where(first, 0, np.roll(times, 1))
        return _holes(times[skips], columns[skips]), _holes(
            np.concatenate([earlier_times[skips], last_times[ahead]]),
            np.concatenate([columns[skips], np.flatnonzero(ahead)]),
        )
