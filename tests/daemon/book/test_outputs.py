"""The book's risk as each interface gives it, against a few plain lines."""

import numpy as np
import pandas as pd
import pytest

import lockstep
from lockstep.errors import UserError
from lockstep.times import DAY, parse_duration
from lockstep.web.metrics import book as metrics
from tests.support.books import run_book
from tests.support.markets import panel_of, simulated_panel

NAMES = ("BTC", "ETH", *(f"C{number}" for number in range(10)))
PANEL = panel_of(simulated_panel(1_500, 12, 900).closes, NAMES)
CLOSES = pd.DataFrame(PANEL.closes, pd.to_datetime(PANEL.times, unit="ms", utc=True), NAMES)
UNITS = pd.Series(np.arange(1.0, 13) ** 2 * np.where(np.arange(12) % 3 == 1, -1, 1), NAMES)
RETURNS, EXPOSURES = CLOSES.pct_change()[1:], UNITS * CLOSES.iloc[-1]
MARKET = RETURNS.mean(axis=1)
WORST = RETURNS.index.floor("D").isin((1 + MARKET).resample("D").prod().nsmallest(3).index)


@pytest.fixture(scope="module")
def analysis():
    what_if = ["BTC −15%", "btc +10%, ETH -5%", "DOGE -50%"]
    return lockstep.analyze(CLOSES, engines="trees", settings={"holdings": dict(UNITS), "book": {"what_if": what_if}})


def plain_betas(factor, rows):
    return factor[rows] @ RETURNS[rows] / (factor[rows] ** 2).sum()


def test_betas(analysis):
    positions, book = analysis.positions().loc[list(NAMES)], analysis.book
    for name, factor in (("btc", RETURNS.BTC), ("market", MARKET)):
        for key, rows in ((name, ~WORST), (f"{name}_worst", WORST)):
            np.testing.assert_allclose(positions[f"beta_{key}"], expected := plain_betas(factor, rows))
            assert getattr(book.betas, key) == pytest.approx(expected @ EXPOSURES / EXPOSURES.sum())


def test_what_if_and_past_falls(analysis):
    scenarios = analysis.scenarios()
    assert scenarios.profit["BTC −15%"] == pytest.approx((0.85 ** plain_betas(RETURNS.BTC, WORST) - 1) @ EXPOSURES)
    assert [analysis.book.what_if[1].moves[asset] for asset in ("BTC", "ETH")] == [0.1, -0.05]
    assert scenarios.note["DOGE -50%"] == "DOGE is not watched"
    fall, hour = scenarios.iloc[3], pd.Timedelta("1h")
    assert fall.market < -0.2
    assert fall.profit == pytest.approx((CLOSES.loc[fall.end - hour] / CLOSES.loc[fall.start - hour] - 1) @ EXPOSURES)


def test_the_backtest_is_the_record_of_the_published_figures(analysis):
    monitor, history, _ = run_book(PANEL, dict(UNITS))
    midnights = history.assign(loss=history.book_value.diff(-24))[23::24].dropna(subset=["loss", "book_var"])
    expected = [(len(midnights), (midnights.loss > midnights[column]).sum()) for column in ("book_var", "book_var_95")]
    assert [(each.days, each.breaches) for each in monitor.snapshot().book.backtest] == expected
    assert analysis.risk()[["days", "breaches"]].to_records(index=False).tolist() == expected
    assert analysis.risk()["var"][0.99] == history.book_var.iloc[-1]
    assert expected[1][1] > 0


def test_the_summary_opens_with_the_book_and_it_and_the_metrics_have_every_position(analysis):
    text, samples = repr(analysis), list(metrics.samples(analysis.snapshot))
    assert text.startswith(f"Book\nNet value {EXPOSURES.sum():,.0f} USDT")
    assert all(text.count(f"\n{name} ") >= 2 for name in NAMES)
    values = {sample.labels[0]: sample.value for sample in samples if sample.metric is metrics.POSITION}
    assert values == pytest.approx(dict(EXPOSURES))
    assert len({(sample.metric, sample.labels) for sample in samples}) == len(samples)


@pytest.mark.parametrize(("bar", "bars", "unit"), [("1m", 3_000, "hour"), ("1d", 400, "day")])
def test_a_day_is_a_day_on_other_bars(bar, bars, unit):
    deviation = 0.03 * (parse_duration(bar) / DAY) ** 0.5
    closes = 100 * np.exp(np.random.default_rng(0).normal(0, deviation, (bars, 3)).cumsum(axis=0))
    book = lockstep.analyze(closes, assets=NAMES[:3], bar=bar, engines="trees", settings={"holdings": {"BTC": 1}}).book
    assert 0.06 < book.risk.var / book.value < 0.11
    assert book.profit_day == pytest.approx(closes[-1, 0] - closes[-1441 if bar == "1m" else -2, 0])
    assert book.worst_days.unit == unit


def test_a_short_file_has_a_worth_and_says_why_it_has_no_risk():
    short = lockstep.analyze(CLOSES[:22], settings={"holdings": {"BTC": 1}})
    assert (short.book.value, short.book.profit_day, short.book.risk) == (CLOSES.BTC.iloc[21], None, None)
    assert "There is no value at risk: it needs 48 bars, and has 21." in repr(short)
    with pytest.raises(UserError, match="NOSUCH: not watched"):
        lockstep.analyze(CLOSES[:300], engines="coupling", settings={"holdings": {"NOSUCH": 1}}).positions()
