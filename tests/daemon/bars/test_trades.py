import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lockstep.bars.panel import Panel
from lockstep.bars.rule import CARRIED_FOR, BarRule
from lockstep.bars.trades import BarMaker, Trades, bars_from_trades
from lockstep.errors import UserError
from lockstep.times import MINUTE, SECOND, YEAR

NAN = np.nan
RULES = [BarRule("clock", SECOND), BarRule("trades", 7), BarRule("refresh")]


def trades_of(*rows):
    """From (time, column, price), each of size 1."""
    times, columns, prices = zip(*rows, strict=True)
    return Trades(np.array(times), np.array(columns), np.array(prices, float), np.ones(len(rows)))


def random_trades(seed, count=3_000):
    random = np.random.default_rng(seed)
    times = np.cumsum(random.choice([0, 1, 40, 400], count))
    return Trades(times, random.choice(3, count, p=[0.7, 0.2, 0.1]), random.uniform(9, 11, count), random.random(count))


def plain_ends(trades, rule):
    if rule.sampling == "clock":
        return list(range(rule.size, trades.times[-1] + rule.size + 1, rule.size))
    ends, since = [], []
    for time in np.unique(trades.times):
        since += trades.columns[trades.times == time].tolist()
        if len(since) >= rule.size if rule.sampling == "trades" else len(set(since)) == 3:
            ends, since = [*ends, time + 1], []
    return ends


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_bars_equal_those_of_a_plain_loop(rule):
    trades = random_trades(0)
    panel = bars_from_trades("ABC", trades, rule)
    assert panel.ends.tolist() == plain_ends(trades, rule)
    np.testing.assert_array_equal(panel.times[1:], panel.ends[:-1])
    for bar in panel[20:]:
        inside = (trades.times >= bar.time) & (trades.times < bar.end)
        for column in range(3):
            own = trades.columns == column
            last = trades.prices[own & (trades.times < bar.end)][-1]
            np.testing.assert_equal(bar.closes[column], last if inside.any() else NAN)
            assert bar.traded[column] == pytest.approx(trades.prices[own & inside] @ trades.sizes[own & inside])


@given(st.sampled_from(RULES), st.lists(st.integers(0, 300_000), max_size=6))
def test_a_stream_gives_the_bars_of_a_file(rule, cuts):
    trades = random_trades(1)
    whole = bars_from_trades("ABC", trades, rule)
    maker, parts, done = BarMaker("ABC", rule, int(whole.times[0])), [], 0
    for until in [*sorted(cuts), int(whole.ends[-1])]:
        stop = np.searchsorted(trades.times, until)
        parts.append(maker.push(Trades(*(field[done:stop] for field in trades)), until))
        done = stop
    np.testing.assert_equal(vars(Panel.joined(parts)), vars(whole))


def test_an_idle_price_is_carried_for_five_minutes_only():
    trades = trades_of((0, 1, 5), *((minute * MINUTE, 0, 1) for minute in range(7)))
    np.testing.assert_equal(bars_from_trades("AB", trades, BarRule("clock", MINUTE)).closes[:, 1], [5] * 5 + [NAN] * 2)


def test_missed_trades_and_a_change_of_unit_make_a_bar_unknown():
    trades = trades_of((0, 0, 1), (10, 0, NAN), (11, 0, 2), (20, 0, 2), (30, 0, 2_000), (40, 0, 2_001))
    closes = BarMaker("A", BarRule("clock", 10), 0).push(trades, 50).closes
    np.testing.assert_equal(closes[:, 0], [1, NAN, 2, NAN, 2_001])


def test_refresh_time_stops_waiting_for_a_silent_asset():
    trades = trades_of((0, 1, 5), *((second * SECOND, 0, 1) for second in range(304)))
    panel = bars_from_trades("AB", trades, BarRule("refresh"))
    assert panel.ends.tolist() == [1, 301_001, 302_001, 303_001]
    np.testing.assert_equal(panel.closes[:, 1], [5, NAN, NAN, NAN])


def test_a_break_in_the_recording_is_one_bar_without_prices():
    later = 2 * CARRIED_FOR
    trades = trades_of((0, 0, 1), (1, 0, 1), (2, 0, 1), (later, 0, 2), (later + 1, 0, 2))
    panel = bars_from_trades("A", trades, BarRule("trades", 2))
    assert panel.ends.tolist() == [2, later, later + 2]
    np.testing.assert_equal(panel.closes[:, 0], [1, NAN, 2])


def test_a_file_may_be_out_of_order_and_hold_bad_prices():
    trades = trades_of((5, 0, 2), (3, 0, 1), (6, 0, 0), (7, 0, NAN), (8, 0, -1))
    assert bars_from_trades("A", trades, BarRule("clock", 10)).closes.tolist() == [[2]]


def test_too_many_bars_are_refused():
    with pytest.raises(UserError, match="Use longer bars"):
        bars_from_trades("A", trades_of((0, 0, 1), (50 * YEAR, 0, 1)), BarRule("clock", SECOND))
