import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lockstep.bars.trades import Trades
from lockstep.feeds.trades import inbox as module
from lockstep.feeds.trades.connection import Batch
from lockstep.feeds.trades.inbox import Inbox
from lockstep.status.feed import FeedHealth

NOW = 1_000


def batch_of(*rows):
    """From (time, column, id). Each price is the id's size."""
    times, columns, ids = np.array(rows).T.copy()
    return Batch(Trades(times, columns, np.abs(ids).astype(float), np.ones(len(rows))), ids)


def inbox_for(consecutive):
    health = FeedHealth()
    return Inbox(np.full(2, consecutive), 0, health), health


TAPE = [(1 + number // 3, column, 1 + number) for column in (0, 1) for number in range(9)]


@given(st.permutations(TAPE + TAPE[::4]), st.integers(1, 20))
def test_any_order_and_repeats_give_the_same_trades(arrived, cut):
    inbox, health = inbox_for(consecutive=True)
    inbox.add(batch_of(*arrived[:cut]), NOW)
    inbox.add(batch_of(*arrived[cut:]), NOW)
    trades = Trades.joined([inbox.release(2), inbox.release(9)])
    assert list(zip(*trades[:3], strict=True)) == sorted(TAPE)
    assert (health.trades, health.dropped["duplicate"]) == (18, 5)


def test_ids_without_an_order_keep_that_of_arrival():
    inbox, _ = inbox_for(consecutive=False)
    inbox.add(batch_of((1, 0, -5), (1, 0, -9), (1, 0, -5), (1, 0, -2)), NOW)
    assert inbox.release(2).prices.tolist() == [5, 9, 2]


def test_what_comes_after_its_release_is_counted_as_late_or_as_a_repeat():
    inbox, health = inbox_for(consecutive=False)
    inbox.add(batch_of((1, 0, 1)), NOW)
    inbox.release(5)
    inbox.add(batch_of((1, 0, 1), (2, 0, 2), (3, 0, 3)), NOW)
    assert not len(inbox.release(9).times)
    assert (health.dropped["duplicate"], health.dropped["late"]) == (1, 2)


@pytest.mark.parametrize("consecutive", [True, False])
def test_a_skipped_id_is_a_hole_only_where_ids_are_consecutive(consecutive):
    inbox, _ = inbox_for(consecutive)
    inbox.add(batch_of((1, 0, 1), (1, 1, 1), (7, 0, 3), (7, 1, 2)), NOW)
    for until in (5, 9):
        trades = inbox.release(until)
        assert {*trades.columns[np.isnan(trades.prices)]} == ({0} if consecutive else set())


def test_a_full_inbox_counts_what_it_drops_and_marks_the_hole(monkeypatch):
    monkeypatch.setattr(module, "MOST_TRADES", 2)
    inbox, health = inbox_for(consecutive=False)
    inbox.add(batch_of((1, 0, 1), (1, 1, 1)), NOW)
    inbox.add(batch_of((2, 1, 2), (3, 1, 3)), NOW)
    trades = inbox.release(9)
    assert health.dropped["overflow"] == 2
    assert trades.columns[np.isnan(trades.prices)].tolist() == [1]
