"""The book equals the user's statement, and each difference is one that they were told of."""

import json

import numpy as np
import pandas as pd
import pytest

import lockstep
from lockstep.snapshot.record import to_json
from lockstep.times import format_time, from_datetime
from tests.support.books import book_monitor, notices, plain_worth, quiet_panel, run_book
from tests.support.markets import panel_of, simulated_panel

AT = 200
HALF = {"SOL": 1, "USDT": 100}


def told(alerts, signal="holding"):
    return [(each.reasons["assets"][0], each.reasons.get("kind")) for each in notices(alerts, signal)]


def dated(panel, books):
    return {format_time(panel.times[row]): book for row, book in books.items()}


@pytest.mark.parametrize(("left", "missing"), [(0.5, 0), (0.1, 0), (0.6, 1), (0.2, 3), (0.55, 20)])
def test_a_fall_is_a_loss_however_large_or_lonely_and_across_a_hole(left, missing):
    panel = quiet_panel()
    panel.closes[AT:, 2] *= left
    panel.closes[AT : AT + missing, 2] = np.nan
    _, history, alerts = run_book(panel, HALF)
    value, drawdown = plain_worth(panel.closes[:, 2:3], [1], 100)
    np.testing.assert_allclose(history[["book_value", "book_drawdown"]].T, [value, drawdown], atol=1e-12)
    assert drawdown.iloc[-1] == pytest.approx((1 - left) / 2, abs=0.01)
    holding, [loss] = notices(alerts, "holding")[-1], notices(alerts, "loss")
    assert from_datetime(holding.time) == from_datetime(loss.time) == panel.ends[AT + missing]
    assert (holding.reasons["assets"], holding.reasons["kind"], holding.severity) == (["SOL"], "collapse", "critical")
    assert holding.reasons["move"] == pytest.approx(left - 1, abs=0.01)
    assert f"lost {holding.reasons['loss']:.2f} USDT" in holding.summary
    assert [holding.reasons["loss"], loss.reasons["loss"]] == pytest.approx([100 * (1 - left)] * 2, rel=0.03)


@pytest.mark.parametrize("low", [0.25, 0.02])
def test_a_wick_is_made_good_even_across_a_hole(low):
    panel = quiet_panel()
    panel.closes[AT:, 2] *= np.array([low, np.nan, *[0.9] * 58])
    drawdown = run_book(panel, {"SOL": 1})[1].book_drawdown
    assert (drawdown[AT], drawdown[AT + 2]) == pytest.approx((1 - low, 0.1), abs=0.015)


@pytest.mark.parametrize("seed", range(3))
def test_every_figure_of_a_long_short_book_equals_pandas(seed):
    panel, units = simulated_panel(900, 5, 800, seed), np.random.default_rng(seed).normal(0, [1, 4, 9, 16, 25])
    monitor, history, _ = run_book(panel, {**dict(zip(panel.assets, units, strict=True)), "USDT": 900 * seed})
    (value, drawdown), exposures = plain_worth(panel.closes, units, 900 * seed), pd.DataFrame(panel.closes * units)
    expected = {
        "value": value,
        "drawdown": drawdown,
        "drawdown_amount": value.rolling(721, min_periods=1).max() - value,
        "gross": exposures.abs().sum(axis=1),
        "short": -exposures.clip(upper=0).sum(axis=1),
        "profit_day": value.diff(24),
        "profit_week": value.diff(168),
        "profit_window": value - value.shift(720).fillna(value[0]),
    }
    for name, column in expected.items():
        np.testing.assert_allclose(history.get(f"book_{name}", np.nan), column, atol=1e-8, err_msg=name)
    book, gains = monitor.snapshot().book, pd.DataFrame(panel.closes).pct_change()[-720:] @ exposures.iloc[-1]
    assert book.volatility == (pytest.approx(gains.std(ddof=0) * 8_760**0.5 / book.value) if book.value > 0 else None)
    assert sum(position.var for position in book.positions) == pytest.approx(history.book_var.iloc[-1])


def test_a_holding_without_a_price_keeps_its_loss_and_its_risk_and_is_marked():
    panel = quiet_panel()
    panel.closes[100:, 2] *= 0.4
    panel.closes[120:, 2] = np.nan
    monitor, history, alerts = run_book(panel, HALF)
    assert history.book_drawdown[119:].nunique() == 1
    assert told(alerts) == [("SOL", "collapse"), ("SOL", "silent")]
    [position] = monitor.snapshot().book.positions
    assert (from_datetime(position.price_time), position.price) == (panel.ends[119], panel.closes[119, 2])
    assert "140 bars old" in position.price_note
    assert position.var > 0


def test_a_silent_hedge_is_no_loss_and_one_missing_bar_is_marked_but_not_sent():
    panel = quiet_panel()
    panel.closes[AT:] *= np.minimum(1.03 ** np.arange(60), 1.5)[:, np.newaxis]
    panel.closes[AT - 1 : AT + 19, 0] = panel.closes[-1, 1] = np.nan
    monitor, _, alerts = run_book(panel, {"BTC": 1, "ETH": -1, "USDT": 400})
    assert (told(alerts), told(alerts, "loss")) == ([("BTC", "silent")], [])
    assert [each.asset for each in monitor.snapshot().book.positions if each.price_note] == ["ETH"]


def test_a_frozen_price_is_told_of():
    panel = quiet_panel()
    panel.closes[AT:, 2] = panel.closes[AT, 2]
    assert told(run_book(panel, HALF)[2]) == [("SOL", "frozen")]


@pytest.mark.parametrize(("units", "kinds"), [(-1, [("SOL", "squeeze")]), (1, [])])
def test_a_rise_is_a_squeeze_only_for_a_short(units, kinds):
    panel = quiet_panel()
    panel.closes[AT:, 2] *= np.minimum(1.265 ** np.arange(1, 61), 1.6)
    monitor, _, alerts = run_book(panel, {"SOL": units, "BTC": 1, "ETH": 1, "USDT": 200})
    assert told(alerts) == kinds
    assert monitor.snapshot().book.effective_bets < 1.3


def test_the_markets_fall_is_the_books_loss_and_no_holdings():
    panel = quiet_panel()
    panel.closes[AT:] *= 0.7
    alerts = run_book(panel, HALF)[2]
    assert (told(alerts), told(alerts, "loss")) == ([], [("SOL", None)])


def test_dust_and_a_hedged_coin_are_only_recorded():
    panel = quiet_panel(assets=("BTC", "BTC/USDT:USDT", "SOL", "XRP", "ADA", "DOT"))
    panel.closes[:, 1] = panel.closes[:, 0]
    panel.closes[AT:, :3] *= 0.5
    alerts = run_book(panel, {"BTC": 1, "BTC/USDT:USDT": -1, "SOL": 1e-5})[2]
    assert {(each.subject, each.severity) for each in alerts} == {("BTC", "info"), ("SOL", "info")}


@pytest.mark.parametrize(("times", "halt"), [(1_000, 0), (1_000, 1), (0.1, 1), (0.001, 30), (0.2, 30), (170_000, 30)])
def test_a_new_level_is_left_for_the_user_to_settle(times, halt):
    panel, book = quiet_panel(), {"SOL": 0.01, "BTC": 1}
    true = panel.closes[:, [2, 0]].copy()
    panel.closes[AT:, 2] *= times
    panel.closes[AT - halt : AT, 2] = true[AT - halt :, 0] = np.nan
    monitor, history, alerts = run_book(panel, book)
    np.testing.assert_allclose(history.book_value, plain_worth(true, [0.01, 1])[0])
    assert (told(alerts)[-1], told(alerts, "loss")) == (("SOL", "new_level"), [])
    assert "update your units" in alerts[-1].summary
    assert "update the units" in monitor.snapshot().book.positions[-1].price_note
    later = run_book(panel, book, book={"stated": format_time(panel.ends[-1])})
    assert (later[1].book_value.iloc[-1], told(later[2], "loss")) == (
        pytest.approx(panel.closes[-1, [2, 0]] @ [0.01, 1]),
        [],
    )
    for row in {AT - halt // 2, AT + 10}:
        _, history, alerts = run_book(panel, dated(panel, {0: book, row: book | {"SOL": 0.01 / times}}))
        assert history.book_value.iloc[-1] == pytest.approx(panel.closes[-1, [2, 0]] @ [0.01 / times, 1])
        assert abs(history.book_profit_window.iloc[-1]) < 2
        assert history.book_drawdown.iloc[-1] < 0.02
        assert {alert.reasons.get("kind") for alert in alerts} <= {None, "silent", "new_level"}


def test_a_new_level_that_the_user_calls_real_is_a_loss():
    panel = quiet_panel()
    panel.closes[AT:, 2] *= np.where(np.arange(60) < 30, np.nan, 0.1)
    assert run_book(panel, HALF, book={"repriced": ["sol"]})[1].book_drawdown.iloc[-1] == pytest.approx(0.45, abs=0.01)


def test_a_huge_rise_that_lasts_is_real():
    panel = quiet_panel()
    panel.closes[AT:, 2] *= 20
    _, history, alerts = run_book(panel, {"SOL": -1, "USDT": 5_000})
    assert (history.book_value[AT + 1], told(alerts)) == (5_000 - panel.closes[AT + 1, 2], [("SOL", "squeeze")])


@pytest.mark.parametrize("times", [1_000, 0.001, 20])
def test_one_wild_tick_is_no_event(times):
    panel = quiet_panel()
    panel.closes[AT, 2] *= times
    _, history, alerts = run_book(panel, HALF)
    assert (alerts, history.book_drawdown.max() < 0.01) == ([], True)


def test_a_change_of_holdings_is_neither_profit_nor_a_shift_and_a_sale_keeps_its_loss():
    panel = quiet_panel()
    panel.closes[100:, 2] *= 0.5
    panel.closes[150:, 3] *= 0.5
    books = {0: HALF, 140: {"BTC": 0.2}, 152: {"XRP": 500, "ETH": -100, "USDT": 9_000}}
    _, history, alerts = run_book(panel, dated(panel, books))
    units = pd.DataFrame(books).T.reindex(columns=[*panel.assets, "USDT"]).fillna(0).reindex(range(260)).ffill()
    closes = pd.DataFrame(panel.closes, columns=panel.assets).assign(USDT=1.0)
    value, profit = (units * closes).sum(axis=1), (units.shift() * closes.diff()).sum(axis=1)
    index = (1 + profit / value.shift()).fillna(1).cumprod()
    found = history[["book_value", "book_profit_window", "book_drawdown"]].T
    np.testing.assert_allclose(found, [value, profit.cumsum(), 1 - index / index.cummax()], atol=1e-9)
    assert [from_datetime(each.time) for each in alerts if each.state == "firing"] == [panel.ends[100]] * 2


def test_a_perpetuals_profit_is_value_until_the_cash_is_restated_and_its_notional_never():
    panel, perpetual = quiet_panel(assets=("BTC", "BTC/USDT:USDT", "SOL")), "BTC/USDT:USDT"
    books = {
        0: {perpetual: -2, "USDT": 50},
        100: {perpetual: -2, "SOL": 0, "USDT": 50},
        AT: {perpetual: -2, "USDT": 60},
    }
    history, closes = run_book(panel, dated(panel, books))[1], panel.closes[:, 1]
    expected = np.where(np.arange(260) < AT, 50 - 2 * (closes - closes[0]), 60 - 2 * (closes - closes[AT]))
    np.testing.assert_allclose(history[["book_value", "book_short"]].T, [expected, 2 * closes])
    frame = pd.DataFrame(panel.closes, columns=panel.assets)
    today = lockstep.analyze(frame, bar="1h", engines="trees", settings={"holdings": books[0]}).book
    assert (today.value, today.profit_window) == pytest.approx((50, -2 * (closes[-1] - closes[0])))


def test_other_currencies_are_converted_or_said_to_be_left_out():
    panel = quiet_panel(assets=("BTC", "ETH/BTC", "kraken:XMR/USD", "SOL/EUR", "NEW", "DOT"))
    panel.closes[:, 4] = np.nan
    monitor, _, alerts = run_book(panel, dict.fromkeys([*panel.assets[1:5], "NOSUCH"], 1))
    book, (btc, eth, xmr) = monitor.snapshot().book, panel.closes[-1, :3]
    assert book.value == pytest.approx(eth * btc + xmr)
    lacking = {"SOL/EUR": "priced in EUR, which is not watched in USDT", "NEW": "no price yet", "NOSUCH": "not watched"}
    assert (book.missing, {*told(alerts)}) == (lacking, {(asset, "unpriced") for asset in lacking})


@pytest.mark.parametrize("seed", range(3))
def test_a_restart_changes_nothing_however_long_ago_a_price_or_the_cash_last_stood(seed):
    random, names = np.random.default_rng(seed), ("BTC", "ETH", "SOL", "XRP", "ADA", "BTC/USDT:USDT")
    panel = panel_of(simulated_panel(1_100, 6, 1_040, seed).closes, names)
    panel.closes[20:, 1] = panel.closes[30:50, 2] = panel.closes[900:903] = np.nan
    panel.closes[50:, 2] *= 1_000
    panel.closes[random.random(panel.closes.shape) < 0.01] = np.nan
    book = {"BTC": 1, "ETH": 4, "SOL": 9, "BTC/USDT:USDT": -20, "USDT": 900}
    holdings = dated(panel, {0: book, 960: book | {"XRP": 9}, 1_030: book | {"SOL": 0.01}})
    table = {"book": {"history": 360}, "coupling": {"window": 100}}
    first, second = (book_monitor(names, holdings, **table) for _ in range(2))
    stop = int(random.integers(950, 1_060))
    for bar in panel[:stop]:
        first.step(bar)
    state = json.loads(to_json(first.state()))
    second.resume(panel[stop - second.bars_to_resume(state) : stop], state)
    for bar in panel[stop:]:
        one, other = first.step(bar), second.step(bar)
        assert (other.readings, other.alerts) == (one.readings, one.alerts)
    assert (second.snapshot().book, second.state()) == (first.snapshot().book, first.state())


@pytest.mark.parametrize("kept", [0.1, 0])
def test_a_withdrawal_does_not_make_a_small_loss_a_large_one(kept):
    panel = quiet_panel()
    panel.closes[AT:] *= 0.95
    books = {0: {"BTC": 10}, AT + 3: {"BTC": 10 * kept}, AT + 30: {"ETH": 70}}
    _, history, alerts = run_book(panel, dated(panel, books), signals={"loss": {"least": 0.1}})
    assert (alerts, history.book_loss_score.max()) == ([], pytest.approx(0.05, abs=0.005))
    assert history.book_drawdown[AT + 30] == pytest.approx(
        history.book_drawdown[AT + 29 if kept else AT + 2], abs=0.002
    )


@pytest.mark.parametrize("row", [AT - 10, AT + 10])
def test_a_reward_does_not_settle_a_new_level(row):
    panel = quiet_panel()
    panel.closes[AT - 30 :, 2] *= np.where(np.arange(90) < 30, np.nan, 1_000)
    _, history, alerts = run_book(panel, dated(panel, {0: HALF, row: HALF | {"SOL": 1.001}}))
    assert (told(alerts)[-1], history.book_value.max() < 205) == (("SOL", "new_level"), True)


@pytest.mark.parametrize(("times", "halt", "row"), [(10, 0, AT), (1_000, 30, AT - 10)])
def test_units_that_are_restated_with_the_price_or_before_it_never_move_the_value(times, halt, row):
    panel = quiet_panel()
    panel.closes[AT:, 2] /= times
    panel.closes[AT - halt : AT, 2] = np.nan
    _, history, alerts = run_book(panel, dated(panel, {0: HALF, row: HALF | {"SOL": times}}))
    assert (np.ptp(history.book_value) < 5, history.book_drawdown.max() < 0.02, told(alerts, "loss")) == (
        True,
        True,
        [],
    )


def test_a_follow_up_that_is_nearly_critical_is_not_followed_by_another():
    panel = quiet_panel()
    panel.closes[AT:] *= np.array([0.93, 0.81, *[0.79] * 58])[:, np.newaxis]
    assert [each.severity for each in notices(run_book(panel, {"BTC": 1})[2], "loss")] == ["warning", "critical"]


def test_a_loss_in_a_long_hole_is_told_when_it_ends():
    panel = quiet_panel()
    panel.closes[AT:] *= 0.7
    panel.closes[AT - 2 : AT + 40, 0] = np.nan
    [loss] = notices(run_book(panel, {"BTC": 1})[2], "loss")
    assert (from_datetime(loss.time), loss.reasons["now"]) == (panel.ends[AT + 40], pytest.approx(0.3, abs=0.01))


def test_without_cash_a_short_book_is_measured_against_its_gross_value():
    panel = quiet_panel()
    panel.closes[AT:, 0] *= 1.04
    [loss] = notices(run_book(panel, {"BTC": -1, "ETH": 1.05})[2], "loss")
    assert (loss.severity, "of gross value" in loss.summary) == ("warning", True)
    assert loss.reasons["now"] == pytest.approx(0.02, abs=0.003)
