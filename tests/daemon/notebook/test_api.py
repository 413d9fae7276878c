"""Frames and arrays in, labelled frames out."""

import doctest

import numpy as np
import pandas as pd
import polars as pl
import pytest

import lockstep
from lockstep_core import Correlation
from tests.support.outside import ROOT

NAMES = ["lead", "BTCUSDT", "follow"]
RETURNS = 0.01 * np.random.default_rng(0).standard_normal((400, 3))
RETURNS[1:, 2] += 0.6 * RETURNS[:-1, 0]
CLOSES = 100 * np.exp(np.cumsum(RETURNS, axis=0))
TIMES = pd.date_range("2024-03-20", periods=400, freq="h", tz="Europe/Berlin")
FRAME = pd.DataFrame(CLOSES, TIMES, NAMES)


def test_the_examples_in_the_docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testfile(str(ROOT / "docs/python.md"), False, optionflags=doctest.ELLIPSIS)
    assert outcome.failed == 0 and outcome.attempted > 20


def test_pandas_in_pandas_out():
    analysis = lockstep.analyze(FRAME, engines=["networks", "trees"])
    assert analysis.t_values().loc["lead", "follow"] > 8 > abs(analysis.t_values().loc["follow", "lead"])
    assert analysis.links().iloc[0][["source", "target", "survives"]].tolist() == ["lead", "follow", True]
    assert len(analysis.links()) == analysis.snapshot.networks["rank_returns"].links
    assert analysis.nodes().loc["lead", "net_degree"] == 1
    expected = np.log(FRAME).diff().corr("kendall")
    assert analysis.correlation().loc[NAMES, NAMES].to_numpy() == pytest.approx(expected.to_numpy())
    assert "3 assets over 399 bars of 1h" in repr(analysis)
    with pytest.raises(lockstep.UserError, match="There is kendall, pearson"):
        analysis.tree("spearman")


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.tz_convert(None),
        FRAME.reset_index(),
        FRAME.astype("Float64"),
        FRAME.rename_axis(index="date", columns="symbol").stack().rename("close"),
        pd.concat({"Close": FRAME, "Volume": FRAME * 0 + 1}, axis=1),
        pl.from_numpy(CLOSES, NAMES).with_columns(time=pl.Series(TIMES.tz_convert(None).to_numpy())).lazy(),
    ],
    ids=["zoned", "naive", "column", "nullable", "long series", "yfinance", "polars"],
)
def test_frames_of_any_shape(frame):
    read = lockstep.read_prices(frame).to_pandas()
    assert (read.index == TIMES).all()
    assert (read[NAMES].to_numpy() == CLOSES).all()


def test_an_array_needs_a_bar_length():
    with pytest.raises(lockstep.UserError, match='bar="1h"'):
        lockstep.analyze(CLOSES)
    analysis = lockstep.analyze(
        CLOSES, assets=NAMES, bar="1d", settings={"networks": {"alpha": 1e-9}}, engines="networks"
    )
    assert analysis.links()["source", "target"].rows() == [("lead", "follow")]
    assert analysis.snapshot.networks["rank_returns"].critical_t > 6
    assert lockstep.read_prices(CLOSES, bar="1h").returns() == pytest.approx(RETURNS[1:])


def test_a_mistyped_option_is_not_ignored():
    with pytest.raises(TypeError, match="no option 'strat'"):
        lockstep.replay(FRAME, strat="2024-04-01")
    with pytest.raises(lockstep.UserError, match="read already"):
        lockstep.analyze(lockstep.read_prices(FRAME), bar="4h")
    with pytest.raises(lockstep.UserError, match="columns of an array"):
        lockstep.analyze(FRAME, assets=NAMES[:2])


def test_times_in_the_wrong_unit():
    with pytest.raises(lockstep.UserError, match="Check their unit"):
        lockstep.read_prices(pl.DataFrame({"time": pl.Series([17 * 10**17] * 2).cast(pl.Datetime("ms")), "A": 1.5}))


def test_a_replay_and_what_it_saves(tmp_path):
    replayed = lockstep.replay(FRAME, start=TIMES[300], engines=["coupling"])
    assert (replayed.history.index == TIMES[300:]).all()
    assert replayed.before.snapshot.time == TIMES[299]
    replayed.save(tmp_path / "out")
    saved = pd.read_csv(tmp_path / "out" / "history.csv")
    assert saved["market_index"].tolist() == pytest.approx(replayed.history["market_index"].tolist(), rel=1e-14)
    assert replayed.history["market_index"].iloc[-1] == replayed.after.coupling.market_index


def test_an_engine_remembers_a_frames_columns():
    returns, engine = pd.DataFrame(RETURNS, columns=NAMES), Correlation(3, 100)
    engine.extend(returns)
    engine.update(returns.iloc[0])
    assert engine.assets == tuple(NAMES)
    for feed, rows in ((engine.extend, returns[NAMES[::-1]]), (engine.update, returns.iloc[0, ::-1])):
        with pytest.raises(ValueError, match="one order"):
            feed(rows)
